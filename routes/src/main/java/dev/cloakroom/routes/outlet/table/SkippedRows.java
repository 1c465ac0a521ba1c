package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts the rows that one load leaves out, journals why, and writes them to a message of their own. */
final class SkippedRows {
    private static final int MOST_JOURNALLED = 1_000;

    private final Attempt attempt;
    private final int maxBadRows;
    private final SkippedRowsMessage message;
    private final EscapingEncoder encoder;
    private final List<Entry> events = new ArrayList<>();
    private String head = "";
    private @Nullable BadData firstFault;
    private long bad;
    private long expired;

    SkippedRows(Attempt attempt, TableSettings settings, SkippedRowsMessage message) {
        this.attempt = attempt;
        this.maxBadRows = settings.maxBadRows();
        this.message = message;
        this.encoder = new EscapingEncoder(settings.dialect().encoding());
    }

    /** Sets what goes above the first skipped row, so that the same outlet can load the result. */
    void startWith(String head) {
        this.head = head;
    }

    /** Throws the fault if it is one too many. */
    void addBad(long line, String text, BadData fault) throws BadData, IOException {
        if (bad == maxBadRows) {
            throw fault;
        }
        write(text);
        firstFault = requireNonNullElse(firstFault, fault);
        if (bad++ < MOST_JOURNALLED) {
            events.add(event(line, fault.getMessage() + " The row is kept").code("bad-data"));
        }
    }

    /** A row that is too old may come from a wrong clock, so it is kept too. It does not count as bad. */
    void addExpired(long line, String text) throws IOException {
        write(text);
        if (expired++ == 0) {
            events.add(event(
                    line, "Line " + line + ": the row is older than the outlet's retain. All such rows are kept"));
        }
    }

    /** For a file that has no good row, and so is more likely misread than bad. */
    void requireNoBadRow() throws BadData {
        if (firstFault != null) {
            throw firstFault.inEveryRow();
        }
    }

    long bad() {
        return bad;
    }

    long expired() {
        return expired;
    }

    List<Entry> events() {
        return events;
    }

    private void write(String text) throws IOException {
        message.write(encoder.encode(bad + expired == 0 ? head + text : text));
    }

    private Entry event(long line, String text) {
        return Step.ROW_SKIPPED
                .of(attempt.message(), text + " in message " + message.id() + ".")
                .outlet(attempt.outlet())
                .counts(Map.of("line", line));
    }
}
