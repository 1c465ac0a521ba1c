package dev.cloakroom.connectors.table;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.outlet.DeliveryEvent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that one load skips, records the reasons in the journal, and writes the rows to a separate message.
 */
final class SkippedRows {
    private static final int MAX_JOURNAL_EVENTS = 1_000;

    private final int maxBadRows;
    private final SkippedRowsWriter message;
    private final InvalidByteRestoringEncoder encoder;
    private final List<DeliveryEvent> events = new ArrayList<>();
    private String preamble = "";
    private @Nullable BadDataException firstError;
    private long badCount;
    private long expiredCount;

    SkippedRows(TableSettings settings, SkippedRowsWriter message) {
        this.maxBadRows = settings.maxBadRows();
        this.message = message;
        this.encoder = new InvalidByteRestoringEncoder(settings.dialect().encoding());
    }

    /** Sets the text to write before the first skipped row, so that the same outlet can load the result. */
    void setPreamble(String preamble) {
        this.preamble = preamble;
    }

    /** Records a bad row. Throws its error if the row exceeds {@code maxBadRows}. */
    void addBad(long line, String text, BadDataException error) throws BadDataException, IOException {
        if (badCount == maxBadRows) {
            throw error;
        }
        write(text);
        firstError = requireNonNullElse(firstError, error);
        if (badCount++ < MAX_JOURNAL_EVENTS) {
            events.add(event(line, "bad-data", error.getMessage() + " The row is kept"));
        }
    }

    /** A row that is too old may come from a wrong clock, so it is kept too. It does not count as bad. */
    void addExpired(long line, String text) throws IOException {
        write(text);
        if (expiredCount++ == 0) {
            events.add(event(
                    line,
                    null,
                    "Line " + line + ": the row is older than the outlet's retain. All such rows are kept"));
        }
    }

    /**
     * Fails if any row was bad. Call it when a file has no good row, because then the outlet's settings are more likely
     * to be wrong than the data.
     */
    void requireNoBadRow() throws BadDataException {
        if (firstError != null) {
            throw firstError.inEveryRow();
        }
    }

    long badCount() {
        return badCount;
    }

    long expiredCount() {
        return expiredCount;
    }

    List<DeliveryEvent> events() {
        return events;
    }

    private void write(String text) throws IOException {
        message.write(encoder.encode(badCount + expiredCount == 0 ? preamble + text : text));
    }

    private DeliveryEvent event(long line, @Nullable String code, String text) {
        return new DeliveryEvent(
                "row-skipped", true, text + " in message " + message.id() + ".", code, Map.of("line", line));
    }
}
