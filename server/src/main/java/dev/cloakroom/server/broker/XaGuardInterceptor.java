package dev.cloakroom.server.broker;

import dev.cloakroom.xa.NodeInstanceId;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.PacketImpl;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionXACommitMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionXAJoinMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionXARollbackMessage;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyConnection;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;

/**
 * Stops external clients from committing, rolling back or joining the node's XA branches. Artemis checks no permission
 * for XA operations.
 */
record XaGuardInterceptor(NodeInstanceId node) implements Interceptor {
    @Override
    public boolean intercept(Packet packet, RemotingConnection connection) throws ActiveMQException {
        Xid xid = xidOf(packet);
        if (xid != null
                && connection.getTransportConnection() instanceof NettyConnection
                && NodeInstanceId.of(xid).filter(node::sharesCatalogWith).isPresent()) {
            connection.fail(new ActiveMQSecurityException("That transaction belongs to the node"));
            return false;
        }
        return true;
    }

    private static @Nullable Xid xidOf(Packet packet) {
        return switch (packet.getType()) {
            case PacketImpl.SESS_XA_COMMIT -> ((SessionXACommitMessage) packet).getXid();
            case PacketImpl.SESS_XA_ROLLBACK -> ((SessionXARollbackMessage) packet).getXid();
            case PacketImpl.SESS_XA_JOIN -> ((SessionXAJoinMessage) packet).getXid();
            default -> null;
        };
    }
}
