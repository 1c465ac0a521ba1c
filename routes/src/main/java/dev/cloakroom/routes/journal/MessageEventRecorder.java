package dev.cloakroom.routes.journal;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Records the steps of messages in the journal and the trace. The entries of one transaction are inserted together, just
 * before it commits.
 */
public final class MessageEventRecorder {
    private final XaCoordinator coordinator;
    private final EventDao events;
    private final Tracer tracer;
    private final Consumer<JournalEntry> listener;
    private final Clock clock;

    /** The listener is told of each step after the commit, on the thread that ran the step. */
    public MessageEventRecorder(
            XaCoordinator coordinator, EventDao events, Tracer tracer, Consumer<JournalEntry> listener, Clock clock) {
        this.coordinator = coordinator;
        this.events = events;
        this.tracer = tracer;
        this.listener = listener;
        this.clock = clock;
    }

    /** Creates the entry for a step that happens now. Pass it to {@link #record}. */
    public JournalEntry entry(MessageEventType step, MessageMetadata message, String text) {
        return entryNow(JournalTopics.MESSAGE, step.level(), text)
                .step(step.toString())
                .about(message);
    }

    /** Records a step in the current transaction. */
    public void record(JournalEntry step) {
        buffer().toJournal().add(step);
        traceAndNotify(step);
    }

    /** Adds an entry to the journal in the current transaction, without tracing it or telling the listener. */
    public void addToJournal(JournalEntry entry) {
        buffer().toJournal().add(entry);
    }

    /** Like {@link #addToJournal}, for an event that the attempt's outlet has reported. */
    public void addOutletEvent(Attempt attempt, DeliveryEvent event) {
        addToJournal(entryNow(JournalTopics.MESSAGE, event.isWarning() ? "warn" : "info", event.text())
                .step(event.step())
                .about(attempt.message())
                .outlet(attempt.outlet())
                .code(event.code())
                .durationMs(event.duration() == null ? null : event.duration().toMillis())
                .counts(event.counts()));
    }

    /** Records a step that is not part of a message's history. It reaches the journal only while tracing is on. */
    public void traceStep(UUID message, String step, String text) {
        traceAndNotify(
                entryNow(JournalTopics.TRACE, "trace", text).message(message).step(step));
    }

    /** Traces work of the current transaction, without telling the listener. */
    public void trace(@Nullable UUID message, @Nullable String step, Supplier<String> text) {
        tracer.trace(message, step, () -> "In transaction " + coordinator.transactionId() + ": " + text.get());
    }

    /** Tells the listener that a payload has been deleted. The catalog has already written the journal's entry. */
    public void notifyDeleted(UUID message) {
        listener.accept(entryNow(JournalTopics.MESSAGE, MessageEventType.DELETED.level(), "The payload is deleted.")
                .message(message)
                .step(MessageEventType.DELETED.toString()));
    }

    private JournalEntry entryNow(String topic, String level, String text) {
        return new JournalEntry(topic, level, text).time(clock.instant());
    }

    private void traceAndNotify(JournalEntry step) {
        trace(step.messageId(), step.step(), step::text);
        buffer().toNotify().add(step);
    }

    /** Returns the buffer of the current transaction. */
    private Buffer buffer() {
        return coordinator.transactionLocal(this, Buffer.class, () -> {
            Buffer buffer = new Buffer(new ArrayList<>(), new ArrayList<>());
            coordinator.beforeCommit(() -> events.add(buffer.toJournal()));
            coordinator.afterCommit(() -> buffer.toNotify().forEach(listener));
            return buffer;
        });
    }

    private record Buffer(List<JournalEntry> toJournal, List<JournalEntry> toNotify) {}
}
