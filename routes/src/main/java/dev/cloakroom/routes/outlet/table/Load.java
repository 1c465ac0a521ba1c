package dev.cloakroom.routes.outlet.table;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** One file on its way into a table. */
final class Load {
    private final TableSettings settings;
    private final String name;
    private final Dialect dialect;
    private final Table table;
    private final @Nullable Days days;
    private final Handle upkeep;
    private final SkippedRows skipped;
    private final EncodingCheck encoding;
    private final Set<LocalDate> partitioned = new HashSet<>();
    private final Map<String, Long> counts = new TreeMap<>(Map.of("rows", 0L));

    /** Partitions are made through {@code upkeep}, outside the load's transaction, so that other loads can use them too. */
    Load(TableSettings settings, Table table, @Nullable Days days, Handle upkeep, SkippedRows skipped, String name) {
        this.name = name;
        this.settings = settings;
        this.dialect = settings.dialect();
        this.table = table;
        this.days = days;
        this.upkeep = upkeep;
        this.skipped = skipped;
        this.encoding = new EncodingCheck(dialect.encoding());
    }

    /** Returns the counts for the delivery's event. */
    Map<String, Long> run(InputStream payload, Connection connection)
            throws IOException, SQLException, BadData, Refusal {
        List<Column> listed = columnsNamedBy("columns", settings.columns());
        DelimitedFile file = DelimitedFile.open(payload, name, settings, table, listed);
        Row first = next(file, settings.header() ? Integer.MAX_VALUE : listed.size());
        if (first != null) {
            Layout layout = layout(first, file, listed);
            skipped.startWith(file.preamble() + (settings.header() ? first.text() : ""));
            count("ignored", file.titleLines());
            loadRows(settings.header() ? next(file, layout.width()) : first, file, layout, connection);
        }
        counts.put("skipped", skipped.bad());
        counts.put("expired", skipped.expired());
        return counts;
    }

    private Layout layout(Row first, DelimitedFile file, List<Column> listed) throws BadData {
        if (settings.header() && EscapingReader.hasEscape(first.text())) {
            throw BadData.inFile(first.line(), null, EncodingCheck.notIn(dialect.encoding()));
        }
        Layout layout = settings.header() ? Layout.of(first, table, listed, file.delimiter()) : Layout.of(listed);
        if (!settings.header() && layout.isNamedBy(first, table)) {
            throw BadData.inFile(
                    first.line(),
                    null,
                    "it names the columns, and would be loaded as a row. Set the outlet's header to true.");
        }
        if (days != null && !layout.columns().contains(days.key())) {
            throw BadData.inFile(
                    first.line(), days.key().name(), "the file must have it, since the outlet's retain goes by it.");
        }
        return layout;
    }

    private void loadRows(@Nullable Row first, DelimitedFile file, Layout layout, Connection connection)
            throws IOException, SQLException, BadData, Refusal {
        List<FieldConverter> converters = converters(file, layout);
        BatchLoader loader = new BatchLoader(connection, table, layout.columns(), settings.triggersDropRows(), skipped);
        int key = days == null ? -1 : layout.columns().indexOf(days.key());
        for (Row row = first; row != null; row = next(file, layout.width())) {
            List<@Nullable String> values = new ArrayList<>(converters.size());
            ZonedDateTime time;
            try {
                encoding.requireDecoded(row);
                if (isRepeatedHeader(row, layout)) {
                    count("ignored", 1);
                    continue;
                }
                layout.requireFits(row, file, dialect.format());
                for (FieldConverter converter : converters) {
                    values.add(converter.value(row));
                }
                time = days == null ? null : days.timeOf(values.get(key), row.line());
            } catch (BadData fault) {
                if (!fault.isSkippable()) {
                    throw fault;
                }
                loader.addBad(row, fault);
                continue;
            }
            if (time == null || makePartition(time, loader)) {
                loader.add(row, values);
            } else {
                loader.addExpired(row);
            }
        }
        encoding.requireNotUtf8();
        loader.flush();
        if (loader.loaded() + loader.dropped() + skipped.expired() == 0) {
            skipped.requireNoBadRow();
        }
        count("rows", loader.loaded());
        count("dropped", loader.dropped());
    }

    /** Exports that were joined have their header again. */
    private boolean isRepeatedHeader(Row row, Layout layout) throws BadData {
        if (!layout.isNamedBy(row, table) || (!settings.header() && layout.width() == 1)) {
            return false;
        }
        if (!layout.isRepeatedBy(row, table)) {
            throw BadData.inFile(
                    row.line(),
                    null,
                    "it is a second header, with the columns in another order. Send each export by itself."
                            + " If the first is a title, set the outlet's skipLines.");
        }
        if (layout.columns().size() == 1) {
            throw BadData.inRow(row.line(), null, "it may be a value, or the header again.");
        }
        return true;
    }

    private List<FieldConverter> converters(DelimitedFile file, Layout layout) throws Refusal {
        List<Column> rounded = columnsNamedBy("round", settings.round().columns());
        NumberSyntax numbers = NumberSyntax.of(dialect, file.delimiter());
        List<FieldConverter> converters = new ArrayList<>();
        for (Column column : layout.columns()) {
            boolean mayRound = settings.round().all() || rounded.contains(column);
            converters.add(new FieldConverter(
                    column,
                    layout.sources().get(converters.size()),
                    new ValueConverters(dialect, numbers, upkeep, mayRound).forType(column.type())));
        }
        return converters;
    }

    /** False if the row is too old to keep. */
    private boolean makePartition(ZonedDateTime time, BatchLoader loader) throws SQLException, IOException, BadData {
        Days kept = requireNonNull(days);
        if (kept.isTooOld(time)) {
            return false;
        }
        LocalDate day = time.toLocalDate();
        if (partitioned.add(day)) {
            // A COPY knows only the partitions that were there when it began.
            loader.flush();
            if (!kept.partitions(upkeep).days().contains(day)) {
                kept.partitions(upkeep).make(day);
            }
        }
        return true;
    }

    /** Skips blank rows, except that in a file of one column a quoted empty text is a value. */
    private static @Nullable Row next(DelimitedFile file, int width) throws IOException, BadData {
        Row row = file.rows().next(width);
        while (row != null && row.isBlank() && !(width == 1 && row.text().startsWith("\""))) {
            row = file.rows().next(width);
        }
        return row;
    }

    private void count(String name, long more) {
        if (more > 0) {
            counts.merge(name, more, Long::sum);
        }
    }

    private List<Column> columnsNamedBy(String setting, List<String> names) throws Refusal {
        List<Column> columns = new ArrayList<>();
        for (String name : names) {
            if (table.called(name).size() != 1) {
                throw Refusal.forNow(
                        "table-unfit",
                        "The outlet's setting " + setting + " names " + Json.write(name) + ", and table " + table.name()
                                + " has: " + table.columnNames() + ".");
            }
            columns.addAll(table.called(name));
        }
        return columns;
    }
}
