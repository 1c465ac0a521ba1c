package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.Refusal;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** One file on its way into a table. */
final class Load {
    private final TableSettings settings;
    private final Dialect dialect;
    private final Table table;
    private final @Nullable Days days;
    private final Handle upkeep;
    private final BadRows badRows;
    private final Set<LocalDate> partitioned = new HashSet<>();
    private long expired;

    /** Partitions are made through {@code upkeep}, outside the load's transaction, so that other loads can use them too. */
    Load(TableSettings settings, Table table, @Nullable Days days, Handle upkeep, BadRows badRows) {
        this.settings = settings;
        this.dialect = settings.dialect();
        this.table = table;
        this.days = days;
        this.upkeep = upkeep;
        this.badRows = badRows;
    }

    /** Returns how many rows were loaded, skipped, and too old. */
    Map<String, Long> run(Rows rows, Connection connection) throws IOException, SQLException, BadData, Refusal {
        List<Column> listed = listedColumns();
        Row first = next(rows, settings.header() ? Integer.MAX_VALUE : listed.size());
        long loaded = 0;
        if (first != null) {

            Layout layout = settings.header() ? Layout.of(first, table, listed, dialect) : Layout.of(listed);
            if (!settings.header() && layout.isNamedBy(first, table)) {
                throw BadData.inFile(
                        first.line(),
                        null,
                        "it names the columns, and would be loaded as a row. Set the outlet's header to true.");
            }
            if (days != null && !layout.columns().contains(days.key())) {
                throw BadData.inFile(
                        first.line(),
                        days.key().name(),
                        "the file must have it, since the outlet's retain goes by it.");
            }
            loaded = copy(settings.header() ? next(rows, layout.width()) : first, rows, layout, connection);
            if (loaded + expired == 0) {
                badRows.requireNone();
            }
        }
        return Map.of("rows", loaded, "skipped", badRows.count(), "expired", expired);
    }

    private long copy(@Nullable Row first, Rows rows, Layout layout, Connection connection)
            throws IOException, SQLException, BadData {
        Copier copier = new Copier(connection, table, layout.columns(), badRows);
        List<Cells> cells = layout.columns().stream()
                .map(column -> new Cells(column, dialect))
                .toList();
        Cells key = days == null ? null : cells.get(layout.columns().indexOf(days.key()));
        for (Row row = first; row != null; row = next(rows, layout.width())) {
            List<@Nullable String> values = new ArrayList<>(cells.size());
            ZonedDateTime time;
            try {
                layout.requireFits(row, dialect);
                for (int column = 0; column < cells.size(); column++) {
                    values.add(cells.get(column)
                            .value(row.fields().get(layout.sources().get(column)), row.line()));
                }
                time = key == null ? null : keyOf(row, key);
            } catch (BadData fault) {
                if (badRows.count() == settings.maxBadRows()) {
                    // The database may refuse an earlier one.
                    copier.flush();
                }
                badRows.skip(fault, String.join(String.valueOf(dialect.delimiter()), row.fields()));
                continue;
            }
            if (time == null || makeRoom(time, copier)) {
                copier.add(row.line(), values);
            }
        }
        return copier.flush();
    }

    private ZonedDateTime keyOf(Row row, Cells key) throws BadData {
        Days kept = requireNonNull(days);
        ZonedDateTime time = key.time();
        if (time == null || kept.isTooFarAhead(time)) {
            throw BadData.inRow(
                    row.line(),
                    kept.key().name(),
                    "the outlet's retain needs a time here, at most " + Days.FURTHEST.toDays() + " days ahead.");
        }
        return time;
    }

    /** False if the row is too old to keep. */
    private boolean makeRoom(ZonedDateTime time, Copier copier) throws SQLException, BadData {
        Days kept = requireNonNull(days);
        if (kept.isTooOld(time)) {
            expired++;
            return false;
        }
        LocalDate day = kept.of(time);
        if (partitioned.add(day)) {
            // A COPY knows only the partitions that were there when it began.
            copier.flush();
            if (!kept.partitions(upkeep).days().contains(day)) {
                kept.partitions(upkeep).make(day);
            }
        }
        return true;
    }

    private @Nullable Row next(Rows rows, int width) throws IOException, BadData {
        Row row = rows.next(width);
        if (row != null && row.line() == 1 && row.fields().get(0).startsWith("ï»¿")) {
            throw BadData.inFile(
                    1, null, "the file's byte-order mark says that it is in UTF-8. Set the outlet's encoding to that.");
        }
        while (row != null && (row.line() <= dialect.skipLines() || row.isBlank())) {
            row = rows.next(width);
        }
        return row;
    }

    private List<Column> listedColumns() throws Refusal {
        List<Column> listed = new ArrayList<>();
        for (String name : settings.columns()) {
            if (table.called(name).size() != 1) {
                throw Refusal.forNow(
                        "table-unfit",
                        "The outlet's columns name " + Json.write(name) + ", and table " + table.name() + " has: "
                                + table.columnNames() + ".");
            }
            listed.addAll(table.called(name));
        }
        return listed;
    }
}
