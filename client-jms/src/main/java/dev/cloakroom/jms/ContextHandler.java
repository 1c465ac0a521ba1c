package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Implements {@link JMSContext} on a wrapped connection and session. Most of its methods have the same name on one of them. */
final class ContextHandler extends JmsHandler<Connection> {
    /** The number of open contexts that share the connection. */
    private final AtomicInteger users;

    private final int mode;
    private final boolean isXa;
    private final AtomicBoolean isClosed = new AtomicBoolean();
    private volatile boolean autoStart = true;

    // Both are created on first use, because the client id must be set before that.
    private @Nullable Session session;
    private @Nullable MessageProducer producer;

    interface Connector {
        Connection connect() throws JMSException;
    }

    private ContextHandler(Connection connection, AtomicInteger users, int mode, boolean isXa) {
        super(connection);
        this.users = users;
        this.mode = mode;
        this.isXa = isXa;
        users.incrementAndGet();
    }

    static JMSContext create(Connector connector, int mode) {
        return new ContextHandler(connect(connector), new AtomicInteger(), mode, false).newProxy(JMSContext.class);
    }

    static XAJMSContext createXa(Connector connector) {
        return new ContextHandler(connect(connector), new AtomicInteger(), Session.SESSION_TRANSACTED, true)
                .newProxy(XAJMSContext.class);
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        try {
            if (method.getName().equals("close")) {
                close();
                return null;
            }
            requireOpen();
            return dispatch(proxy, method, arguments);
        } catch (JMSException e) {
            throw JmsErrors.unchecked(e);
        }
    }

    synchronized Session session() throws JMSException {
        requireOpen();
        if (session == null) {
            session = isXa
                    ? ((XAConnection) target).createXASession()
                    : target.createSession(mode == Session.SESSION_TRANSACTED, mode);
        }
        return session;
    }

    synchronized MessageProducer producer() throws JMSException {
        if (producer == null) {
            producer = session().createProducer(null);
        }
        return producer;
    }

    private @Nullable Object dispatch(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        return switch (method.getName()) {
            case "getContext" -> proxy;
            case "getSessionMode" -> mode;
            case "getAutoStart" -> autoStart;
            case "setAutoStart" -> {
                autoStart = (boolean) requireNonNull(arguments[0]);
                yield null;
            }
            case "createContext" ->
                new ContextHandler(target, users, (int) requireNonNull(arguments[0]), false).newProxy(JMSContext.class);
            case "createProducer" ->
                new ContextProducerHandler(this, session().createMessage()).newProxy(JMSProducer.class);
            case "getXAResource" -> ((XASession) session()).getXAResource();
            case "acknowledge" -> {
                ((SessionHandler) requireNonNull(of(session()))).tracker.acknowledgements.acknowledgeAll();
                yield null;
            }
            case "getClientID",
                    "setClientID",
                    "getMetaData",
                    "getExceptionListener",
                    "setExceptionListener",
                    "start",
                    "stop" -> callSameMethod(Connection.class, target, method, arguments);
            default -> {
                Object result = callSameMethod(Session.class, session(), method, arguments);
                if (autoStart && (result instanceof MessageConsumer || result instanceof QueueBrowser)) {
                    target.start();
                }
                yield result instanceof MessageConsumer consumer
                        ? new ContextConsumerHandler(consumer).newProxy(JMSConsumer.class)
                        : result;
            }
        };
    }

    private void close() throws JMSException {
        if (isClosed.getAndSet(true)) {
            return;
        }
        if (users.decrementAndGet() == 0) {
            target.close();
            return;
        }
        Session own;
        synchronized (this) {
            own = session;
        }
        if (own != null) {
            own.close();
        }
    }

    private void requireOpen() throws JMSException {
        if (isClosed.get()) {
            throw new jakarta.jms.IllegalStateException("The context is closed.");
        }
    }

    private static Connection connect(Connector connector) {
        try {
            return connector.connect();
        } catch (JMSException e) {
            throw JmsErrors.unchecked(e);
        }
    }
}
