package dev.cloakroom.sql.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.jdbc.DayPartitions;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.postgresql.PGConnection;

/** Reads the ZIP file that a {@link CatalogSnapshot} has written, and loads it into a new schema. */
public final class CatalogDump implements Closeable {
    private static final Pattern COLUMNS = Pattern.compile("[a-z0-9_\", ]+");

    private final ZipFile zip;
    private final DumpContents contents;

    public CatalogDump(Path file) throws IOException {
        zip = new ZipFile(file.toFile());
        try (InputStream json = open(DumpContents.ENTRY)) {
            contents = Json.read(new String(json.readAllBytes(), UTF_8), DumpContents.class);
        } catch (IOException | RuntimeException e) {
            zip.close();
            throw e;
        }
    }

    public DumpContents contents() {
        return contents;
    }

    /**
     * Loads all rows in one transaction, which also gives the catalog its new id and marks it as incomplete. The schema must be
     * empty, and have the dump's version.
     */
    public void load(DataSource database, String catalogId) throws IOException, SQLException {
        try (Handle handle = JdbiFactory.create(database).open()) {
            createPartitions(handle);
            handle.begin();
            try {
                handle.execute("SET LOCAL statement_timeout = 0");
                for (String table : tablesInOrderOfCreation(handle)) {
                    load(handle, table);
                }
                contents.sequences()
                        .forEach((name, value) -> handle.select(
                                        "SELECT setval(CAST('cloakroom.' || quote_ident(?) AS regclass), ?)",
                                        name,
                                        value)
                                .mapTo(Long.class)
                                .one());
                handle.execute(
                        "UPDATE cloakroom.catalog SET id = ?, restore_state = 'copying', broker_identity = gen_random_uuid()",
                        catalogId);
                handle.execute("ANALYZE cloakroom.message, cloakroom.delivery, cloakroom.payload");
                handle.commit();
            } finally {
                if (handle.isInTransaction()) {
                    handle.rollback();
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private void createPartitions(Handle handle) throws IOException, SQLException {
        try (InputStream days = open(DumpContents.entryOf("journal_day"))) {
            for (String day : new String(days.readAllBytes(), UTF_8).lines().toList()) {
                new DayPartitions(handle, "cloakroom.event").create(LocalDate.parse(day));
            }
        }
    }

    /** A foreign key always refers to a table that was created earlier. */
    private List<String> tablesInOrderOfCreation(Handle handle) {
        return handle.select(
                        "SELECT quote_ident(relname) FROM pg_class WHERE relnamespace = CAST('cloakroom' AS regnamespace) ORDER BY oid")
                .mapTo(String.class)
                .filter(contents.tables()::containsKey)
                .list();
    }

    private void load(Handle handle, String table) throws IOException, SQLException {
        String columns = requireNonNull(contents.tables().get(table));
        if (!COLUMNS.matcher(columns).matches()) {
            throw new IOException("The backup has invalid column names for the table " + table);
        }
        // A migration may have inserted a first row.
        handle.execute("DELETE FROM cloakroom." + table);
        try (InputStream rows = open(DumpContents.entryOf(table))) {
            handle.getConnection()
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("COPY cloakroom." + table + " (" + columns + ") FROM STDIN", rows);
        }
    }

    private InputStream open(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new IOException(zip.getName() + " has no " + name);
        }
        return zip.getInputStream(entry);
    }
}
