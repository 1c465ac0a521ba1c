package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.connectors.table.CsvDialect.DateOrder;
import dev.cloakroom.connectors.table.CsvDialect.Format;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the settings for the table {@code t}, with the defaults of the configuration file. */
final class TableSettingsBuilder {
    private final Format format;
    private List<String> columns = List.of();
    private boolean header;
    private Charset encoding = UTF_8;
    private @Nullable Character delimiter;
    private int skipLines;
    private @Nullable ZoneId timeZone;
    private @Nullable DateOrder dateOrder;
    private @Nullable Integer century;
    private @Nullable Character decimalMark;
    private int maxBadRows;
    private TableSettings.@Nullable Retention retain;
    private @Nullable String createWith;

    private TableSettingsBuilder(Format format) {
        this.format = format;
    }

    static TableSettingsBuilder csv() {
        return new TableSettingsBuilder(Format.CSV);
    }

    static TableSettingsBuilder tsv() {
        return new TableSettingsBuilder(Format.TSV);
    }

    TableSettingsBuilder columns(String... names) {
        columns = List.of(names);
        return this;
    }

    TableSettingsBuilder header() {
        header = true;
        return this;
    }

    TableSettingsBuilder encoding(Charset value) {
        encoding = value;
        return this;
    }

    TableSettingsBuilder delimiter(char value) {
        delimiter = value;
        return this;
    }

    TableSettingsBuilder skipLines(int value) {
        skipLines = value;
        return this;
    }

    TableSettingsBuilder timeZone(ZoneId value) {
        timeZone = value;
        return this;
    }

    TableSettingsBuilder dateOrder(DateOrder value) {
        dateOrder = value;
        return this;
    }

    TableSettingsBuilder century(int value) {
        century = value;
        return this;
    }

    TableSettingsBuilder decimalMark(char value) {
        decimalMark = value;
        return this;
    }

    TableSettingsBuilder maxBadRows(int value) {
        maxBadRows = value;
        return this;
    }

    TableSettingsBuilder retain(TableSettings.Retention value) {
        retain = value;
        return this;
    }

    TableSettingsBuilder createWith(String value) {
        createWith = value;
        return this;
    }

    TableSettings build() {
        return new TableSettings(
                "t",
                new CsvDialect(format, encoding, delimiter, skipLines, timeZone, null, dateOrder, century, decimalMark),
                columns,
                header,
                maxBadRows,
                new TableSettings.Rounding(false, List.of()),
                false,
                retain,
                createWith);
    }
}
