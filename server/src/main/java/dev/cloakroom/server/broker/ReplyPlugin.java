package dev.cloakroom.server.broker;

import dev.cloakroom.notifier.ack.ConsumerReplyRoute;
import dev.cloakroom.routes.jms.QueueAdmin;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Marks each reply with the name of the token that sent it. Artemis has a similar property, but an AMQP client can
 * forge it. Also rejects a reply with a large body, because the node's consumer would load all of it into memory.
 */
final class ReplyPlugin implements ActiveMQServerMessagePlugin {
    private static final int MAX_REPLY_BYTES = 64 * 1024;

    @Override
    public void beforeSend(
            ServerSession session,
            @Nullable Transaction transaction,
            Message message,
            boolean direct,
            boolean noAutoCreateQueue)
            throws ActiveMQException {
        if (!String.valueOf(message.getAddress()).contains(QueueAdmin.REPLIES)) {
            return;
        }
        if (message.isLargeMessage() || message.getEncodeSize() > MAX_REPLY_BYTES) {
            if (message instanceof LargeServerMessage large) {
                try {
                    large.deleteFile();
                } catch (Exception e) {
                    throw new ActiveMQException(e.getMessage());
                }
            }
            throw new ActiveMQException("A reply needs no body, and can have " + MAX_REPLY_BYTES + " bytes at most");
        }
        message.putStringProperty(ConsumerReplyRoute.TOKEN_PROPERTY, String.valueOf(session.getValidatedUser()));
        message.reencode();
    }
}
