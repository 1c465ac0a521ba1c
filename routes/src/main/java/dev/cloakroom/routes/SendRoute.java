package dev.cloakroom.routes;

import org.apache.camel.builder.RouteBuilder;

/**
 * The send route of one outlet. It consumes a placeholder, runs the attempt and records the outcome in one transaction.
 */
final class SendRoute extends RouteBuilder {
    private static final int MAX_BATCH_SIZE = 64;

    private final String id;
    private final InternalQueue queue;
    private final int concurrency;
    private final Company batcher;
    private final Sending processor;

    SendRoute(String id, String name, Outlet outlet, Services services, CrashLoopGuard guard) {
        this.id = id;
        this.queue = new InternalQueue(
                Queues.nameOf(name), message -> InternalMessages.placeholder(message, name), services);
        this.concurrency = services.outlets().of(name).orElseThrow().concurrency();
        // With a concurrency of 1, users expect messages in order, so they are not batched.
        this.batcher = Company.ofQuick(
                services.coordinator(), queue, outlet.isQuick() && concurrency > 1 ? MAX_BATCH_SIZE : 1);
        this.processor = new Sending(outlet, services, guard, () -> getContext().isStarted());
    }

    /** {@link Valves} starts the route, unless the outlet is paused. */
    @Override
    public void configure() {
        from(queue.endpoint(getContext(), concurrency))
                .routeId(id)
                .autoStartup(false)
                .errorHandler(Camel.rollBackQuietly())
                .transacted()
                .process(batcher)
                .setBody(Camel.steps(ReceivedMessage.class, processor::transferDue))
                .setBody(Camel.steps(Sending.Result.class, processor::settle))
                .to(PublishRoute.PUBLISH);
    }
}
