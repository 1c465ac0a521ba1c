package dev.cloakroom.routes.outlet.table;

import java.sql.SQLException;
import java.sql.Statement;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * A table as the database describes it.
 *
 * @param name as a statement needs it
 * @param rangeKey the one column by whose ranges it is partitioned, if it is
 */
record Table(String name, List<Column> columns, @Nullable String rangeKey) {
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
        return nameOf(handle, settings).map(name -> new Table(name, columns(handle, name), rangeKey(handle, name)));
    }

    /** The columns that a header's word can mean. Case and spacing count only where they tell two apart. */
    List<Column> called(String word) {
        List<Column> exact =
                columns.stream().filter(column -> column.name().equals(word)).toList();
        return exact.isEmpty()
                ? columns.stream()
                        .filter(column -> plain(column.name()).equals(plain(word)))
                        .toList()
                : exact;
    }

    String columnNames() {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    private static String plain(String word) {
        return Normalizer.normalize(word, Normalizer.Form.NFKC)
                .toLowerCase(Locale.ROOT)
                .replaceAll("[\\s_\\p{Cf}-]", "");
    }

    private static Optional<String> nameOf(Handle handle, TableSettings settings) {
        return handle.select("SELECT CAST(to_regclass(?) AS text)", settings.table())
                .mapTo(String.class)
                .findOne();
    }

    private static List<Column> columns(Handle handle, String table) {
        return handle.select("""
                SELECT a.attname, quote_ident(a.attname),
                       CASE WHEN base.typname IN ('date', 'timestamp', 'timestamptz') THEN upper(base.typname)
                            WHEN base.typname IN ('int2', 'int4', 'int8', 'numeric', 'float4', 'float8', 'money') THEN 'NUMBER'
                            WHEN base.typcategory = 'S' THEN 'TEXT' ELSE 'OTHER' END
                FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                     JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
                WHERE a.attrelid = CAST(? AS regclass) AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
                ORDER BY a.attnum""", table)
                .map((row, context) ->
                        new Column(row.getString(1), row.getString(2), Column.Kind.valueOf(row.getString(3))))
                .list();
    }

    private static @Nullable String rangeKey(Handle handle, String table) {
        return handle.select("""
                SELECT attname FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
                WHERE partrelid = CAST(? AS regclass) AND partstrat = 'r' AND partnatts = 1""", table).mapTo(String.class).findOne().orElse(null);
    }
}
