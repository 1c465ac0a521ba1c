package dev.cloakroom.routes;

import dev.cloakroom.journal.Trace;
import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Topics;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.Coordinator;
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
 * @param steps is notified of each step of a message after the commit, on the thread that ran the step
 */
public record Services(
        Coordinator coordinator,
        Catalog catalog,
        Staging staging,
        Supplier<Policies> policies,
        Clock clock,
        Trace trace,
        NodeWarnings warnings,
        Consumer<Entry> steps) {
    /** Returns the current outlet policies. A reload can change them between two calls. */
    public Policies outlets() {
        return policies.get();
    }

    /** Returns the current time in milliseconds, which is the precision of the API. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** Creates a delivery for each outlet in the current transaction, and returns the placeholders to publish. */
    public List<Publication> owe(UUID message, List<String> outletNames) {
        return outletNames.stream()
                .map(outlet -> placeholder(catalog.deliveries().add(message, outlet, now())))
                .toList();
    }

    /** Creates the first placeholder of a delivery. The caller must publish it in the current transaction. */
    public Publication placeholder(Due dispatch) {
        mention(dispatch.turn().messageId(), "placeholder", "Published on " + Queues.nameOf(dispatch.outlet()) + ".");
        return Publication.of(dispatch);
    }

    /** Records a step in the journal, in the current transaction. */
    public void tell(Entry step) {
        Chronicle.of(this).journalled.add(step);
        traceAndNotify(step);
    }

    /** Records a step that is not part of a message's history. It reaches the journal only while tracing is on. */
    public void mention(UUID message, String step, String text) {
        traceAndNotify(new Entry(Topics.TRACE, "trace", text).message(message).step(step));
    }

    private void traceAndNotify(Entry step) {
        trace.note(
                step.messageId(),
                step.step(),
                () -> "In transaction " + coordinator.transactionId() + ": " + step.text());
        Chronicle.of(this).announced.add(step);
    }
}
