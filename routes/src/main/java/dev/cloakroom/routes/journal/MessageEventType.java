package dev.cloakroom.routes.journal;

import dev.cloakroom.sql.journal.JournalEntry;
import java.util.Locale;

/** The steps that the node records for a message. The journal stores their names. Outlets can add other steps. */
public enum MessageEventType {
    RECEIVED("info"),
    ATTEMPT_FAILED("warn"),
    SUSPENDED("error"),
    RETRIED("info"),
    RESENT("info"),
    REDIRECTED("info"),
    TERMINATED("warn"),

    DELIVERED("info"),

    DELETED("info");

    private final String level;

    MessageEventType(String level) {
        this.level = level;
    }

    String level() {
        return level;
    }

    public boolean is(JournalEntry step) {
        return toString().equals(step.step());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
