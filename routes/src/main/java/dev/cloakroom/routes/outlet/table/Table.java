package dev.cloakroom.routes.outlet.table;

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
 * @param name as a statement needs it
 * @param byPlainName its columns by their names without case and spacing
 * @param rangeKey the one column by whose ranges it is partitioned, if it is
 * @param hasRowSecurity whether row-level security applies to the outlet's user
 */
record Table(
        String name,
        List<Column> columns,
        Map<String, List<Column>> byPlainName,
        @Nullable String rangeKey,
        boolean hasRowSecurity) {
    /** Makes it first, if it is missing and the settings say how. The handle must be outside any transaction. */
    static Optional<Table> find(Handle handle, TableSettings settings) throws SQLException {
        if (settings.createWith() != null && nameOf(handle, settings).isEmpty()) {
            handle.useTransaction(unused -> {
                handle.execute(
                        "SELECT pg_advisory_xact_lock(hashtext('cloakroom.table'), hashtext(?))", settings.table());
                // Waiting for an advisory lock refreshes no cache of names, and a new lock on a table does.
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

    /** The columns that a header's word can mean. Case and spacing count only where they tell two apart. */
    List<Column> called(String word) {
        List<Column> similar = byPlainName.getOrDefault(plain(word), List.of());
        if (similar.size() < 2) {
            return similar;
        }
        List<Column> exact =
                similar.stream().filter(column -> column.name().equals(word)).toList();
        return exact.isEmpty() ? similar : exact;
    }

    String columnNames() {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    /** It also drops quotes, because a byte-order mark in the middle of a file makes them part of its field. */
    private static String plain(String word) {
        String lower = Normalizer.normalize(word, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        StringBuilder plain = new StringBuilder(lower.length());
        for (int at = 0; at < lower.length(); at++) {
            char next = lower.charAt(at);
            if (!Character.isWhitespace(next)
                    && "_-\"".indexOf(next) < 0
                    && Character.getType(next) != Character.FORMAT) {
                plain.append(next);
            }
        }
        return plain.toString();
    }

    private static Table read(Handle handle, String name) {
        List<Column> columns = columns(handle, name);
        return new Table(
                name,
                columns,
                columns.stream().collect(Collectors.groupingBy(column -> plain(column.name()))),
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
