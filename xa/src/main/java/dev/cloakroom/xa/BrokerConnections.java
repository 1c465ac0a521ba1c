package dev.cloakroom.xa;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.time.Duration;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.messaginghub.pooled.jms.JmsPoolSession;
import org.messaginghub.pooled.jms.JmsPoolXAConnectionFactory;
import org.messaginghub.pooled.jms.pool.PooledXAConnection;

/** Pooled connections to the broker, whose sessions join the thread's transaction and commit last. */
public final class BrokerConnections implements AutoCloseable {
    static final String RESOURCE_NAME = "broker";
    /**
     * By default, Artemis rolls a branch back after five minutes, even during a long delivery. It needs no timeout to
     * free the branches of a dead node, because it rolls them back when their connection fails.
     */
    private static final Duration TIMEOUT = Duration.ofDays(365);

    private final JmsPoolXAConnectionFactory pool;

    public BrokerConnections(XAConnectionFactory broker, XaCoordinator coordinator) {
        pool = new JmsPoolXAConnectionFactory() {
            @Override
            protected PooledXAConnection createPooledConnection(Connection connection) {
                return new PooledXAConnection(connection, coordinator.jta()) {
                    @Override
                    protected XAResource createXaResource(JmsPoolSession session) throws JMSException {
                        return toBrokerResource(super.createXaResource(session));
                    }
                };
            }
        };
        pool.setConnectionFactory(broker);
        pool.setTransactionManager(coordinator.jta());
        // Each session belongs to a thread of a bounded pool, so sessions need no limit of their own.
        pool.setMaxSessionsPerConnection(-1);
        pool.setMaxIdleSessionsPerConnection(64);
        coordinator.recovery().register("the broker", () -> connectForRecovery(broker));
    }

    public ConnectionFactory factory() {
        return pool;
    }

    /** Fails if the pooled connection has been lost and a new one cannot be opened. */
    public void ping() throws JMSException {
        pool.createConnection().close();
    }

    @Override
    public void close() {
        pool.stop();
    }

    private static XAResource toBrokerResource(XAResource session) throws JMSException {
        try {
            session.setTransactionTimeout(Math.toIntExact(TIMEOUT.toSeconds()));
        } catch (XAException e) {
            throw new JMSException("The connection to the broker is lost", null, e);
        }
        return new BrokerXaResource(RESOURCE_NAME, session);
    }

    private static Recovery.ResourceConnection connectForRecovery(XAConnectionFactory broker) throws JMSException {
        XAConnection connection = broker.createXAConnection();
        try {
            return new Recovery.ResourceConnection(
                    RESOURCE_NAME, connection.createXASession().getXAResource(), connection);
        } catch (JMSException e) {
            connection.close();
            throw e;
        }
    }
}
