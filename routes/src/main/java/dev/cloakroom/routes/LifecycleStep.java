package dev.cloakroom.routes;

import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.spi.model.MessageMetadata;
import java.util.Locale;

/** The steps in the life of a message, in the order in which they can occur. The journal stores their names. */
public enum LifecycleStep {
    RECEIVED("info"),
    ATTEMPT_FAILED("warn"),
    SUSPENDED("error"),
    RETRIED("info"),
    RESENT("info"),
    TERMINATED("warn"),
    ROW_SKIPPED("warn"),
    RENAMED("info"),
    DELIVERED("info"),
    SUPERSEDED("info"),
    DELETED("info");

    private final String level;

    LifecycleStep(String level) {
        this.level = level;
    }

    public JournalEntry of(MessageMetadata message, String text) {
        return new JournalEntry(JournalTopics.MESSAGE, level, text)
                .step(toString())
                .about(message);
    }

    public boolean is(JournalEntry step) {
        return toString().equals(step.step());
    }

    public static JournalEntry noMatchingOutlet(MessageMetadata message) {
        return SUSPENDED.of(message, "No outlet's filter takes it.").code("no-outlet");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
