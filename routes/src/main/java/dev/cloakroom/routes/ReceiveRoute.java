package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Message;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelExecutionException;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;

/** The way in: a draft is written, and then committed together with its record and its placeholders. */
public final class ReceiveRoute extends RouteBuilder {
    private static final String RECEIVE = "direct:receive";
    private static final String COMMIT = "direct:commit";
    private static final String RECEPTION = "reception";

    private final Services services;

    private final ProducerTemplate entrance;

    public ReceiveRoute(CamelContext camel, Services services) {
        super(camel);
        this.services = services;

        this.entrance = camel.createProducerTemplate();
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(RECEIVE)
                .routeId("receive")
                .process(exchange -> reception(exchange).writeDraft())
                .to(COMMIT);

        from(COMMIT)
                .routeId("commit")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(exchange -> reception(exchange).record())
                .setBody(exchange -> reception(exchange).owe())
                .to(BrokerRoutes.PUBLISH);
    }

    /**
     * Takes an upload in, on the calling thread.
     *
     * @return the message, once it is safe
     * @throws ProblemException if it is refused or fails; its draft is then deleted
     */
    public Message receive(Upload upload) {
        try (Reception reception = new Reception(services, upload)) {
            entrance.sendBodyAndProperty(RECEIVE, upload, RECEPTION, reception);
            return reception.message();
        } catch (CamelExecutionException e) {
            throw Faults.problem("The upload failed", e);
        }
    }

    private static Reception reception(Exchange exchange) {
        return requireNonNull(exchange.getProperty(RECEPTION, Reception.class));
    }
}
