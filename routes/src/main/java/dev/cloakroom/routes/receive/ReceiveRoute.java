package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.BrokerRoutes;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Faults;
import org.apache.camel.CamelContext;
import org.apache.camel.CamelExecutionException;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;

/** The way in: drafts are written, and then committed together with their records and their placeholders. */
public final class ReceiveRoute extends RouteBuilder {
    private static final String RECEIVE = "direct:receive";
    private static final String COMMIT = "direct:commit";

    private final ProducerTemplate entrance;

    public ReceiveRoute(CamelContext camel) {
        super(camel);
        this.entrance = camel.createProducerTemplate();
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(RECEIVE)
                .routeId("receive")
                .setBody(Camel.step(Reception.class, reception -> reception.write() ? reception : null))
                .filter(body().isNotNull())
                .to(COMMIT);

        from(COMMIT)
                .routeId("commit")
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .setBody(Camel.step(Reception.class, Reception::record))
                .to(BrokerRoutes.PUBLISH);
    }

    /**
     * Takes a reception through, on the calling thread.
     *
     * @param failure starts the sentence of the {@link ProblemException} that a failure becomes
     */
    void run(Reception reception, String failure) {
        try {
            entrance.sendBody(RECEIVE, reception);
        } catch (CamelExecutionException e) {
            throw Faults.problem(failure, e);
        }
    }
}
