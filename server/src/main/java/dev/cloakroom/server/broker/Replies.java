package dev.cloakroom.server.broker;

import dev.cloakroom.notifier.ReplyRoute;
import dev.cloakroom.routes.Queues;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.LargeServerMessage;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Marks each reply with the token that has sent it. Artemis's own mark is one that an AMQP client can set. It refuses a
 * reply that carries a large body, which the client that takes it would load whole.
 */
final class Replies implements ActiveMQServerMessagePlugin {
    private static final int LARGEST = 64 * 1024;

    @Override
    public void beforeSend(
            ServerSession session,
            @Nullable Transaction transaction,
            Message message,
            boolean direct,
            boolean noAutoCreateQueue)
            throws ActiveMQException {
        if (!String.valueOf(message.getAddress()).contains(Queues.REPLIES)) {
            return;
        }
        if (message.isLargeMessage() || message.getEncodeSize() > LARGEST) {
            if (message instanceof LargeServerMessage large) {
                try {
                    large.deleteFile();
                } catch (Exception e) {
                    throw new ActiveMQException(e.getMessage());
                }
            }
            throw new ActiveMQException("A reply needs no body, and can have " + LARGEST + " bytes at most");
        }
        message.putStringProperty(ReplyRoute.TOKEN, String.valueOf(session.getValidatedUser()));
        message.reencode();
    }
}
