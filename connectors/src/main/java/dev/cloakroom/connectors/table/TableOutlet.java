package dev.cloakroom.connectors.table;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.outlet.XaDatabase;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Delivers into a table, exactly once: its rows appear with the commit that marks them delivered. */
final class TableOutlet implements Outlet {
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofMinutes(10);

    private final TableSettings settings;
    private final XaDatabase database;
    private final Clock clock;
    private volatile Instant nextMaintenance = Instant.MIN;

    /** A connection outside the transaction. */
    private record Session(Connection connection) implements AutoCloseable {
        @Override
        public void close() {
            try {
                connection.close();
            } catch (SQLException e) {
                // The load is prepared by now, so a broken connection must not fail the attempt.
            }
        }
    }

    TableOutlet(TableSettings settings, XaDatabase database, Clock clock) {
        this.settings = settings;
        this.database = database;
        this.clock = clock;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException {
        InputStream bytes = payload.open();
        try (Closeable unused = database.reserve(attempt.message().size());
                Session maintenanceSession = new Session(database.connect());
                Handle handle =
                        JdbiFactory.create(maintenanceSession.connection()).open();
                SkippedRowsWriter skippedMessage = new SkippedRowsWriter(attempt, payload)) {
            TableMetadata table = table(handle);
            SkippedRows skipped = new SkippedRows(settings, skippedMessage);
            return load(
                    new TableLoader(
                            settings,
                            table,
                            retention(table),
                            handle,
                            skipped,
                            attempt.message().name()),
                    bytes,
                    skipped,
                    skippedMessage);
        } catch (BadDataException error) {
            throw deliveryFailure(error, bytes);
        } catch (ProblemException e) {
            throw DeliveryException.retryable(
                            "io-error", "The skipped rows cannot be kept, so nothing was loaded. " + e.getMessage())
                    .local();
        } catch (SQLException | JdbiException | IOException e) {
            throw deliveryFailure(e);
        }
    }

    @Override
    public String test() throws DeliveryException {
        try (Session session = new Session(database.connect());
                Handle handle = JdbiFactory.create(session.connection()).open()) {
            String name = table(handle).name();
            if (!handle.select("SELECT has_any_column_privilege(?, 'INSERT') AND NOT pg_is_in_recovery()", name)
                    .mapTo(Boolean.class)
                    .one()) {
                throw DeliveryException.retryable(
                        "io-error", "The outlet's user may not insert into table " + name + ".");
            }
            if (handle.select("SHOW max_prepared_transactions")
                    .mapTo(String.class)
                    .one()
                    .equals("0")) {
                throw DeliveryException.retryable(
                        "io-error", "The database of table " + name + " needs max_prepared_transactions above 0.");
            }
            return "The node has logged in, and may insert into table " + name + ".";
        } catch (SQLException | JdbiException e) {
            throw deliveryFailure(e);
        }
    }

    /** Creates the table if it is missing, and drops its expired partitions. */
    void maintain() throws SQLException, DeliveryException {
        if (clock.instant().isBefore(nextMaintenance)) {
            return;
        }
        try (Session maintenanceSession = new Session(database.connect());
                Handle handle =
                        JdbiFactory.create(maintenanceSession.connection()).open()) {
            PartitionRetention retention = retention(table(handle));
            if (retention != null) {
                retention.dropExpired(handle);
            }
        }
        nextMaintenance = clock.instant().plus(MAINTENANCE_INTERVAL);
    }

    private Result load(TableLoader load, InputStream bytes, SkippedRows skipped, SkippedRowsWriter skippedMessage)
            throws SQLException, IOException, BadDataException, DeliveryException {
        XaDatabase.Branch branch = database.begin();
        Closeable discard = () -> {
            skippedMessage.discard();
            branch.discard();
        };
        try {
            Map<String, Long> counts = load.run(bytes, branch.connection());
            skippedMessage.finish();
            // Close now, so that a failure happens while the load can still be undone.
            skippedMessage.close();
            branch.prepare();
            nextMaintenance = Instant.MIN;
            return new Written(discard, false, counts, skipped.events());
        } catch (SQLException | IOException | BadDataException | DeliveryException | RuntimeException e) {
            discard.close();
            throw e;
        }
    }

    private TableMetadata table(Handle handle) throws SQLException, DeliveryException {
        return TableMetadata.find(handle, settings)
                .orElseThrow(() -> DeliveryException.retryable(
                        "table-missing",
                        "There is no table " + settings.table()
                                + ". Create it, or set the outlet's createWith to a script that does."));
    }

    private @Nullable PartitionRetention retention(TableMetadata table) throws DeliveryException {
        return settings.retain() == null
                ? null
                : new PartitionRetention(
                        table, settings.retain(), settings.dialect().zone(), clock);
    }

    private DeliveryException deliveryFailure(BadDataException error, InputStream rest) {
        try {
            // A payload that was corrupted in the store looks like bad data until the checksum is verified at its end.
            rest.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            return DeliveryException.unreadable(e);
        }
        return DeliveryException.permanent(
                "bad-data",
                error.getMessage() + " Nothing was loaded."
                        + (error.isSkippable()
                                ? " To skip such rows, raise the outlet's maxBadRows, which is " + settings.maxBadRows()
                                        + "."
                                : ""));
    }

    private DeliveryException deliveryFailure(Exception failure) {
        return DatabaseErrorDescriber.isUnreachable(failure)
                ? DeliveryException.retryable(
                        "unreachable",
                        "The database of table " + settings.table() + " cannot be reached: "
                                + DatabaseErrorDescriber.describe(failure)
                                + ". Check that it is running and that the outlet's database is correct.")
                : DeliveryException.retryable(
                        "io-error",
                        "Table " + settings.table() + " cannot be loaded: " + DatabaseErrorDescriber.describe(failure)
                                + ".");
    }
}
