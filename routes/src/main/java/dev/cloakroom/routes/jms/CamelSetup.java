package dev.cloakroom.routes.jms;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Exchange;
import org.apache.camel.LoggingLevel;
import org.apache.camel.Processor;
import org.apache.camel.component.direct.DirectComponent;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.component.jms.JmsConfiguration;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.errorhandler.SpringTransactionErrorHandlerDefinition;
import org.apache.camel.spring.spi.SpringTransactionPolicy;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.Uncheck;

/** Holds every Camel setting that a guarantee depends on. */
public final class CamelSetup {
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

    private static final String TRANSACTION_POLICY = "xa";

    private CamelSetup() {}

    /** Creates a context without routes, in which {@code transacted()} and {@code jms:} share one XA transaction. */
    public static CamelContext context(XaCoordinator coordinator, BrokerConnections broker) {
        CamelContext camel = new DefaultCamelContext();
        // Stream caching would copy each payload.
        camel.setStreamCaching(false);
        camel.getRegistry()
                .bind(TRANSACTION_POLICY, new SpringTransactionPolicy(coordinator.springTransactionManager()));
        camel.getShutdownStrategy().setTimeout(SHUTDOWN_TIMEOUT.toSeconds());

        JmsConfiguration jms = new JmsConfiguration(broker.factory());
        jms.setTransactionManager(coordinator.springTransactionManager());
        // Narayana owns the transaction, not the JMS session. A session joins it only if it is opened inside it, so
        // sessions are not cached.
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
     * Returns the error handler for a transacted route. A failure there comes from the node's own infrastructure, so
     * the handler rolls back. It leaves logging to the code that began the transaction.
     */
    public static ErrorHandlerFactory rollbackErrorHandler() {
        SpringTransactionErrorHandlerDefinition handler = new SpringTransactionErrorHandlerDefinition();
        handler.setTransactedPolicyRef(TRANSACTION_POLICY);
        handler.setRollbackLoggingLevel(LoggingLevel.DEBUG.name());
        handler.logExhausted(false);
        return handler;
    }

    /** Returns a route step that transforms the message body. */
    public static <T> Function<Exchange, Object> step(Class<T> input, IOFunction<T, Object> transform) {
        return exchange ->
                Uncheck.apply(transform, requireNonNull(exchange.getMessage().getBody(input)));
    }

    /** Like {@link #step}, for a body that is a list of items that share one transaction. */
    public static <T> Function<Exchange, Object> batchStep(Class<T> element, IOFunction<List<T>, Object> transform) {
        return exchange -> Uncheck.apply(transform, items(exchange, element));
    }

    /** Returns the last step of a route, which publishes the list of messages in the body. */
    public static Processor publishStep(Publisher publisher) {
        return exchange -> publisher.publish(items(exchange, BrokerMessage.class));
    }

    private static <T> List<T> items(Exchange exchange, Class<T> element) {
        List<?> body = (List<?>) requireNonNull(exchange.getMessage().getBody());
        return body.stream().map(element::cast).toList();
    }
}
