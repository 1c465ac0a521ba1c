package dev.cloakroom.connectors.table;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.outlet.DeliveryException;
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

/** Loads one file into a table. */
final class TableLoader {
    private final TableSettings settings;
    private final String name;
    private final CsvDialect dialect;
    private final TableMetadata table;
    private final @Nullable PartitionRetention retention;
    private final Handle maintenanceHandle;
    private final SkippedRows skipped;
    private final EncodingCheck encoding;
    private final Set<LocalDate> daysWithPartition = new HashSet<>();
    private final Map<String, Long> counts = new TreeMap<>(Map.of("rows", 0L));

    /**
     * Partitions are created through {@code maintenanceHandle}, outside the load's transaction, so that other loads can
     * use them too.
     */
    TableLoader(
            TableSettings settings,
            TableMetadata table,
            @Nullable PartitionRetention retention,
            Handle maintenanceHandle,
            SkippedRows skipped,
            String name) {
        this.name = name;
        this.settings = settings;
        this.dialect = settings.dialect();
        this.table = table;
        this.retention = retention;
        this.maintenanceHandle = maintenanceHandle;
        this.skipped = skipped;
        this.encoding = new EncodingCheck(dialect.encoding());
    }

    /** Loads the payload, and returns the counts for the delivery's journal event. */
    Map<String, Long> run(InputStream payload, Connection connection)
            throws IOException, SQLException, BadDataException, DeliveryException {
        List<Column> listed = columnsNamedBy("columns", settings.columns());
        DelimitedFile file = DelimitedFile.open(payload, name, settings, table, listed);
        Row first = next(file, settings.header() ? Integer.MAX_VALUE : listed.size());
        if (first != null) {
            ColumnMapping mapping = columnMapping(first, file, listed);
            skipped.setPreamble(file.preamble() + (settings.header() ? first.text() : ""));
            count("ignored", file.titleLines());
            loadRows(settings.header() ? next(file, mapping.width()) : first, file, mapping, connection);
        }
        counts.put("skipped", skipped.badCount());
        counts.put("expired", skipped.expiredCount());
        return counts;
    }

    private ColumnMapping columnMapping(Row first, DelimitedFile file, List<Column> listed) throws BadDataException {
        if (settings.header() && InvalidByteEscapingReader.hasEscape(first.text())) {
            throw BadDataException.inFile(first.line(), null, EncodingCheck.invalidBytesMessage(dialect.encoding()));
        }
        ColumnMapping mapping =
                settings.header() ? ColumnMapping.of(first, table, listed, file.delimiter()) : ColumnMapping.of(listed);
        if (!settings.header() && mapping.isNamedBy(first, table)) {
            throw BadDataException.inFile(
                    first.line(),
                    null,
                    "it names the columns, and would be loaded as a row. Set the outlet's header to true.");
        }
        if (retention != null && !mapping.columns().contains(retention.key())) {
            throw BadDataException.inFile(
                    first.line(),
                    retention.key().name(),
                    "the file must have this column, because the outlet's retain uses it.");
        }
        return mapping;
    }

    private void loadRows(@Nullable Row first, DelimitedFile file, ColumnMapping mapping, Connection connection)
            throws IOException, SQLException, BadDataException, DeliveryException {
        List<FieldConverter> converters = converters(file, mapping);
        BatchLoader loader =
                new BatchLoader(connection, table, mapping.columns(), settings.triggersDropRows(), skipped);
        int key = retention == null ? -1 : mapping.columns().indexOf(retention.key());
        for (Row row = first; row != null; row = next(file, mapping.width())) {
            List<@Nullable String> values = new ArrayList<>(converters.size());
            ZonedDateTime time;
            try {
                encoding.requireDecoded(row);
                if (isRepeatedHeader(row, mapping)) {
                    count("ignored", 1);
                    continue;
                }
                mapping.requireFits(row, file, dialect.format());
                for (FieldConverter converter : converters) {
                    values.add(converter.value(row));
                }
                time = retention == null ? null : retention.timeOf(values.get(key), row.line());
            } catch (BadDataException error) {
                if (!error.isSkippable()) {
                    throw error;
                }
                loader.addBad(row, error);
                continue;
            }
            if (time == null || ensurePartition(time, loader)) {
                loader.add(row, values);
            } else {
                loader.addExpired(row);
            }
        }
        encoding.requireNotUtf8();
        loader.flush();
        if (loader.loaded() + loader.dropped() + skipped.expiredCount() == 0) {
            skipped.requireNoBadRow();
        }
        count("rows", loader.loaded());
        count("dropped", loader.dropped());
    }

    /** A file that was concatenated from several exports repeats its header. */
    private boolean isRepeatedHeader(Row row, ColumnMapping mapping) throws BadDataException {
        if (!mapping.isNamedBy(row, table) || (!settings.header() && mapping.width() == 1)) {
            return false;
        }
        if (!mapping.isRepeatedBy(row, table)) {
            throw BadDataException.inFile(
                    row.line(),
                    null,
                    "it is a second header, with the columns in another order. Send each export separately."
                            + " If the first is a title, set the outlet's skipLines.");
        }
        if (mapping.columns().size() == 1) {
            throw BadDataException.inRow(row.line(), null, "it may be a value, or a repeated header.");
        }
        return true;
    }

    private List<FieldConverter> converters(DelimitedFile file, ColumnMapping mapping) throws DeliveryException {
        List<Column> rounded = columnsNamedBy("round", settings.round().columns());
        NumberSyntax numbers = NumberSyntax.of(dialect, file.delimiter());
        List<FieldConverter> converters = new ArrayList<>();
        for (Column column : mapping.columns()) {
            boolean mayRound = settings.round().all() || rounded.contains(column);
            converters.add(new FieldConverter(
                    column,
                    mapping.fieldIndexes().get(converters.size()),
                    new ValueConverters(dialect, numbers, maintenanceHandle, mayRound).forType(column.type())));
        }
        return converters;
    }

    /** Creates the row's partition if it is missing. Returns false if the row is too old to keep. */
    private boolean ensurePartition(ZonedDateTime time, BatchLoader loader)
            throws SQLException, IOException, BadDataException {
        PartitionRetention partitionRetention = requireNonNull(retention);
        if (partitionRetention.isExpired(time)) {
            return false;
        }
        LocalDate day = time.toLocalDate();
        if (daysWithPartition.add(day)) {
            // A COPY sees only the partitions that existed when it started.
            loader.flush();
            if (!partitionRetention.partitions(maintenanceHandle).days().contains(day)) {
                partitionRetention.partitions(maintenanceHandle).create(day);
            }
        }
        return true;
    }

    /** Skips blank rows, except that in a file of one column a quoted empty string is a value. */
    private static @Nullable Row next(DelimitedFile file, int width) throws IOException, BadDataException {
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

    private List<Column> columnsNamedBy(String setting, List<String> names) throws DeliveryException {
        List<Column> columns = new ArrayList<>();
        for (String name : names) {
            if (table.columnsMatching(name).size() != 1) {
                throw DeliveryException.retryable(
                        "table-unfit",
                        "The outlet's setting " + setting + " names " + Json.write(name) + ", and table " + table.name()
                                + " has: " + table.columnNames() + ".");
            }
            columns.addAll(table.columnsMatching(name));
        }
        return columns;
    }
}
