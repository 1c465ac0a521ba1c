package dev.cloakroom.sql.jdbc;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages a table's daily partitions, which are named {@code TABLE_YYYYMMDD}, and leaves its other partitions alone.
 * Creating and dropping them does not block writers. The handle must not be in a transaction.
 */
public final class DayPartitions {
    private static final Logger LOG = LoggerFactory.getLogger(DayPartitions.class);
    private static final DateTimeFormatter SUFFIX = DateTimeFormatter.BASIC_ISO_DATE;
    private static final String OVERLAP = "42P17";

    /**
     * The table comment that marks a partition as being dropped. It distinguishes an interrupted drop from a partition
     * that the table's owner detached in order to keep it.
     */
    private static final String DROP_MARKER = "Cloakroom is dropping this";

    private final Handle handle;
    private final String table;

    /** Takes the table's name in SQL syntax, with its schema and quotes where needed. */
    public DayPartitions(Handle handle, String table) {
        this.handle = handle;
        this.table = table;
    }

    private record Partition(
            String name, LocalDate day, @Nullable String bounds, boolean isDetaching) {
        boolean isAttached() {
            return bounds != null;
        }

        /**
         * Whether the range ends with the day in the name. A user's partition, such as a monthly one, can have a name
         * of the same form.
         */
        boolean endsWithItsDay() {
            return bounds == null || bounds.matches(".* TO \\('" + day.plusDays(1) + "( 00:00:00(\\+00)?)?'\\)");
        }
    }

    /** Returns the days that have an attached partition. */
    public Set<LocalDate> days() {
        return list().stream()
                .filter(found -> found.isAttached() && !found.isDetaching())
                .map(Partition::day)
                .collect(Collectors.toSet());
    }

    /** Creates the day's partition unless it exists. A day starts at midnight, in UTC if the key has a time zone. */
    public void create(LocalDate day) throws SQLException {
        String name = handle.select(
                        "SELECT format('%s.%I', relnamespace::regnamespace, CAST(relname AS varchar(54)) || ?) FROM pg_class WHERE oid = CAST(? AS regclass)",
                        "_" + SUFFIX.format(day), table)
                .mapTo(String.class)
                .one();
        try {
            handle.useTransaction(unused -> {
                execute("LOCK TABLE ONLY " + table + " IN SHARE UPDATE EXCLUSIVE MODE");
                if (!days().contains(day)) {
                    // Create and then attach, because CREATE TABLE with PARTITION OF would lock the whole table.
                    execute(
                            "CREATE TABLE " + name + " (LIKE " + table
                                    + " INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED INCLUDING STORAGE INCLUDING COMPRESSION)");
                    execute("ALTER TABLE " + table + " ATTACH PARTITION " + name + " FOR VALUES FROM ('" + day
                            + " 00:00Z') TO ('" + day.plusDays(1) + " 00:00Z')");
                }
            });
        } catch (SQLException e) {
            if (!OVERLAP.equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    /**
     * Drops the partitions before a day. Waits for running transactions that use the table, but does not block new
     * ones. Calling it again completes an interrupted drop.
     */
    public void dropBefore(LocalDate day) throws SQLException {
        for (Partition partition : list()) {
            if (partition.day().isBefore(day) && partition.endsWithItsDay()) {
                drop(partition);
                LOG.info("Dropped partition {}, because all of its rows have expired", partition.name());
            }
        }
    }

    private void drop(Partition partition) throws SQLException {
        execute("COMMENT ON TABLE " + partition.name() + " IS '" + DROP_MARKER + "'");
        if (partition.isAttached() && !hasDefault()) {
            execute("ALTER TABLE " + table + " DETACH PARTITION " + partition.name()
                    + (partition.isDetaching() ? " FINALIZE" : " CONCURRENTLY"));
        }
        handle.useTransaction(unused -> {
            // With a default partition, this one is still attached, so writers wait while the drop waits for its lock.
            execute("SET LOCAL lock_timeout = '200ms'");
            execute("DROP TABLE " + partition.name());
        });
    }

    private boolean hasDefault() {
        return handle.select(
                        "SELECT partdefid <> 0 FROM pg_partitioned_table WHERE partrelid = CAST(? AS regclass)", table)
                .mapTo(Boolean.class)
                .one();
    }

    /** Lists a partly detached partition first, because no other can be detached until that one is finished. */
    private List<Partition> list() {
        handle.execute("SET TIME ZONE 'UTC'");
        return handle.createQuery("""
                SELECT CAST(CAST(p.oid AS regclass) AS text) AS name, right(p.relname, 8) AS day,
                       pg_get_expr(p.relpartbound, p.oid) AS bounds, i.inhdetachpending IS TRUE AS detaching
                FROM pg_class t JOIN pg_class p USING (relnamespace)
                     LEFT JOIN pg_inherits i ON i.inhrelid = p.oid AND i.inhparent = t.oid
                WHERE t.oid = CAST(:table AS regclass) AND p.relkind = 'r'
                  AND p.relname ~ '_[0-9]{4}(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])$' AND left(p.relname, -9) = CAST(t.relname AS varchar(54))
                  AND (i.inhrelid IS NOT NULL OR obj_description(p.oid, 'pg_class') = :marker)
                ORDER BY detaching DESC, day""")
                .bind("table", table)
                .bind("marker", DROP_MARKER)
                .map((row, context) -> new Partition(
                        row.getString("name"),
                        LocalDate.parse(row.getString("day"), SUFFIX),
                        row.getString("bounds"),
                        row.getBoolean("detaching")))
                .list();
    }

    /** Uses plain JDBC, because Jdbi would parse table names for parameters. */
    private void execute(String sql) throws SQLException {
        try (Statement statement = handle.getConnection().createStatement()) {
            statement.execute(sql);
        }
    }
}
