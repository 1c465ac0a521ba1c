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
 * What the steps of all routes work with.
 *
 * @param steps hears of each step of a message after its commit, on the thread that took it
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
    /** As they are now. A change of the configuration can come between any two calls. */
    public Policies outlets() {
        return policies.get();
    }

    /** The time, as precisely as the API shows it. */
    public Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }

    /** Owes a message to each outlet, in the thread's transaction, and returns the placeholders to publish. */
    public List<Publication> owe(UUID message, List<String> to) {
        return to.stream()
                .map(outlet -> placeholder(catalog.deliveries().add(message, outlet, now())))
                .toList();
    }

    /** The first placeholder of a delivery, which the caller publishes in the thread's transaction. */
    public Publication placeholder(Due due) {
        mention(due.turn().messageId(), "placeholder", "Published on " + Queues.nameOf(due.outlet()) + ".");
        return Publication.of(due);
    }

    /** Journals a step in the thread's transaction. */
    public void tell(Entry step) {
        Chronicle.of(this).journalled.add(step);
        announce(step);
    }

    /** As that, for a step that is no part of a message's history, and is journalled only while tracing. */
    public void mention(UUID message, String step, String text) {
        announce(new Entry(Topics.TRACE, "trace", text).message(message).step(step));
    }

    private void announce(Entry step) {
        trace.note(
                step.messageId(),
                step.step(),
                () -> "In transaction " + coordinator.transactionId() + ": " + step.text());
        Chronicle.of(this).announced.add(step);
    }
}
