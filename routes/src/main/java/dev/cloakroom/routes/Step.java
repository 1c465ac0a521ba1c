package dev.cloakroom.routes;

import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Topics;
import java.util.Locale;

/** The steps in the life of a message, in the order in which they can occur. The journal stores their names. */
public enum Step {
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

    Step(String level) {
        this.level = level;
    }

    public Entry of(Facts message, String text) {
        return new Entry(Topics.MESSAGE, level, text).step(toString()).about(message);
    }

    public boolean is(Entry step) {
        return toString().equals(step.step());
    }

    public static Entry unwanted(Facts message) {
        return SUSPENDED.of(message, "No outlet's filter takes it.").code("no-outlet");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
