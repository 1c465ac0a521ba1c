package dev.cloakroom.connectors.table;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/**
 * Loads rows in batches, so that the duration of a statement does not grow with the file. If the table rejects any row,
 * the batch is rolled back and split in half repeatedly until the bad rows are found. Rows that are already known to be
 * skipped also pass through the batch, which keeps all skipped rows in file order.
 */
final class BatchLoader {
    private static final int BATCH_ROWS = 10_000;
    private static final int BATCH_BYTES = 2 << 20;

    /** The heap overhead of a string, in addition to its characters. */
    private static final int STRING_OVERHEAD_BYTES = 48;

    private final Connection connection;
    private final RowWriter writer;
    private final List<Column> columns;
    private final boolean triggersDropRows;
    private final SkippedRows skipped;
    private final List<Item> batch = new ArrayList<>();
    private long batchBytes;
    private long loaded;
    private long dropped;

    private sealed interface Item {}

    private record ValidRow(long line, String text, List<@Nullable String> values) implements Item {}

    private record BadRow(long line, String text, BadDataException fault) implements Item {}

    private record ExpiredRow(long line, String text) implements Item {}

    BatchLoader(
            Connection connection,
            TableMetadata table,
            List<Column> columns,
            boolean triggersDropRows,
            SkippedRows skipped)
            throws SQLException {
        this.connection = connection;
        this.writer = table.hasRowSecurity()
                ? new InsertRowWriter(connection, table, columns)
                : new CopyRowWriter(connection, table, columns);
        this.columns = columns;
        this.triggersDropRows = triggersDropRows;
        this.skipped = skipped;
        // A deferred constraint would fail the whole load at prepare, without naming a row.
        execute("SET CONSTRAINTS ALL IMMEDIATE");
        // Without a timeout, the server would continue a statement and keep its locks after the driver has stopped
        // waiting.
        execute("SELECT set_config('statement_timeout', '"
                + Math.min(2L * connection.getNetworkTimeout(), Integer.MAX_VALUE)
                + "', true) WHERE current_setting('statement_timeout') = '0'");
    }

    void add(Row row, List<@Nullable String> values) throws SQLException, IOException, BadDataException {
        add(new ValidRow(row.line(), row.text(), values), row);
    }

    void addBad(Row row, BadDataException fault) throws SQLException, IOException, BadDataException {
        add(new BadRow(row.line(), row.text(), fault), row);
    }

    void addExpired(Row row) throws SQLException, IOException, BadDataException {
        add(new ExpiredRow(row.line(), row.text()), row);
    }

    void flush() throws SQLException, IOException, BadDataException {
        if (!batch.isEmpty()) {
            finish(batch);
            batch.clear();
            batchBytes = 0;
        }
    }

    long loaded() {
        return loaded;
    }

    /** How many rows triggers have kept out of the table, where the outlet allows that. */
    long dropped() {
        return dropped;
    }

    private void add(Item item, Row row) throws SQLException, IOException, BadDataException {
        send(item, batch.isEmpty());
        batch.add(item);
        batchBytes += 2L * row.text().length() + (long) STRING_OVERHEAD_BYTES * columns.size();
        if (batchBytes >= BATCH_BYTES || batch.size() == BATCH_ROWS) {
            flush();
        }
    }

    private void send(Item item, boolean isFirst) throws SQLException {
        if (isFirst) {
            execute("SAVEPOINT batch");
        }
        if (item instanceof ValidRow row) {
            writer.write(row.values());
        }
    }

    private void finish(List<Item> sent) throws SQLException, IOException, BadDataException {
        long rows = sent.stream().filter(ValidRow.class::isInstance).count();
        ServerErrorMessage error = null;
        long stored = 0;
        try {
            stored = rows == 0 ? 0 : writer.finish();
        } catch (SQLException e) {
            error = DatabaseErrorDescriber.causedByRow(e).orElseThrow(() -> e);
        }
        if (error == null && (stored == rows || triggersDropRows)) {
            execute("RELEASE batch");
            loaded += stored;
            dropped += rows - stored;
            recordSkippedRows(sent);
            return;
        }
        execute("ROLLBACK TO batch; RELEASE batch");
        if (sent.size() == 1 && sent.get(0) instanceof ValidRow row) {
            skipped.addBad(
                    row.line(),
                    row.text(),
                    error == null ? droppedByTrigger(row) : DatabaseErrorDescriber.badRow(row.line(), error, columns));
            return;
        }
        for (List<Item> half : List.of(sent.subList(0, sent.size() / 2), sent.subList(sent.size() / 2, sent.size()))) {
            for (int index = 0; index < half.size(); index++) {
                send(half.get(index), index == 0);
            }
            finish(half);
        }
    }

    private void recordSkippedRows(List<Item> items) throws IOException, BadDataException {
        for (Item item : items) {
            if (item instanceof BadRow row) {
                skipped.addBad(row.line(), row.text(), row.fault());
            } else if (item instanceof ExpiredRow row) {
                skipped.addExpired(row.line(), row.text());
            }
        }
    }

    private static BadDataException droppedByTrigger(ValidRow row) {
        return BadDataException.inRow(
                row.line(),
                null,
                "a trigger kept the row out of the table. If that is intended,"
                        + " set the outlet's triggersDropRows to true.");
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
