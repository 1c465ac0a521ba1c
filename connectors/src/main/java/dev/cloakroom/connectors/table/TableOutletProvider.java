package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.config.ConfigValue;
import dev.cloakroom.spi.outlet.OutletDefinition;
import dev.cloakroom.spi.outlet.OutletProvider;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;

/** Reads the settings of an outlet of type {@code table}. */
public final class TableOutletProvider implements OutletProvider {
    private static final List<String> KEYS = List.of(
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

    @Override
    public String type() {
        return "table";
    }

    @Override
    public List<String> keys() {
        return KEYS;
    }

    @Override
    public OutletDefinition parse(ConfigSection settings) {
        List<String> columns = settings.getOrEmpty("columns").asListOrSingle().stream()
                .map(ConfigValue::asString)
                .toList();
        boolean header = settings.get("header").map(ConfigValue::asBoolean).orElse(false);
        if (columns.isEmpty() && !header) {
            throw settings.require("table").error("also needs the setting columns, or header: true");
        }
        if (Set.copyOf(columns).size() < columns.size() || columns.stream().anyMatch(name -> name.contains(","))) {
            throw settings.require("columns").error("must be a list such as [time, host, text], with each name once");
        }
        return new TableOutletDefinition(
                new TableSettings(
                        settings.require("table").parse(TableOutletProvider::name),
                        dialect(settings),
                        columns,
                        header,
                        settings.get("maxBadRows")
                                .map(max -> max.asInt(0, 100_000_000))
                                .orElse(0),
                        rounding(settings.getOrEmpty("round")),
                        settings.get("triggersDropRows")
                                .map(ConfigValue::asBoolean)
                                .orElse(false),
                        settings.get("retain").map(TableOutletProvider::retain).orElse(null),
                        settings.get("createWith")
                                .map(ConfigValue::asFileContent)
                                .orElse(null)),
                settings.getOrEmpty("database").asDatabaseLogin().orElse(null));
    }

    private static CsvDialect dialect(ConfigSection settings) {
        return new CsvDialect(
                settings.require("format").oneOf(CsvDialect.Format.class),
                settings.get("encoding")
                        .map(name -> name.parse(TableOutletProvider::encoding))
                        .orElse(UTF_8),
                settings.get("delimiter")
                        .map(text -> text.parse(TableOutletProvider::delimiter))
                        .orElse(null),
                settings.get("skipLines").map(lines -> lines.asInt(0, 1_000)).orElse(0),
                settings.get("timeZone")
                        .map(name -> name.parse(TableOutletProvider::zone))
                        .orElse(null),
                settings.get("repeatedHour")
                        .map(hour -> hour.oneOf(CsvDialect.RepeatedHour.class))
                        .orElse(null),
                settings.get("dateOrder")
                        .map(order -> order.oneOf(CsvDialect.DateOrder.class))
                        .orElse(null),
                settings.get("century").map(year -> year.asInt(1_000, 9_900)).orElse(null),
                settings.get("decimalMark")
                        .map(mark -> mark.parse(TableOutletProvider::decimalMark))
                        .orElse(null));
    }

    private static TableSettings.Rounding rounding(ConfigValue value) {
        List<String> words =
                value.asListOrSingle().stream().map(ConfigValue::asString).toList();
        return words.size() == 1 && words.get(0).matches("(?i)true|false")
                ? new TableSettings.Rounding(Boolean.parseBoolean(words.get(0)), List.of())
                : new TableSettings.Rounding(false, words);
    }

    private static TableSettings.Retention retain(ConfigValue value) {
        ConfigSection retain = value.asSection("for", "by");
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
