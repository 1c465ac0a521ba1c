package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.Coordinator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Exchange;
import org.apache.camel.LoggingLevel;
import org.apache.camel.component.direct.DirectComponent;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.component.jms.JmsConfiguration;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.errorhandler.SpringTransactionErrorHandlerDefinition;
import org.apache.camel.spring.spi.SpringTransactionPolicy;
import org.jspecify.annotations.Nullable;

/** Every Camel setting that a guarantee rests on. */
public final class Camel {
    private static final Duration GRACE = Duration.ofSeconds(10);

    private static final String POLICY = "xa";

    private Camel() {}

    /** A context without routes, in which {@code transacted()} and {@code jms:} mean one XA transaction. */
    public static CamelContext context(Coordinator coordinator, BrokerConnections broker) {
        CamelContext camel = new DefaultCamelContext();
        // It would copy each payload.
        camel.setStreamCaching(false);
        camel.getRegistry().bind(POLICY, new SpringTransactionPolicy(coordinator.forCamel()));
        camel.getShutdownStrategy().setTimeout(GRACE.toSeconds());

        JmsConfiguration jms = new JmsConfiguration(broker.factory());
        jms.setTransactionManager(coordinator.forCamel());
        // The transaction is Narayana's and not the session's, and only a session opened within it joins it.
        jms.setTransacted(false);
        jms.setCacheLevelName("CACHE_NONE");

        jms.setDisableReplyTo(true);
        jms.setReceiveTimeout(500);
        jms.setRecoveryInterval(1_000);
        jms.setErrorHandlerLogStackTrace(false);
        camel.addComponent("jms", new JmsComponent(jms));
        camel.addComponent("direct", new DirectComponent());
        return camel;
    }

    /**
     * The error handler of a transacted route. What fails there is our own infrastructure, so it rolls back, and
     * leaves the telling to whoever began the transaction.
     */
    public static ErrorHandlerFactory rollBackQuietly() {
        SpringTransactionErrorHandlerDefinition handler = new SpringTransactionErrorHandlerDefinition();
        handler.setTransactedPolicyRef(POLICY);
        handler.setRollbackLoggingLevel(LoggingLevel.DEBUG.name());
        handler.logExhausted(false);
        return handler;
    }

    /** A step of a route that turns one body into the next. */
    public static <T> Function<Exchange, @Nullable Object> step(Class<T> input, Transform<T> transform) {
        return exchange -> {
            try {
                return transform.apply(requireNonNull(exchange.getMessage().getBody(input)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    /** The same, for the list of a group that shares a transaction. */
    public static <T> Function<Exchange, @Nullable Object> steps(Class<T> element, Transform<List<T>> transform) {
        return step(
                Object.class,
                body -> transform.apply(
                        ((List<?>) body).stream().map(element::cast).toList()));
    }

    /** The work of a {@link #step}. */
    public interface Transform<T> {
        @Nullable
        Object apply(T body) throws IOException;
    }
}
