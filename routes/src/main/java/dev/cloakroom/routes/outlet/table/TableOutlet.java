package dev.cloakroom.routes.outlet.table;

import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Sql;
import dev.cloakroom.xa.SideBranch;
import dev.cloakroom.xa.SideDatabase;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.camel.util.ObjectHelper;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/** Delivers into a table, exactly once: its rows appear with the commit that marks them delivered. */
public final class TableOutlet implements Outlet {
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofMinutes(10);

    private final TableSettings settings;
    private final SideDatabase database;
    private final Space reserver;
    private final Services services;
    private final Clock clock;
    private volatile Instant nextMaintenance = Instant.MIN;

    /**
     * Reserves the disk space and connections that are needed to load a payload of this size. Fails if they are not
     * available.
     */
    public interface Space {
        Closeable reserve(long size) throws IOException;
    }

    public TableOutlet(TableSettings settings, SideDatabase database, Space reserver, Services services) {
        this.settings = settings;
        this.database = database;
        this.reserver = reserver;
        this.services = services;
        this.clock = services.clock();
    }

    @Override
    public Sent send(Attempt attempt, Payload payload) throws Refusal {
        InputStream bytes = payload.open();
        try (Closeable unused = reserver.reserve(attempt.message().size());
                SideDatabase.Session maintenanceSession = database.connect();
                Handle handle = Sql.on(maintenanceSession.connection()).open();
                SkippedRowsMessage skippedMessage = new SkippedRowsMessage(attempt, services)) {
            Table table = table(handle);
            SkippedRows skipped = new SkippedRows(attempt, settings, skippedMessage);
            return load(
                    new Load(
                            settings,
                            table,
                            retention(table),
                            handle,
                            skipped,
                            attempt.message().name()),
                    bytes,
                    skipped,
                    skippedMessage);
        } catch (BadData error) {
            throw deliveryFailure(error, bytes);
        } catch (ProblemException e) {
            throw Refusal.forNow(
                    "io-error", "The skipped rows cannot be kept, so nothing was loaded. " + e.getMessage());
        } catch (SQLException | JdbiException | IOException e) {
            throw deliveryFailure(e);
        }
    }

    /** Creates the table if it is missing, and drops its expired partitions. */
    @Override
    public void tend() throws SQLException, Refusal {
        if (clock.instant().isBefore(nextMaintenance) || (settings.retain() == null && settings.createWith() == null)) {
            return;
        }
        try (SideDatabase.Session maintenanceSession = database.connect();
                Handle handle = Sql.on(maintenanceSession.connection()).open()) {
            Days retention = retention(table(handle));
            if (retention != null) {
                retention.dropOld(handle);
            }
        }
        nextMaintenance = clock.instant().plus(MAINTENANCE_INTERVAL);
    }

    private Sent load(Load load, InputStream bytes, SkippedRows skipped, SkippedRowsMessage skippedMessage)
            throws SQLException, IOException, BadData, Refusal {
        SideBranch branch = database.begin();
        Closeable discard = () -> {
            skippedMessage.discard();
            branch.withdraw();
        };
        try {
            Map<String, Long> counts = load.run(bytes, branch.connection());
            List<Entry> events = new ArrayList<>(skipped.events());
            events.addAll(skippedMessage.finish());
            // Close now, so that a failure happens while the load can still be undone.
            skippedMessage.close();
            branch.seal();
            nextMaintenance = Instant.MIN;
            return new Written(discard, false, counts, events);
        } catch (SQLException | IOException | BadData | Refusal | RuntimeException e) {
            discard.close();
            throw e;
        }
    }

    private Table table(Handle handle) throws SQLException, Refusal {
        return Table.find(handle, settings)
                .orElseThrow(() -> Refusal.forNow(
                        "table-missing",
                        "There is no table " + settings.table()
                                + ". Create it, or set the outlet's createWith to a script that does."));
    }

    private @Nullable Days retention(Table table) throws Refusal {
        return settings.retain() == null
                ? null
                : new Days(table, settings.retain(), settings.dialect().zone(), clock);
    }

    private Refusal deliveryFailure(BadData error, InputStream rest) {
        try {
            // A payload that was corrupted in the store looks like bad data until the checksum is verified at its end.
            rest.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            return Refusal.unreadable(e);
        }
        return Refusal.forGood(
                "bad-data",
                error.getMessage() + " Nothing was loaded."
                        + (error.isSkippable()
                                ? " To skip such rows, raise the outlet's maxBadRows, which is " + settings.maxBadRows()
                                        + "."
                                : ""));
    }

    private Refusal deliveryFailure(Exception failure) {
        SQLException cause = ObjectHelper.getException(SQLException.class, failure);
        return cause != null && String.valueOf(cause.getSQLState()).matches("(08|28|3D|57P).*")
                ? Refusal.forNow(
                        "unreachable",
                        "The database of table " + settings.table() + " cannot be reached: "
                                + DatabaseErrors.describe(failure)
                                + ". Check that it is running and that the outlet's database is correct.")
                : Refusal.forNow(
                        "io-error",
                        "Table " + settings.table() + " cannot be loaded: " + DatabaseErrors.describe(failure) + ".");
    }
}
