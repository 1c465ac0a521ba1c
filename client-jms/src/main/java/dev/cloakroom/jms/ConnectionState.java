package dev.cloakroom.jms;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What the sessions of one connection need to know about it. */
final class ConnectionState {
    volatile boolean isStopped;
    private final AtomicInteger reconnects = new AtomicInteger();

    /** Listens to the transport of ActiveMQ Classic, by reflection, because the wrapper depends on no provider. */
    ConnectionState(Connection connection) throws JMSException {
        for (Method method : connection.getClass().getMethods()) {
            if (method.getName().equals("addTransportListener")) {
                Class<?> type = method.getParameterTypes()[0];
                try {
                    method.invoke(
                            connection,
                            Proxy.newProxyInstance(
                                    type.getClassLoader(), new Class<?>[] {type}, this::onTransportEvent));
                } catch (ReflectiveOperationException e) {
                    connection.close();
                    throw JmsErrors.of("The connection's transport cannot be watched", e);
                }
            }
        }
    }

    /**
     * Counts the times that the connection was lost. After a reconnect, ActiveMQ Classic silently ignores the acknowledgement
     * of an earlier message, and delivers that again. Artemis throws instead.
     */
    int reconnects() {
        return reconnects.get();
    }

    private @Nullable Object onTransportEvent(Object proxy, Method event, Object @Nullable [] arguments)
            throws Exception {
        if (event.getDeclaringClass() == Object.class) {
            return event.invoke(this, arguments);
        }
        if (event.getName().equals("transportInterupted")) {
            reconnects.incrementAndGet();
        }
        return null;
    }
}
