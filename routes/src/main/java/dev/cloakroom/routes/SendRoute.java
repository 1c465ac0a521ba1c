package dev.cloakroom.routes;

import org.apache.camel.builder.RouteBuilder;

/** The way out, for one outlet. Taking the placeholder and all that follows from it commit together. */
final class SendRoute extends RouteBuilder {
    private static final int MOST_TOGETHER = 64;

    private final String id;
    private final InternalQueue queue;
    private final int concurrency;
    private final Company company;
    private final Sending sending;

    SendRoute(String id, String name, Outlet outlet, Services services, CrashLoopGuard guard) {
        this.id = id;
        this.queue = new InternalQueue(
                Queues.nameOf(name), message -> InternalMessages.placeholder(message, name), services);
        this.concurrency = services.outlets().of(name).orElseThrow().concurrency();
        // With one attempt at a time, messages are expected in their order.
        this.company =
                Company.ofQuick(services.coordinator(), queue, outlet.isQuick() && concurrency > 1 ? MOST_TOGETHER : 1);
        this.sending = new Sending(outlet, services, guard, () -> getContext().isStarted());
    }

    /** {@link Valves} starts it, unless the outlet is paused. */
    @Override
    public void configure() {
        from(queue.endpoint(getContext(), concurrency))
                .routeId(id)
                .autoStartup(false)
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(company)
                .setBody(Camel.steps(ReceivedMessage.class, sending::transferDue))
                .setBody(Camel.steps(Sending.Result.class, sending::settle))
                .to(PublishRoute.PUBLISH);
    }
}
