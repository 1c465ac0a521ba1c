package dev.cloakroom.sql.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.backup.BackupFolder;
import dev.cloakroom.protocol.backup.BackupPayload;
import dev.cloakroom.sql.jdbc.Columns;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.payload.EncryptionDao;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.result.ResultIterator;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One consistent view of the catalog, which is written as a ZIP file. Each table is in the text format of {@code COPY}. */
public final class CatalogSnapshot implements AutoCloseable {
    /** These tables describe running processes, are rebuilt by a restore, or are copied as payloads. */
    private static final List<String> OMITTED_TABLES = List.of(
            "flyway_schema_history",
            "backup",
            "chunk",
            "console_session",
            "inline_payload",
            "lost_node",
            "message_term",
            "node",
            "node_certificate",
            "quota_total",
            "rate_permit",
            "running_attempt",
            "source_read",
            "transaction_log");

    /** A payload that was handed over is released, but is needed again if its file may not have got its name. */
    private static final String PAYLOADS = """
            SELECT p.id, p.store, p.state = 'draft' AS draft, p.encryption_key, coalesce(m.size, u.size) AS size,
                   coalesce(m.crc32c, u.crc32c) AS crc32c,
                   ARRAY(SELECT ARRAY[position, stored_position] FROM cloakroom.encrypted_part WHERE payload = p.id ORDER BY position) AS parts
            FROM cloakroom.payload p LEFT JOIN cloakroom.message m USING (id) LEFT JOIN cloakroom.upload u USING (id)
            WHERE p.state = 'staged'
               OR (p.state = 'draft' AND u.size IS NOT NULL
                   AND u.transaction IN (SELECT id FROM cloakroom.client_transaction WHERE state = 'prepared'))
               OR p.id IN (SELECT message FROM cloakroom.delivery WHERE state = 'delivered' AND delivered_by = ANY (:unfinished))
            ORDER BY p.id""";

    private final Handle handle;

    /** Computes the size of a payload in its store. */
    public interface StoredSize {
        /** {@code last} is the start of the payload's last encrypted part. */
        long of(String store, String key, EncryptionDao.PartStart last, long size) throws IOException;
    }

    /** Takes the snapshot with its first query. The connections must have no timeout. */
    public CatalogSnapshot(DataSource database) {
        handle = JdbiFactory.create(database).open();
        try {
            handle.begin().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
            handle.execute("SET statement_timeout = 0");
            handle.execute("SET idle_in_transaction_session_timeout = 0");
            handle.execute("SET IntervalStyle = postgres");
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns the highest id of any payload or draft, or the lowest possible id if there is none. */
    public UUID lastPayload() {
        return handle.select("SELECT id FROM cloakroom.payload ORDER BY id DESC LIMIT 1")
                .mapTo(UUID.class)
                .findOne()
                .orElse(new UUID(0, 0));
    }

    /** Returns the transactions that were between their decision and their end. */
    public List<String> committingTransactions() {
        return handle.select("SELECT id FROM cloakroom.transaction_log")
                .mapTo(String.class)
                .list();
    }

    /**
     * Writes the ZIP file. After a failure it has no directory, so nobody can take it for a whole one.
     *
     * @param unfinished those of the {@link #committingTransactions} that are not known to have ended since
     */
    public void writeTo(OutputStream out, List<String> unfinished, StoredSize sizes) throws IOException, SQLException {
        DumpContents contents =
                new DumpContents(schemaVersion(), tables(), sequences(), stores(unfinished), unfinished);
        ZipOutputStream zip = new ZipOutputStream(out);
        zip.setLevel(Deflater.BEST_SPEED);
        OutputStream entry = new BufferedOutputStream(zip, 64 * 1024);
        zip.putNextEntry(new ZipEntry(DumpContents.ENTRY));
        zip.write(Json.write(contents).getBytes(UTF_8));
        zip.putNextEntry(new ZipEntry(BackupFolder.PAYLOAD_LIST));
        writePayloadList(entry, unfinished, sizes);
        entry.flush();
        CopyManager copy = handle.getConnection().unwrap(PGConnection.class).getCopyAPI();
        for (Map.Entry<String, String> table : contents.tables().entrySet()) {
            zip.putNextEntry(new ZipEntry(DumpContents.entryOf(table.getKey())));
            // A partition that is about to be dropped is no longer in journal_day.
            String condition = table.getKey().equals("event")
                    ? " WHERE day IN (SELECT day FROM cloakroom.journal_day) OR day = '1900-01-01'"
                    : "";
            copy.copyOut(
                    "COPY (SELECT " + table.getValue() + " FROM cloakroom." + table.getKey() + condition
                            + ") TO STDOUT",
                    entry);
            entry.flush();
        }
        zip.close();
    }

    @Override
    public void close() {
        try (handle) {
            handle.rollback();
        }
    }

    private void writePayloadList(OutputStream out, List<String> unfinished, StoredSize sizes) throws IOException {
        try (ResultIterator<BackupPayload> payloads = handle.createQuery(PAYLOADS)
                .bindArray("unfinished", String.class, unfinished)
                .setFetchSize(500)
                .map((row, context) -> payload(row, sizes))
                .iterator()) {
            while (payloads.hasNext()) {
                out.write((Json.write(payloads.next()) + "\n").getBytes(UTF_8));
            }
        }
    }

    private static BackupPayload payload(ResultSet row, StoredSize sizes) throws SQLException {
        List<BackupPayload.Part> parts = Stream.of(
                        (Object[]) row.getArray("parts").getArray())
                .map(Long[].class::cast)
                .map(pair -> new BackupPayload.Part(pair[0], pair[1]))
                .toList();
        BackupPayload.Part last = parts.isEmpty() ? new BackupPayload.Part(0, 0) : parts.get(parts.size() - 1);
        String key = row.getString("encryption_key");
        String store = row.getString("store");
        long size = row.getLong("size");
        try {
            long storedSize = key == null
                    ? size
                    : sizes.of(store, key, new EncryptionDao.PartStart(last.position(), last.storedPosition()), size);
            return new BackupPayload(
                    Columns.id(row, "id"),
                    store,
                    size,
                    row.getString("crc32c"),
                    storedSize,
                    row.getBoolean("draft"),
                    key,
                    parts);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String schemaVersion() {
        return handle.select(
                        "SELECT version FROM cloakroom.flyway_schema_history WHERE version IS NOT NULL ORDER BY installed_rank DESC LIMIT 1")
                .mapTo(String.class)
                .one();
    }

    private Map<String, String> tables() {
        return handle.createQuery("""
                        SELECT quote_ident(relname), string_agg(quote_ident(attname), ', ' ORDER BY attnum)
                        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND attnum > 0 AND NOT attisdropped
                        WHERE relnamespace = CAST('cloakroom' AS regnamespace) AND relkind IN ('r', 'p') AND NOT relispartition
                          AND relname !~ '^event_[0-9]{8}$' AND relname != ALL (:omitted)
                        GROUP BY relname""")
                .bindArray("omitted", String.class, OMITTED_TABLES)
                .map((row, context) -> Map.entry(row.getString(1), row.getString(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
    }

    /** A sequence ignores the snapshot, so its value is never behind the rows. */
    private Map<String, Long> sequences() {
        return handle.select(
                        "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = 'cloakroom' AND last_value IS NOT NULL")
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue);
    }

    private List<DumpContents.Store> stores(List<String> unfinished) {
        return handle.createQuery("""
                        SELECT name, identity, EXISTS (SELECT FROM cloakroom.payload WHERE store = name),
                               ARRAY(SELECT DISTINCT encryption_key FROM cloakroom.payload WHERE store = name AND encryption_key IS NOT NULL
                          AND (state != 'released' OR id IN (
                              SELECT message FROM cloakroom.delivery WHERE state = 'delivered' AND delivered_by = ANY (:unfinished))))
                FROM cloakroom.store ORDER BY name""")
                .bindArray("unfinished", String.class, unfinished)
                .map((row, context) ->
                        new DumpContents.Store(row.getString(1), row.getString(2), row.getBoolean(3), List.of((String[])
                                row.getArray(4).getArray())))
                .list();
    }
}
