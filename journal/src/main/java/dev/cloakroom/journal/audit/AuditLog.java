package dev.cloakroom.journal.audit;

import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import java.time.Clock;
import java.util.List;

/**
 * Writes the events of the topic {@code cloakroom.audit}. An event's {@code host} is the actor's address, and its {@code process} is
 * the node. Its text must hold no secret, and no name or property of a message, because an erasure does not change it.
 */
public final class AuditLog {
    private final EventDao events;
    private final String node;
    private final Clock clock;

    public AuditLog(EventDao events, String node, Clock clock) {
        this.events = events;
        this.node = node;
        this.clock = clock;
    }

    /** Creates the entry for something that happens now. Pass it to {@link #add}. */
    public JournalEntry entry(Actor actor, String step, String text) {
        return entry("info", actor, step, text);
    }

    /** Like {@link #entry}, for something that has failed or was refused. */
    public JournalEntry warning(Actor actor, String step, String text) {
        return entry("warn", actor, step, text);
    }

    /** Returns the actor for what the node does by itself, or on a signal. */
    public Actor thisNode() {
        return new Actor(null, node);
    }

    /** Commits the entry at once. It throws if the database is down, so that the action is not done without a record. */
    public void add(JournalEntry entry) {
        events.add(List.of(entry));
    }

    private JournalEntry entry(String level, Actor actor, String step, String text) {
        return new JournalEntry(JournalTopics.AUDIT, level, text)
                .time(clock.instant())
                .from(actor.address(), node)
                .actor(actor.name())
                .step(step);
    }
}
