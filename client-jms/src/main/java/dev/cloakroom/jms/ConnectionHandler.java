package dev.cloakroom.jms;

import static java.util.Objects.requireNonNull;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XASession;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Wraps a connection, so that its sessions are wrapped. */
final class ConnectionHandler extends JmsHandler<Connection> {
    private final PayloadService payloads;
    private final Map<String, XaBranch> branches;
    private final Set<SessionTracker> sessions = ConcurrentHashMap.newKeySet();
    private final ConnectionState state;

    ConnectionHandler(Connection target, PayloadService payloads, Map<String, XaBranch> branches) throws JMSException {
        super(target);
        this.state = new ConnectionState(target);
        this.payloads = payloads;
        this.branches = branches;
    }

    @Override
    @Nullable
    Object handle(Object proxy, Method method, @Nullable Object[] arguments) throws Exception {
        String name = method.getName();
        if (Session.class.isAssignableFrom(method.getReturnType())) {
            return createSession(method, arguments);
        }
        if (name.endsWith("ConnectionConsumer")) {
            throw new JMSException("The claim check does not support a ConnectionConsumer. Use a MessageConsumer.");
        }
        if (name.equals("close")) {
            SessionTracker.close(List.copyOf(sessions), target);
            return null;
        }
        if (name.equals("start") || name.equals("stop")) {
            state.isStopped = name.equals("stop");
        }
        return forward(method, arguments);
    }

    /**
     * The wrapper acknowledges the messages of an automatic session itself. The provider would do so before the node knows
     * of the receipt, and the message would be lost if the node were down.
     */
    private Object createSession(Method method, @Nullable Object[] arguments) throws Exception {
        int mode = Session.AUTO_ACKNOWLEDGE;
        if (arguments.length > 0) {
            mode = arguments[0] instanceof Boolean transacted && transacted
                    ? Session.SESSION_TRANSACTED
                    : (int) requireNonNull(arguments[arguments.length - 1]);
        }
        if (arguments.length == 2 && mode == Session.SESSION_TRANSACTED && Objects.equals(arguments[0], false)) {
            // Providers treat this contradiction as automatic, or refuse it.
            mode = Session.AUTO_ACKNOWLEDGE;
        }
        boolean isAutomatic = mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE;
        Session session;
        if (!isAutomatic || XASession.class.isAssignableFrom(method.getReturnType())) {
            session = (Session) requireNonNull(forward(method, arguments));
        } else if (arguments.length == 2) {
            session = (Session) requireNonNull(forward(method, new Object[] {false, Session.CLIENT_ACKNOWLEDGE}));
        } else {
            session = target.createSession(false, Session.CLIENT_ACKNOWLEDGE);
        }
        ClaimCheckXaResource xa = session instanceof XASession xaSession
                ? new ClaimCheckXaResource(xaSession.getXAResource(), payloads, branches)
                : null;
        if (xa == null) {
            requireOwnOutcome(session, mode);
        }
        SessionTracker tracker = new SessionTracker(session, mode, xa, payloads, state, sessions::remove);
        sessions.add(tracker);
        return new SessionHandler(session, tracker).newProxy();
    }

    /**
     * Refuses a session that someone else commits, such as a JTA pool. The wrapper would not see its outcome, and would
     * delete payloads that are still needed. Such a session is transacted unasked, or cannot be rolled back.
     */
    private static void requireOwnOutcome(Session session, int mode) throws JMSException {
        boolean isManaged = session.getTransacted() != (mode == Session.SESSION_TRANSACTED);
        try {
            if (!isManaged && mode == Session.SESSION_TRANSACTED) {
                session.rollback();
            }
        } catch (TransactionInProgressException | jakarta.jms.IllegalStateException e) {
            isManaged = true;
        }
        if (isManaged) {
            session.close();
            throw new jakarta.jms.IllegalStateException(
                    "The wrapped connection factory manages transactions itself, so the claim check cannot see their outcome."
                            + " Wrap the broker's own factory, and give the wrapper to the pool or the transaction manager.");
        }
    }
}
