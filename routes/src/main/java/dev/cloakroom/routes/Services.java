package dev.cloakroom.routes;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The collaborators that the steps of all routes share.
 *
 * @param stepListener is notified of each step of a message after the commit, on the thread that ran the step
 */
public record Services(
        XaCoordinator coordinator,
        Catalog catalog,
        Staging staging,
        Supplier<OutletPolicies> policies,
        Clock clock,
        Tracer trace,
        NodeWarnings warnings,
        Consumer<JournalEntry> stepListener) {
    /** Returns the current outlet policies. A reload can change them between two calls. */
    public OutletPolicies outlets() {
        return policies.get();
    }

    /** Returns the current time in milliseconds, which is the precision of the API. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** Creates a delivery for each outlet in the current transaction, and returns the placeholders to publish. */
    public List<BrokerMessage> createDeliveries(UUID message, List<String> outletNames) {
        return outletNames.stream()
                .map(outlet -> firstPlaceholder(catalog.deliveries().add(message, outlet, now())))
                .toList();
    }

    /** Creates the first placeholder of a delivery. The caller must publish it in the current transaction. */
    public BrokerMessage firstPlaceholder(DispatchMessage dispatch) {
        traceStep(
                dispatch.attemptId().messageId(),
                "placeholder",
                "Published on " + QueueAdmin.nameOf(dispatch.outlet()) + ".");
        return BrokerMessage.of(dispatch);
    }

    /** Records a step in the journal, in the current transaction. */
    public void recordStep(JournalEntry step) {
        JournalBuffer.of(this).toJournal.add(step);
        traceAndNotify(step);
    }

    /** Records a step that is not part of a message's history. It reaches the journal only while tracing is on. */
    public void traceStep(UUID message, String step, String text) {
        traceAndNotify(new JournalEntry(JournalTopics.TRACE, "trace", text)
                .message(message)
                .step(step));
    }

    private void traceAndNotify(JournalEntry step) {
        trace.trace(
                step.messageId(),
                step.step(),
                () -> "In transaction " + coordinator.transactionId() + ": " + step.text());
        JournalBuffer.of(this).toNotify.add(step);
    }
}
