package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.xa.Coordinator;
import java.sql.SQLException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsConstants;
import org.apache.camel.support.DefaultMessage;

/**
 * The two ends of every message that Cloakroom sends to itself.
 *
 * <p>Branches commit one after another, and one can be left to recovery. So a message names the transaction that
 * published it, and is acted on only once that has committed everywhere. No route ever sees a placeholder before its
 * payload, or an ACK before its file.
 */
public final class BrokerRoutes extends RouteBuilder {
    /** Takes a list of {@link Publication}s, and sends them in the thread's transaction. */
    public static final String PUBLISH = "direct:publish";

    /** Passes a message from the broker on if its transaction is complete, and otherwise has it redelivered. */
    public static final String AWAIT_ORIGIN = "direct:await-origin";

    private static final String ORIGIN = "cloakroomTransaction";

    private final Coordinator coordinator;

    public BrokerRoutes(Coordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(PUBLISH)
                .routeId("publish")
                .split(body())
                .stopOnException()
                .synchronous()
                .process(this::address)
                // With these options a message's own reply-to and expiry stand, and no reply is waited for.
                .to(
                        ExchangePattern.InOnly,
                        "jms:queue:cloakroom.unaddressed?disableReplyTo=false&preserveMessageQos=true");

        from(AWAIT_ORIGIN).routeId("await-origin").process(this::awaitOrigin);
    }

    /** Starts from an empty message, so that no header of the one that was consumed travels on. */
    private void address(Exchange exchange) {
        Publication publication = requireNonNull(exchange.getMessage().getBody(Publication.class));
        DefaultMessage message = new DefaultMessage(exchange);
        message.setBody(publication.json());
        publication.headers().forEach(message::setHeader);
        message.setHeader(JmsConstants.JMS_DESTINATION, publication.destination());
        message.setHeader(ORIGIN, coordinator.transactionId());

        exchange.setMessage(message);
    }

    private void awaitOrigin(Exchange exchange) throws SQLException, InterruptedException {
        String origin = String.valueOf(exchange.getMessage().getHeader(ORIGIN));
        // One that has waited before comes back at the head of its queue, and must not keep the others waiting.
        boolean hasWaited = Boolean.TRUE.equals(exchange.getMessage().getHeader("JMSRedelivered", Boolean.class));
        if (!(hasWaited ? coordinator.isComplete(origin) : coordinator.awaitCompletion(origin))) {
            throw new IllegalStateException("A message waits until recovery has completed transaction " + origin);
        }
    }
}
