package dev.cloakroom.routes.outlet.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Sends rows by {@code COPY}, a batch at a time, so that no statement takes longer as a file grows. The database works on
 * a batch while the rest of it is being read. One that it refuses is undone and halved until the rows at fault are found.
 */
final class Copier {
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCH_ROWS = 10_000;
    private static final int BLOCK = 32 * 1024;

    /** A wrong value, a broken constraint, a trigger's exception, or a key that is too long for its index. */
    private static final Pattern ROWS_FAULT = Pattern.compile("(22|23|44|P0).*|54000");

    private final Connection connection;
    private final CopyManager copies;
    private final String statement;
    private final List<Column> columns;
    private final BadRows badRows;
    private final List<Line> batch = new ArrayList<>();
    private final ByteArrayOutputStream block = new ByteArrayOutputStream();
    private @Nullable CopyIn copy;
    private int batchBytes;
    private long loaded;

    @SuppressWarnings("ArrayRecordComponent") // It never leaves this class, and is not compared.
    private record Line(long number, byte[] bytes) {}

    Copier(Connection connection, Table table, List<Column> columns, BadRows badRows) throws SQLException {
        this.connection = connection;
        this.copies = connection.unwrap(PGConnection.class).getCopyAPI();
        this.statement = "COPY " + table.name()
                + columns.stream().map(Column::sql).collect(Collectors.joining(", ", " (", ") FROM STDIN"));
        this.columns = columns;
        this.badRows = badRows;
        // A deferred constraint would fail the whole at prepare, and name no row.
        execute("SET CONSTRAINTS ALL IMMEDIATE");
    }

    void add(long number, List<@Nullable String> values) throws SQLException, BadData {
        StringJoiner text = new StringJoiner("\t", "", "\n");
        values.forEach(value -> text.add(
                value == null
                        ? "\\N"
                        : value.replace("\\", "\\\\")
                                .replace("\t", "\\t")
                                .replace("\n", "\\n")
                                .replace("\r", "\\r")));
        Line line = new Line(number, text.toString().getBytes(UTF_8));
        send(line);
        batch.add(line);
        batchBytes += line.bytes().length;
        if (batchBytes >= BATCH_BYTES || batch.size() == BATCH_ROWS) {
            flush();
        }
    }

    /** Returns how many rows the table has taken so far. */
    long flush() throws SQLException, BadData {
        List<Line> sent = List.copyOf(batch);
        batch.clear();
        batchBytes = 0;
        if (!sent.isEmpty()) {
            finish(sent);
        }
        return loaded;
    }

    private void send(Line line) throws SQLException {
        if (copy == null) {
            execute("SAVEPOINT batch");
            copy = copies.copyIn(statement);
        }
        block.writeBytes(line.bytes());
        if (block.size() >= BLOCK) {
            pass(copy);
        }
    }

    private void pass(CopyIn to) throws SQLException {
        to.writeToCopy(block.toByteArray(), 0, block.size());
        to.flushCopy();
        block.reset();
    }

    private void finish(List<Line> sent) throws SQLException, BadData {
        CopyIn ending = requireNonNull(copy);
        copy = null;
        pass(ending);
        try {
            loaded += ending.endCopy();
            execute("RELEASE batch");
        } catch (PSQLException e) {
            if (!ROWS_FAULT.matcher(String.valueOf(e.getSQLState())).matches()) {
                throw e;
            }
            execute("ROLLBACK TO batch; RELEASE batch");
            if (sent.size() == 1) {
                badRows.skip(
                        refusal(sent.get(0), requireNonNull(e.getServerErrorMessage())),
                        new String(sent.get(0).bytes(), UTF_8).stripTrailing());
                return;
            }
            for (List<Line> half :
                    List.of(sent.subList(0, sent.size() / 2), sent.subList(sent.size() / 2, sent.size()))) {
                for (Line line : half) {
                    send(line);
                }
                finish(half);
            }
        }
    }

    /** Of a value that it cannot read, PostgreSQL names the column only in a sentence. */
    private BadData refusal(Line line, ServerErrorMessage error) {
        String where = String.valueOf(error.getWhere());
        String column = columns.stream()
                .map(Column::name)
                .filter(name -> where.contains(" " + name + ": "))
                .min(Comparator.comparing(name -> where.indexOf(" " + name + ": ")))
                .orElse(error.getColumn());
        return BadData.inRow(line.number(), column, StringUtils.abbreviate(error.getMessage(), 300) + ".");
    }

    private void execute(String sql) throws SQLException {
        try (Statement plain = connection.createStatement()) {
            plain.execute(sql);
        }
    }
}
