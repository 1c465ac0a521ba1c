package dev.cloakroom.routes;

import dev.cloakroom.sql.Deliveries;
import org.apache.camel.builder.RouteBuilder;

/** The way out, for one outlet. Taking the placeholder and all that follows from it commit together. */
public final class SendRoute extends RouteBuilder {
    private static final int CONCURRENCY = 4;

    private final String name;
    private final Sending sending;

    public SendRoute(String name, Outlet outlet, Services services) {
        this.name = name;
        this.sending = new Sending(outlet, services);
    }

    @Override
    public void configure() {
        from("jms:queue:" + Queues.nameOf(name) + "?concurrentConsumers=" + CONCURRENCY)
                .routeId("send-" + name)
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .to(BrokerRoutes.AWAIT_ORIGIN)
                .setBody(Camel.step(String.class, sending::currentAttempt))
                .filter(body().isNotNull())
                .setBody(Camel.step(Deliveries.Attempt.class, sending::transfer))
                .setBody(Camel.step(Sending.Outcome.class, sending::settle))
                .to(BrokerRoutes.PUBLISH);
    }
}
