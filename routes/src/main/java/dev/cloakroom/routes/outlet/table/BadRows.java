package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rows that one load passes over. */
final class BadRows {
    private static final int MOST_JOURNALLED = 1_000;
    private static final int LONGEST_ROW = 1_000;

    private final Attempt attempt;
    private final int most;
    private final List<Entry> events = new ArrayList<>();
    private @Nullable BadData first;
    private long count;

    BadRows(Attempt attempt, int most) {
        this.attempt = attempt;
        this.most = most;
    }

    /** Throws the fault if it cannot be passed over, or is one too many. */
    void skip(BadData fault, String row) throws BadData {
        if (!fault.isSkippable() || count == most) {
            throw fault;
        }
        first = requireNonNullElse(first, fault);
        if (count++ < MOST_JOURNALLED) {
            events.add(Step.ROW_SKIPPED
                    .of(
                            attempt.message(),
                            fault.getMessage() + " The row was: " + StringUtils.abbreviate(row, LONGEST_ROW))
                    .outlet(attempt.outlet())
                    .code("bad-data")
                    .counts(Map.of("line", fault.line())));
        }
    }

    /** For a file that has no good row, and so is more likely misread than bad. */
    void requireNone() throws BadData {
        if (first != null) {
            throw first.inEveryRow();
        }
    }

    long count() {
        return count;
    }

    List<Entry> events() {
        return events;
    }
}
