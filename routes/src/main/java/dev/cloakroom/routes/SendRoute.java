package dev.cloakroom.routes;

import dev.cloakroom.spi.outlet.Outlet;
import org.apache.camel.builder.RouteBuilder;

/**
 * The send route of one outlet. It consumes a placeholder, runs the attempt and records the outcome in one transaction.
 */
final class SendRoute extends RouteBuilder {
    private static final int MAX_BATCH_SIZE = 64;

    private final String id;
    private final InternalQueue queue;
    private final int concurrency;
    private final JmsBatcher batcher;
    private final DeliveryProcessor processor;

    SendRoute(String id, String name, Outlet outlet, Services services, CrashLoopGuard guard) {
        this.id = id;
        this.queue = new InternalQueue(
                QueueAdmin.nameOf(name), message -> InternalMessages.placeholder(message, name), services);
        this.concurrency = services.outlets().of(name).orElseThrow().concurrency();
        // With a concurrency of 1, users expect messages in order, so they are not batched.
        this.batcher = JmsBatcher.forSmallMessages(
                services.coordinator(), queue, outlet.canShareTransaction() && concurrency > 1 ? MAX_BATCH_SIZE : 1);
        this.processor = new DeliveryProcessor(
                outlet, services, guard, () -> getContext().isStarted());
    }

    /** {@link SendRouteManager} starts the route, unless the outlet is paused. */
    @Override
    public void configure() {
        from(queue.endpoint(getContext(), concurrency))
                .routeId(id)
                .autoStartup(false)
                .errorHandler(CamelSetup.rollbackErrorHandler())
                .transacted()
                .process(batcher)
                .setBody(CamelSetup.batchStep(ReceivedMessage.class, processor::transferDue))
                .setBody(CamelSetup.batchStep(DeliveryProcessor.TransferResult.class, processor::recordResults))
                .to(PublishRoute.PUBLISH);
    }
}
