package dev.cloakroom.routes;

import dev.cloakroom.sql.Attempt;
import org.apache.camel.builder.RouteBuilder;

/** The way out, for one outlet. Taking the placeholder and all that follows from it commit together. */
public final class SendRoute extends RouteBuilder {
    private final String name;
    private final int concurrency;
    private final Sending sending;

    public SendRoute(String name, Outlet outlet, Services services) {
        this.name = name;
        this.concurrency = services.outlets().of(name).orElseThrow().concurrency();
        this.sending = new Sending(outlet, services, () -> getContext().isStarted());
    }

    static String id(String outlet) {
        return "send-" + outlet;
    }

    /** {@link Valves} starts it, unless the outlet is paused. */
    @Override
    public void configure() {
        from("jms:queue:" + Queues.nameOf(name) + "?concurrentConsumers=" + concurrency)
                .routeId(id(name))
                .autoStartup(false)
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .to(BrokerRoutes.AWAIT_ORIGIN)
                .setBody(Camel.step(String.class, sending::dueAttempt))
                .filter(body().isNotNull())
                .setBody(Camel.step(Attempt.class, sending::transfer))
                .setBody(Camel.step(Sending.Result.class, sending::settle))
                .to(BrokerRoutes.PUBLISH);
    }
}
