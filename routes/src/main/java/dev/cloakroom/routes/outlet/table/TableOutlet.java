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
    private static final Duration UPKEEP = Duration.ofMinutes(10);

    private final TableSettings settings;
    private final SideDatabase database;
    private final Space space;
    private final Services services;
    private final Clock clock;
    private volatile Instant tendAt = Instant.MIN;

    /** Sets disk and connections aside for a load of a payload of this size, or fails for want of them. */
    public interface Space {
        Closeable reserve(long size) throws IOException;
    }

    public TableOutlet(TableSettings settings, SideDatabase database, Space space, Services services) {
        this.settings = settings;
        this.database = database;
        this.space = space;
        this.services = services;
        this.clock = services.clock();
    }

    @Override
    public Sent send(Attempt attempt, Payload payload) throws Refusal {
        InputStream bytes = payload.open();
        try (Closeable unused = space.reserve(attempt.message().size());
                SideDatabase.Session upkeep = database.connect();
                Handle handle = Sql.on(upkeep.connection()).open();
                SkippedRowsMessage held = new SkippedRowsMessage(attempt, services)) {
            Table table = table(handle);
            SkippedRows skipped = new SkippedRows(attempt, settings, held);
            return load(
                    new Load(
                            settings,
                            table,
                            days(table),
                            handle,
                            skipped,
                            attempt.message().name()),
                    bytes,
                    skipped,
                    held);
        } catch (BadData fault) {
            throw refusal(fault, bytes);
        } catch (ProblemException e) {
            throw Refusal.forNow(
                    "io-error", "The skipped rows cannot be kept, so nothing was loaded. " + e.getMessage());
        } catch (SQLException | JdbiException | IOException e) {
            throw refusal(e);
        }
    }

    /** Makes the table, and drops its old partitions. */
    @Override
    public void tend() throws SQLException, Refusal {
        if (clock.instant().isBefore(tendAt) || (settings.retain() == null && settings.createWith() == null)) {
            return;
        }
        try (SideDatabase.Session upkeep = database.connect();
                Handle handle = Sql.on(upkeep.connection()).open()) {
            Days days = days(table(handle));
            if (days != null) {
                days.dropOld(handle);
            }
        }
        tendAt = clock.instant().plus(UPKEEP);
    }

    private Sent load(Load load, InputStream bytes, SkippedRows skipped, SkippedRowsMessage held)
            throws SQLException, IOException, BadData, Refusal {
        SideBranch branch = database.begin();
        Closeable discard = () -> {
            held.discard();
            branch.withdraw();
        };
        try {
            Map<String, Long> counts = load.run(bytes, branch.connection());
            List<Entry> events = new ArrayList<>(skipped.events());
            events.addAll(held.finish());
            // A failure to close must come while the load can still be undone.
            held.close();
            branch.seal();
            tendAt = Instant.MIN;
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
                                + ". Create it, or have the outlet's createWith do so."));
    }

    private @Nullable Days days(Table table) throws Refusal {
        return settings.retain() == null
                ? null
                : new Days(table, settings.retain(), settings.dialect().zone(), clock);
    }

    private Refusal refusal(BadData fault, InputStream rest) {
        try {
            // Damage in the store looks the same, until the checksum at the end.
            rest.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            return Refusal.unreadable(e);
        }
        return Refusal.forGood(
                "bad-data",
                fault.getMessage() + " Nothing was loaded."
                        + (fault.isSkippable()
                                ? " To skip such rows, raise the outlet's maxBadRows, which is " + settings.maxBadRows()
                                        + "."
                                : ""));
    }

    private Refusal refusal(Exception failure) {
        SQLException cause = ObjectHelper.getException(SQLException.class, failure);
        return cause != null && String.valueOf(cause.getSQLState()).matches("(08|28|3D|57P).*")
                ? Refusal.forNow(
                        "unreachable",
                        "The database of table " + settings.table() + " cannot be reached: "
                                + DatabaseErrors.describe(failure)
                                + ". Check that it is up, and the outlet's database.")
                : Refusal.forNow(
                        "io-error",
                        "Table " + settings.table() + " cannot be loaded: " + DatabaseErrors.describe(failure) + ".");
    }
}
