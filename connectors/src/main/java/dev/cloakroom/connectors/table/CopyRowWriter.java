package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;

/** Sends each batch with one {@code COPY}. The database works on a batch while the rest of it is being read. */
final class CopyRowWriter implements RowWriter {
    private static final int BLOCK_SIZE = 32 * 1024;

    private final CopyManager copyManager;
    private final String statement;
    private final StringBuilder block = new StringBuilder();
    private @Nullable CopyIn copy;

    CopyRowWriter(Connection connection, TableMetadata table, List<Column> columns) throws SQLException {
        this.copyManager = connection.unwrap(PGConnection.class).getCopyAPI();
        this.statement = "COPY " + table.name()
                + columns.stream().map(Column::sql).collect(Collectors.joining(", ", " (", ") FROM STDIN"));
    }

    @Override
    public void write(List<@Nullable String> values) throws SQLException {
        for (String value : values) {
            block.append(
                            value == null
                                    ? "\\N"
                                    : value.replace("\\", "\\\\")
                                            .replace("\t", "\\t")
                                            .replace("\n", "\\n")
                                            .replace("\r", "\\r"))
                    .append('\t');
        }
        block.setCharAt(block.length() - 1, '\n');
        if (block.length() >= BLOCK_SIZE) {
            sendBlock();
        }
    }

    @Override
    public long finish() throws SQLException {
        CopyIn finishing = sendBlock();
        copy = null;
        return finishing.endCopy();
    }

    private CopyIn sendBlock() throws SQLException {
        if (copy == null) {
            copy = copyManager.copyIn(statement);
        }
        byte[] bytes = block.toString().getBytes(UTF_8);
        block.setLength(0);
        copy.writeToCopy(bytes, 0, bytes.length);
        copy.flushCopy();
        return copy;
    }
}
