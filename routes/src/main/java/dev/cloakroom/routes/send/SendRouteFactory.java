package dev.cloakroom.routes.send;

import dev.cloakroom.routes.flow.FlowController;
import dev.cloakroom.routes.jms.CamelSetup;
import dev.cloakroom.routes.jms.InternalMessageParser;
import dev.cloakroom.routes.jms.InternalQueue;
import dev.cloakroom.routes.jms.InternalQueueFactory;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.jms.ReceivedMessage;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.Outlet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.camel.builder.RouteBuilder;

/** Creates the send route of an outlet. */
public final class SendRouteFactory {
    private static final int MAX_BATCH_SIZE = 64;

    /**
     * How many placeholders that predate this process are treated as interrupted. The broker puts interrupted ones at
     * the head of the queue, so the rest of a backlog need not be recorded.
     */
    private static final int RECORDED_AFTER_START = 1_000;

    private final InternalQueueFactory queues;
    private final AttemptRunner runner;
    private final FlowController flow;
    private final CrashLoopGuard guard;
    private final OutcomeRecorder outcomes;
    private final Publisher publisher;

    public SendRouteFactory(
            InternalQueueFactory queues,
            AttemptRunner runner,
            FlowController flow,
            CrashLoopGuard guard,
            OutcomeRecorder outcomes,
            Publisher publisher) {
        this.queues = queues;
        this.runner = runner;
        this.flow = flow;
        this.guard = guard;
        this.outcomes = outcomes;
        this.publisher = publisher;
    }

    /** Returns a route that does not start by itself, because its outlet may be paused. */
    RouteBuilder create(String routeId, String name, Outlet outlet, OutletPolicy policy) {
        flow.onOpened(name, policy);
        return new SendRoute(routeId, name, outlet, policy);
    }

    /** The attempts of one batch, and whether a crash may have interrupted any of them. */
    private record DueAttempts(FlowController.Admission admission, boolean mayHaveBeenInterrupted) {}

    /** Consumes a placeholder, runs the attempt and records the outcome in one transaction. */
    private final class SendRoute extends RouteBuilder {
        private final String id;
        private final String name;
        private final Outlet outlet;
        private final OutletPolicy policy;
        private final AtomicLong takenFromBeforeStart = new AtomicLong();

        /** Whether the last batch had to wait. The next is then taken in bulk, to move a backlog out of the broker quickly. */
        private volatile boolean isHeldBack;

        SendRoute(String id, String name, Outlet outlet, OutletPolicy policy) {
            this.id = id;
            this.name = name;
            this.outlet = outlet;
            this.policy = policy;
        }

        @Override
        public void configure() {
            InternalQueue queue =
                    queues.queue(QueueAdmin.nameOf(name), message -> InternalMessageParser.placeholder(message, name));

            from(queue.endpoint(getContext(), policy.concurrency()))
                    .routeId(id)
                    .autoStartup(false)
                    .errorHandler(CamelSetup.rollbackErrorHandler())
                    .transacted()
                    .process(queues.batchSmall(
                            queue,
                            () -> isHeldBack && flow.holdsBack(name, policy)
                                    ? MAX_BATCH_SIZE
                                    : attemptsPerTransaction()))
                    .setBody(CamelSetup.batchStep(ReceivedMessage.class, this::findDueAttempts))
                    .setBody(CamelSetup.step(DueAttempts.class, this::transfer))
                    .setBody(CamelSetup.batchStep(TransferResult.class, outcomes::recordAll))
                    .process(CamelSetup.publishStep(publisher));
        }

        /** With a concurrency of 1, users expect messages in order, so they are not batched. */
        private int attemptsPerTransaction() {
            return outlet.canShareTransaction() && policy.concurrency() > 1 ? MAX_BATCH_SIZE : 1;
        }

        private DueAttempts findDueAttempts(List<ReceivedMessage> placeholders) {
            FlowController.Admission admission =
                    flow.admit(runner.findDue(placeholders), policy, attemptsPerTransaction());

            isHeldBack = admission.admitted().isEmpty() && !admission.waiting().isEmpty();
            return new DueAttempts(admission, !admission.admitted().isEmpty() && mayHaveBeenInterrupted(placeholders));
        }

        private boolean mayHaveBeenInterrupted(List<ReceivedMessage> placeholders) {
            return placeholders.stream().anyMatch(ReceivedMessage::isRedelivered)
                    || (placeholders.stream().anyMatch(guard::predatesThisProcess)
                            && takenFromBeforeStart.getAndAdd(placeholders.size()) < RECORDED_AFTER_START);
        }

        private List<TransferResult> transfer(DueAttempts due) {
            FlowController.Admission admission = due.admission();
            Function<Attempt, TransferResult> transfer = attempt -> {
                TransferResult result = runner.transfer(attempt, outlet, policy, getContext()::isStarted);
                flow.recordResult(
                        attempt,
                        result instanceof TransferResult.Failed failed ? failed.failure() : null,
                        policy,
                        admission);
                return result;
            };
            List<TransferResult> results = new ArrayList<>(
                    due.mayHaveBeenInterrupted()
                            ? guard.runRecorded(admission.admitted(), transfer)
                            : guard.run(admission.admitted(), transfer));
            admission.waiting().forEach(attempt -> results.add(new TransferResult.Waiting(attempt)));
            return results;
        }
    }
}
