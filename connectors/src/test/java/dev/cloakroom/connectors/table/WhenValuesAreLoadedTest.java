package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each value is stored exactly as the file has it, or its row is skipped. */
class WhenValuesAreLoadedTest {
    private static final TableSettings LENIENT = csv().header().maxBadRows(100).build();
    private static final TableSettings BERLIN =
            csv().header().maxBadRows(100).timeZone(ZoneId.of("Europe/Berlin")).build();

    @RegisterExtension
    final TableFixture table = new TableFixture();

    /** What a column stores for a file's value, or null if that is a bad row. */
    private record Case(
            String type, String written, @Nullable String stored) {}

    @Test
    void numbersAreStoredAsTheyAreWrittenOrNotAtAll() throws Exception {
        TableFixture.DATABASE.execute(
                "CREATE DOMAIN price AS numeric(10,2); CREATE DOMAIN net AS price; CREATE TYPE item AS (label text, cost net)");
        assertLoads(
                LENIENT,
                new Case("numeric(10,2)", "1.005", null),
                new Case("numeric(10,2)", "0.004", null),
                new Case("numeric(10,2)", "1e-3", null),
                new Case("numeric(10,2)", "1_000.005", null),
                new Case("numeric(10,2)", "1.500", "1.50"),
                new Case("numeric(10,2)", "NaN", "NaN"),
                new Case("numeric(4,-2)", "1250", null),
                new Case("numeric(4,-2)", "1200", "1200"),
                new Case("numeric", "1 234.50", "1234.50"),
                new Case("numeric", "1'234'567", "1234567"),
                new Case("numeric", "(5.10)", "-5.10"),
                new Case("numeric", "5.10-", "-5.10"),
                new Case("numeric", "\u22125", "-5"),
                new Case("int", "3.0", "3"),
                new Case("int", "3.5", null),
                new Case("bigint", "1.23457E+11", null),
                new Case("real", "0.1", "0.1"),
                new Case("real", "16777217", null),
                new Case("real", "1234567.7", null),
                new Case("float8", "0.10000000000000001", "0.1"),
                new Case("float8", "9007199254740993", null),
                new Case("money", "1.005", null),
                new Case("money", "1e9999", null),
                new Case("money", "-1234.5", "-$1,234.50"),
                new Case("money", "$1,234.56", "$1,234.56"),
                new Case("net", "1.005", null),
                new Case("net[]", "{1,1.005}", null),
                new Case("numeric(10,2)[]", "{{1, \"1.005\"}}", null),
                new Case("numeric(10,2)[]", "[0:2]={1.5, NULL,\"2\"}", "[0:2]={1.50,NULL,2.00}"),
                new Case("item", "(\"a,b\",1.005)", null),
                new Case("item[]", "{\"(,1.005)\"}", null),
                new Case("item[]", "{\"(\\\"1.005,\\\"\\\"\\\",1.5)\"}", "{\"(\\\"1.005,\\\"\\\"\\\",1.50)\"}"),
                new Case("int4range", "empty", "empty"),
                new Case("int4multirange", "{[1,3), [5,)}", "{[1,3),[5,)}"));
    }

    @Test
    void timesAreStoredAsTheyAreWrittenOrNotAtAll() throws Exception {
        assertLoads(
                BERLIN,
                new Case("timestamp(0)", "2026-12-25 10:00:00.5", null),
                new Case("timestamp", "2026-12-25 10:00:00.1234567", null),
                new Case("timestamp", "2026-12-25 10:00:00.123456000", "2026-12-25 10:00:00.123456"),
                new Case("timestamp", "2026-12-25T10:00Z", "2026-12-25 11:00:00"),
                new Case("timestamp", "2026-03-29 02:30", "2026-03-29 02:30:00"),
                new Case("timestamptz", "2026-03-29 02:30", null),
                new Case("timestamptz", "2026-10-25 02:30", null),
                new Case("timestamptz", "2026-10-25 02:30+01", "2026-10-25 01:30:00+00"),
                new Case("timestamptz[]", "{2026-12-25 10:00}", "{\"2026-12-25 09:00:00+00\"}"),
                new Case("date", "2026-12-25 10:00", null),
                new Case("date[]", "{\"2026-12-25 10:00\"}", null),
                new Case("daterange", "[2026-12-25 10:00,)", null),
                new Case("daterange", "[2026-12-25,infinity)", "[2026-12-25,infinity)"),
                new Case("time", "3:00 PM", "15:00:00"),
                new Case("time", "2026-12-25 10:00", null),
                new Case("time", "10:00+02", null),
                new Case("time(0)", "10:00:00.5", null),
                new Case("timetz", "10:00", null),
                new Case("timetz", "10:00+02", "10:00:00+02"),
                new Case("interval", "0.0000001 s", null),
                new Case("interval(0)", "1.5 s", null),
                new Case("interval(0)", "1.5 min", "00:01:30"),
                new Case("interval day", "1 day 2 hours", null),
                new Case("interval day", "soon", null),
                new Case("interval day", "5", "5 days"),
                new Case("interval minute to second", "1:30", "00:01:30"));
    }

    @Test
    void textIsStoredAsItIsWrittenOrNotAtAll() throws Exception {
        assertLoads(
                LENIENT,
                new Case("varchar(3)", "abc  ", null),
                new Case("varchar(3)", "😀b ", "😀b "),
                new Case("char(3)", "abc ", null),
                new Case("varchar(3)[]", "{\"abc \"}", null),
                new Case("name", "n".repeat(64), null),
                new Case("\"char\"", "ab", null),
                new Case("jsonb", "{\"a\": 1, \"a\": 2}", null),
                new Case("jsonb", "[{\"a\": 1}, {\"a\": 2}]", "[{\"a\": 1}, {\"a\": 2}]"),
                new Case("text", " \"a\"", " \"a\""),
                new Case("text", "", ""));
    }

    /** Loads one file, in which each case has a row and a column of its own. */
    private void assertLoads(TableSettings settings, Case... cases) throws Exception {
        table.create("n int"
                + IntStream.range(0, cases.length)
                        .mapToObj(n -> ", c" + n + " " + cases[n].type())
                        .collect(Collectors.joining()));
        StringBuilder file = new StringBuilder("n");
        IntStream.range(0, cases.length).forEach(n -> file.append(",c").append(n));
        for (int n = 0; n < cases.length; n++) {
            List<String> fields = new ArrayList<>(Collections.nCopies(cases.length, ""));
            fields.set(n, '"' + cases[n].written().replace("\"", "\"\"") + '"');
            file.append('\n').append(n).append(',').append(String.join(",", fields));
        }

        table.load(settings, file.toString());

        SoftAssertions.assertSoftly(softly -> Jdbi.create(TableFixture.DATABASE.dataSource())
                .useHandle(handle -> {
                    handle.execute("SET TIME ZONE 'UTC'");
                    for (int n = 0; n < cases.length; n++) {
                        softly.assertThat(handle.select("SELECT CAST(c" + n + " AS text) FROM t WHERE n = " + n)
                                        .mapTo(String.class)
                                        .list())
                                .as(cases[n].toString())
                                .isEqualTo(Stream.ofNullable(cases[n].stored()).toList());
                    }
                }));
    }
}
