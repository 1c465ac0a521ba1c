package dev.cloakroom.connectors.table;

import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * A table as the database describes it.
 *
 * @param name the name, quoted as needed for use in a statement
 * @param byNormalizedName the columns by their normalized names, which ignore case and spacing
 * @param rangeKey the partition key, or null unless the table is range-partitioned by a single column
 * @param hasRowSecurity whether row-level security applies to the outlet's user
 */
record TableMetadata(
        String name,
        List<Column> columns,
        Map<String, List<Column>> byNormalizedName,
        @Nullable String rangeKey,
        boolean hasRowSecurity) {
    /**
     * Reads the table's metadata. If the table is missing and {@code createWith} is set, creates it first. The handle
     * must be outside any transaction.
     */
    static Optional<TableMetadata> find(Handle handle, TableSettings settings) throws SQLException {
        if (settings.createWith() != null && nameOf(handle, settings).isEmpty()) {
            handle.useTransaction(unused -> {
                handle.execute(
                        "SELECT pg_advisory_xact_lock(hashtext('cloakroom.table'), hashtext(?))", settings.table());
                // Waiting for an advisory lock does not refresh the session's cache of table names, but locking a table
                // does.
                handle.execute("SELECT FROM pg_class LIMIT 0");
                if (nameOf(handle, settings).isEmpty()) {
                    try (Statement script = handle.getConnection().createStatement()) {
                        script.execute(settings.createWith());
                    }
                }
            });
        }
        return nameOf(handle, settings).map(name -> read(handle, name));
    }

    /**
     * Returns the columns that a header field can mean. Case and spacing matter only if they distinguish two columns.
     */
    List<Column> columnsMatching(String headerField) {
        List<Column> similar = byNormalizedName.getOrDefault(normalize(headerField), List.of());
        if (similar.size() < 2) {
            return similar;
        }
        List<Column> exact = similar.stream()
                .filter(column -> column.name().equals(headerField))
                .toList();
        return exact.isEmpty() ? similar : exact;
    }

    String columnNames() {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    /**
     * Normalizes a name. Quotes are removed too, because a byte-order mark in the middle of a file makes them part of
     * the field.
     */
    private static String normalize(String headerField) {
        String lower = Normalizer.normalize(headerField, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        StringBuilder result = new StringBuilder(lower.length());
        for (int index = 0; index < lower.length(); index++) {
            char next = lower.charAt(index);
            if (!Character.isWhitespace(next)
                    && "_-\"".indexOf(next) < 0
                    && Character.getType(next) != Character.FORMAT) {
                result.append(next);
            }
        }
        return result.toString();
    }

    private static TableMetadata read(Handle handle, String name) {
        List<Column> columns = columns(handle, name);
        return new TableMetadata(
                name,
                columns,
                columns.stream().collect(Collectors.groupingBy(column -> normalize(column.name()))),
                rangeKey(handle, name),
                handle.select("SELECT row_security_active(CAST(? AS text))", name)
                        .mapTo(Boolean.class)
                        .one());
    }

    private static Optional<String> nameOf(Handle handle, TableSettings settings) {
        return handle.select("SELECT CAST(to_regclass(?) AS text)", settings.table())
                .mapTo(String.class)
                .findOne();
    }

    private static List<Column> columns(Handle handle, String table) {
        record Attribute(String name, String sql, ColumnType.Reference type) {}
        Map<ColumnType.Reference, ColumnType> types = new HashMap<>();
        return handle
                .select("""
                SELECT attname, quote_ident(attname), atttypid, atttypmod FROM pg_attribute
                WHERE attrelid = CAST(? AS regclass) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                ORDER BY attnum""", table)
                .map((row, context) -> new Attribute(
                        row.getString(1), row.getString(2), new ColumnType.Reference(row.getLong(3), row.getInt(4))))
                .list()
                .stream()
                .map(found -> new Column(found.name(), found.sql(), ColumnType.of(found.type(), handle, types)))
                .toList();
    }

    private static @Nullable String rangeKey(Handle handle, String table) {
        return handle.select("""
                SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
                WHERE partrelid = CAST(? AS regclass) AND partstrat = 'r' AND partnatts = 1""", table).mapTo(String.class).findOne().orElse(null);
    }
}
