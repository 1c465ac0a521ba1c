package dev.cloakroom.connectors.table;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends rows with {@code INSERT}, for a table with row-level security, where PostgreSQL does not allow {@code COPY}. A
 * temporary table would be faster, but a transaction that has used one cannot be prepared.
 */
final class InsertRowWriter implements RowWriter {
    /** This statement is closed with the load's connection. */
    private final PreparedStatement insert;

    InsertRowWriter(Connection connection, TableMetadata table, List<Column> columns) throws SQLException {
        insert = connection.prepareStatement("INSERT INTO " + table.name()
                + columns.stream().map(Column::sql).collect(Collectors.joining(", ", " (", ")"))
                + " OVERRIDING SYSTEM VALUE VALUES (" + String.join(", ", Collections.nCopies(columns.size(), "?"))
                + ")");
    }

    @Override
    public void write(List<@Nullable String> values) throws SQLException {
        for (int column = 0; column < values.size(); column++) {
            // A parameter without a type is read as its column's type, as in COPY.
            insert.setObject(column + 1, values.get(column), Types.OTHER);
        }
        insert.addBatch();
    }

    @Override
    public long finish() throws SQLException {
        return IntStream.of(insert.executeBatch())
                .filter(count -> count > 0 || count == Statement.SUCCESS_NO_INFO)
                .count();
    }
}
