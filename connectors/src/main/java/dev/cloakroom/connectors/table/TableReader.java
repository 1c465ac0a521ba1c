package dev.cloakroom.connectors.table;

import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.config.YamlSection;
import dev.cloakroom.server.config.YamlValue;
import dev.cloakroom.server.config.ConfigReader;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;

/** Reads the keys of a table outlet, and supplies their defaults. */
final class TableReader {
    static final List<String> KEYS = List.of(
            "table",
            "format",
            "columns",
            "header",
            "encoding",
            "delimiter",
            "skipLines",
            "timeZone",
            "repeatedHour",
            "dateOrder",
            "century",
            "decimalMark",
            "maxBadRows",
            "round",
            "triggersDropRows",
            "retain",
            "createWith",
            "database");

    private static final String IDENTIFIER = "([\\p{L}_][\\p{L}\\p{N}_$]*|\"[^\"\\p{Cc}]+\")";

    /** A load locks every partition that it fills, and a PostgreSQL server has only a few thousand lock slots. */
    private static final int MAX_DAYS = 3_660;

    private TableReader() {}

    static OutletSettings.Table table(YamlSection outlet) {
        List<String> columns = outlet.getOrEmpty("columns").asListOrSingle().stream()
                .map(YamlValue::asString)
                .toList();
        boolean header = outlet.get("header").map(YamlValue::asBoolean).orElse(false);
        if (columns.isEmpty() && !header) {
            throw outlet.require("table").error("also needs the setting columns, or header: true");
        }
        if (Set.copyOf(columns).size() < columns.size() || columns.stream().anyMatch(name -> name.contains(","))) {
            throw outlet.require("columns").error("must be a list such as [time, host, text], with each name once");
        }
        return new OutletSettings.Table(
                new TableSettings(
                        outlet.require("table").parse(TableReader::name),
                        dialect(outlet),
                        columns,
                        header,
                        outlet.get("maxBadRows")
                                .map(max -> max.asInt(0, 100_000_000))
                                .orElse(0),
                        rounding(outlet.getOrEmpty("round")),
                        outlet.get("triggersDropRows")
                                .map(YamlValue::asBoolean)
                                .orElse(false),
                        outlet.get("retain").map(TableReader::retain).orElse(null),
                        outlet.get("createWith")
                                .map(file -> file.parse(file.configFile()::readReferencedFile))
                                .orElse(null)),
                ConfigReader.database(outlet.getOrEmpty("database")));
    }

    private static CsvDialect dialect(YamlSection outlet) {
        return new CsvDialect(
                outlet.require("format").oneOf(CsvDialect.Format.class),
                outlet.get("encoding")
                        .map(name -> name.parse(TableReader::encoding))
                        .orElse(UTF_8),
                outlet.get("delimiter")
                        .map(text -> text.parse(TableReader::delimiter))
                        .orElse(null),
                outlet.get("skipLines").map(lines -> lines.asInt(0, 1_000)).orElse(0),
                outlet.get("timeZone")
                        .map(name -> name.parse(TableReader::zone))
                        .orElse(null),
                outlet.get("repeatedHour")
                        .map(hour -> hour.oneOf(CsvDialect.RepeatedHour.class))
                        .orElse(null),
                outlet.get("dateOrder")
                        .map(order -> order.oneOf(CsvDialect.DateOrder.class))
                        .orElse(null),
                outlet.get("century").map(year -> year.asInt(1_000, 9_900)).orElse(null),
                outlet.get("decimalMark")
                        .map(mark -> mark.parse(TableReader::decimalMark))
                        .orElse(null));
    }

    private static TableSettings.Rounding rounding(YamlValue value) {
        List<String> words =
                value.asListOrSingle().stream().map(YamlValue::asString).toList();
        return words.size() == 1 && words.get(0).matches("(?i)true|false")
                ? new TableSettings.Rounding(Boolean.parseBoolean(words.get(0)), List.of())
                : new TableSettings.Rounding(false, words);
    }

    private static TableSettings.Retention retain(YamlValue value) {
        YamlSection retain = value.asSection("for", "by");
        return new TableSettings.Retention(
                retain.require("for").asDurationUpToDays(MAX_DAYS),
                retain.require("by").asString());
    }

    private static String name(String text) {
        if (!text.matches(IDENTIFIER + "(\\." + IDENTIFIER + ")?") || text.matches("(?i)\"?cloakroom\"?\\..*")) {
            throw new IllegalArgumentException(
                    "must be an SQL table name, such as syslog or sales.\"Orders\", outside the schema cloakroom");
        }
        return text;
    }

    private static Charset encoding(String name) {
        try {
            // Skipped rows are written in this encoding, and a few charsets support only decoding.
            return Charset.forName(name).newEncoder().charset();
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            throw new IllegalArgumentException(
                    "must be an encoding such as UTF-8, UTF-16, windows-1252 or ISO-8859-1", e);
        }
    }

    private static char delimiter(String text) {
        String plain = text.matches("(?i)tab|\\\\t") ? "\t" : text;
        if (plain.length() != 1 || "\"\r\n".contains(plain)) {
            throw new IllegalArgumentException("must be one character in quotes, such as \";\" or \"\\t\"");
        }
        return plain.charAt(0);
    }

    private static char decimalMark(String text) {
        if (!text.matches("[.,]")) {
            throw new IllegalArgumentException("must be \".\" or \",\"");
        }
        return text.charAt(0);
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("must be a time zone such as UTC, Europe/Berlin or \"+01:00\"", e);
        }
    }
}
