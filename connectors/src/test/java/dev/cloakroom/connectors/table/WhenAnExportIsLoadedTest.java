package dev.cloakroom.connectors.table;

import static dev.cloakroom.connectors.table.TableSettingsBuilder.csv;
import static dev.cloakroom.connectors.table.TableSettingsBuilder.tsv;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cloakroom.connectors.table.CsvDialect.DateOrder;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.Outlet;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as spreadsheets and loggers write them. */
class WhenAnExportIsLoadedTest {
    private static final String CLEAN =
            "order_id,day,amount,note\n1,2026-04-03,1234.5,\"a, \"\"b\"\"\"\n2,2026-12-25,7,\n";
    private static final List<String> CLEAN_ROWS =
            List.of("(1,2026-04-03,1234.5,\"a, \"\"b\"\"\")", "(2,2026-12-25,7,)");
    private static final TableSettings CSV = csv().header().build();
    private static final TableSettings LENIENT = csv().header().maxBadRows(4).build();
    private static final TableSettings BARE =
            csv().columns("order_id", "day", "amount", "note").maxBadRows(9).build();
    private static final TableSettings SOME =
            csv().header().columns("order_id", "day", "amount", "note").build();
    private static final TableSettings SHORT =
            csv().header().dateOrder(DateOrder.DMY).century(1950).build();
    private static final TableSettings GERMAN = csv().header()
            .delimiter(';')
            .decimalMark(',')
            .dateOrder(DateOrder.DMY)
            .encoding(Charset.forName("windows-1252"))
            .skipLines(2)
            .build();
    private static final TableSettings SYSLOG = tsv().columns("time", "priority", "host", "text")
            .timeZone(ZoneId.of("+02:00"))
            .retain(new TableSettings.Retention(Duration.ofDays(3), "time"))
            .createWith(
                    "CREATE TABLE t (time timestamptz NOT NULL, priority text, host text, text text) PARTITION BY RANGE (time)")
            .build();

    @RegisterExtension
    final TableFixture table = new TableFixture();

    static Stream<Arguments> sameAsClean() {
        return Stream.of(
                arguments(CSV, CLEAN),
                arguments(CSV, "\uFEFF" + CLEAN.replace("\n", "\r\n\r\n,,,\r\n")),
                arguments(CSV, CLEAN.replace("\n", "\r").strip()),
                arguments(
                        CSV,
                        " NOTE ,\"Order ID\",Amount,DAY,,\n\"a, \"\"b\"\"\",\"1\", 1234.5 ,3 Apr 2026,,\n,2,7,2026/12/25 00:00\n"),
                arguments(BARE, CLEAN.substring(CLEAN.indexOf('\n'))),
                arguments(CSV, "Orders of 2026\n" + CLEAN),
                arguments(SHORT, CLEAN.replace("2026-04-03", "03/04/26").replace("2026-12-25", "25.12.26")),
                arguments(SHORT, CLEAN.replace("2026-12-25", "25-Dec-26")),
                arguments(SOME, CLEAN.replace("\n", ",other\n")),
                arguments(
                        GERMAN,
                        "Bestellungen für 2026\n\norder_id;day;amount;note\n1;03.04.2026;1.234,5;\"a, \"\"b\"\"\"\n2;25.12.2026;7;\n"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("sameAsClean")
    void aFileAsASpreadsheetSavesItLoadsAsTheCleanOne(TableSettings settings, String text) throws Exception {
        createOrders();

        table.load(settings, "f", text.getBytes(settings.dialect().encoding()));

        assertThat(table.rows()).isEqualTo(CLEAN_ROWS);
    }

    static Stream<Arguments> doubtful() {
        return Stream.of(
                arguments(GERMAN, "\n\norder_id,day\n", "Line 3, column 1", "delimiter"),
                arguments(LENIENT, "Orders,of,May,2026\n" + CLEAN, "Line 1", "skipLines"),
                arguments(GERMAN, "\n\nday\n25.12.26", "Line 4, column day", "century"),
                arguments(LENIENT, CLEAN.replace("2026-04-03", "03/04/2026"), "Line 2, column day", "dateOrder"),
                arguments(GERMAN, "\n\nday\n12.25.2026", "Line 4, column day", "dateOrder"),
                arguments(LENIENT, CLEAN + "3,,\"1,234\",", "Line 4, column amount", "decimalMark"),
                arguments(CSV, CLEAN + "3,,,café", "Line 4", "encoding"),
                arguments(LENIENT, CLEAN.replace("note", "remark"), "Line 1, column 4", "columns"),
                arguments(LENIENT, CLEAN + "3,,,\"open\n4,,,\n", "Line 4", "quote"),
                arguments(LENIENT, CLEAN + "3,,," + "x".repeat(400_000), "Line 4", "262144 characters"),
                arguments(SYSLOG, "x".repeat(400_000) + "\n", "Line 1", "262144 characters"),
                arguments(SYSLOG, "2026-12-25\ta\tb\tc\r2026-12-25\ta\tb\tc\r", "Line 1", "CR alone"),
                arguments(SYSLOG, "2999-01-01\ta\tb\tc\n", "Line 1, column time", "366 days"),
                arguments(BARE, CLEAN, "Line 1", "header"),
                arguments(LENIENT, "Note,,,\n" + CLEAN, "Line 2", "skipLines"),
                arguments(LENIENT, "order_id\nx\ny\n", "Line 2", "The file has no valid row"),
                arguments(GERMAN, "ï»¿\n\nday\n", "Line 1", "UTF-8"),
                arguments(CSV, CLEAN + "3,,12,50,", "Line 4, column 5", "needs quotes"),
                arguments(CSV, CLEAN + "3,,, \"a\"", "Line 4, column 4", "space"),
                arguments(CSV, CLEAN + "3,,\"$1,200\",", "Line 4, column amount", "maxBadRows"),
                arguments(CSV, CLEAN + "x,,,\n4\n", "Line 4, column order_id", "maxBadRows"));
    }

    @ParameterizedTest(name = "{3}")
    @MethodSource("doubtful")
    void whatIsInDoubtIsNeverGuessed(TableSettings settings, String text, String place, String remedy) {
        if (settings.createWith() == null) {
            createOrders();
        }

        DeliveryError error = table.error(settings, "f", text.getBytes(ISO_8859_1));

        assertThat(error.code()).as(error.description()).isEqualTo("bad-data");
        assertThat(error.description()).startsWith(place).contains(remedy);
        assertThat(table.rows()).isEmpty();
    }

    @Test
    void rowsAndPartitionsThatAreOlderThanRetainAreRemoved() throws Exception {
        Outlet.Written result = table.load(SYSLOG, "2026-12-25 10:00\tp\th\tnew\n2026-12-16 10:00\tp\th\told\n");
        TableFixture.DATABASE.execute("""
                SET ROLE table_loader;
                CREATE TABLE t_20261216 PARTITION OF t FOR VALUES FROM ('2026-12-16 00:00Z') TO ('2026-12-17 00:00Z')""");

        table.context.runTasks();

        assertThat(result.counts()).containsEntry("rows", 1L).containsEntry("expired", 1L);
        assertThat(result.events())
                .containsExactly(new DeliveryEvent(
                        "row-skipped",
                        true,
                        "Line 2: the row is older than the outlet's retain. All such rows are kept in message "
                                + table.onlyHeld().id() + ".",
                        null,
                        Map.of("line", 2L)));
        assertThat(TableFixture.DATABASE.query("SELECT tablename FROM pg_tables WHERE tablename LIKE 't_2%'"))
                .containsExactly("t_20261225");
    }

    private void createOrders() {
        table.create("order_id int UNIQUE DEFERRABLE INITIALLY DEFERRED, day date, amount numeric, note text");
    }
}
