package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each outlet has an inbox of its own name. */
class WhenAFileIsLoadedIntoATableIT {
    private static final String CLEAN =
            "order_id,day,amount,note\n1,2026-04-03,1234.5,\"a, \"\"b\"\"\"\n2,2026-12-25,7,\n";
    private static final List<String> CLEAN_ROWS =
            List.of("(1,2026-04-03,1234.5,\"a, \"\"b\"\"\")", "(2,2026-12-25,7,)");
    private static final String CSV = "table: orders, createWith: orders.sql, format: csv, ";
    private static final Map<String, String> OUTLETS = Map.of(
            "csv", CSV + "header: true",
            "lenient", CSV + "header: true, maxBadRows: 4",
            "short", CSV + "header: true, dateOrder: dmy, century: 1950",
            "relaxed",
                    "table: relaxed, format: csv, header: true, round: [amount, at], triggersDropRows: true, timeZone: Europe/Berlin, repeatedHour: later",
            "german",
                    CSV
                            + "header: true, delimiter: ';', decimalMark: ',', dateOrder: dmy, encoding: windows-1252, skipLines: 2",
            "syslog",
                    "table: syslog, createWith: syslog.sql, format: tsv, columns: [time, priority, host, text], timeZone: '+02:00', retain: { for: 3d, by: time }",
            "far",
                    "table: '\"Far: ?\"', format: csv, header: true, database: { url: 'jdbc:postgresql://127.0.0.1:${FAR_PORT}/postgres', user: cloakroom, password: '${FAR_PASSWORD}' }");

    private static NodeProcess node;
    private static EmbeddedPostgres far;

    @BeforeAll
    static void start() throws Exception {
        StringBuilder yaml =
                new StringBuilder("inboxes: { " + String.join(": {}, ", OUTLETS.keySet()) + ": {} }\noutlets:\n");
        OUTLETS.forEach((name, keys) ->
                yaml.append("  %s: { type: table, %s, retry: { attempts: 1 }, filter: \"inbox = '%s'\" }\n"
                        .formatted(name, keys, name)));
        node = new NodeProcess(yaml.toString());
        Files.writeString(
                node.home.resolve("orders.sql"),
                "CREATE TABLE orders (order_id int UNIQUE DEFERRABLE INITIALLY DEFERRED, day date, amount numeric, note text);");
        Files.copy(PackagedProduct.CHECKOUT.resolve("examples/syslog/syslog.sql"), node.home.resolve("syslog.sql"));
        far = EmbeddedPostgres.start(node.home.resolve("far"), System.getenv());
        node.environment.put("FAR_PORT", far.url().replaceAll(".*:|/postgres", ""));
        node.environment.put("FAR_PASSWORD", far.password());
        node.start();
        await().ignoreExceptions()
                .until(() -> rows("orders").isEmpty() && rows("syslog").isEmpty());
    }

    @AfterAll
    static void stop() throws Exception {
        far.close();
        node.close();
    }

    @AfterEach
    void empty() throws IOException {
        node.client.terminateAll(Selection.all());
        for (Message message : held()) {
            node.client.terminate(message.id(), Selection.all());
        }
        node.awaitEmptyStores();
        node.database().useHandle(handle -> handle.execute("DELETE FROM public.orders; DELETE FROM public.syslog"));
    }

    static Stream<Arguments> sameAsClean() {
        return Stream.of(
                arguments("short", CLEAN.replace("2026-04-03", "03/04/26").replace("2026-12-25", "25.12.26")),
                arguments(
                        "german",
                        "Bestellungen für 2026\n\norder_id;day;amount;note\n1;03.04.2026;1.234,5;\"a, \"\"b\"\"\"\n2;25.12.2026;7;\n"));
    }

    @ParameterizedTest
    @MethodSource("sameAsClean")
    void aFileAsASpreadsheetSavesItLoadsAsTheCleanOne(String outlet, String text) throws IOException {
        assertThat(node.awaitDelivery(
                                node.send(outlet, "f", text.getBytes(outlet.equals("german") ? ISO_8859_1 : UTF_8)))
                        .error())
                .isNull();
        assertThat(rows("orders")).isEqualTo(CLEAN_ROWS);
    }

    @Test
    void theOutletTestChecksTheTableAndLoadsNothing() throws IOException {
        assertThat(node.client.testOutlet("csv").detail()).contains("may insert into table");
        assertThat(node.client.testOutlet("relaxed").passed()).isEqualTo(hasTable("relaxed"));
        assertThat(rows("orders")).isEmpty();
    }

    private static boolean hasTable(String name) throws IOException {
        return node.database()
                .withHandle(handle -> handle.select("SELECT to_regclass(?) IS NOT NULL", "public." + name)
                        .mapTo(Boolean.class)
                        .one());
    }

    @Test
    void badRowsAreSkippedAndJournalledUpToTheLimit() throws IOException {
        List<String> lines = new ArrayList<>(
                IntStream.range(0, 25_000).mapToObj(i -> i + ",,,").toList());
        lines.set(0, "order_id,day,amount,note");
        lines.set(9, "short");
        lines.set(12_000, "1,,,repeated");
        lines.set(12_001, "12001,,much,");
        lines.set(24_999, "24999,2026-02-30,,");

        assertThat(node.awaitDelivery(node.send("lenient", "f", (String.join("\n", lines) + "\nshort").getBytes(UTF_8)))
                        .error()
                        .code())
                .isEqualTo("bad-data");
        assertThat(rows("orders")).isEmpty();
        Message message = node.awaitSettled(
                node.send("lenient", "f", String.join("\n", lines).getBytes(UTF_8)));

        assertThat(rows("orders")).hasSize(24_995);
        assertThat(steps(message, "row-skipped"))
                .extracting(event -> event.counts().get("line"))
                .containsExactlyInAnyOrder(10L, 12_001L, 12_002L, 25_000L);
        assertThat(steps(message, "delivered").get(0).counts())
                .containsEntry("rows", 24_995L)
                .containsEntry("skipped", 4L);
    }

    @Test
    void syslogTextIsJustTextAndOldRowsAndDaysGo() throws IOException {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        LocalDate old = today.minusDays(9);
        node.database()
                .useHandle(handle -> handle.execute(
                        "CREATE TABLE public.syslog_%s PARTITION OF public.syslog FOR VALUES FROM ('%s 00:00Z') TO ('%s 00:00Z')"
                                .formatted(old.toString().replace("-", ""), old, old.plusDays(1))));
        node.database()
                .useHandle(
                        handle -> handle.execute(
                                "CREATE TABLE public.syslog_20200101 PARTITION OF public.syslog FOR VALUES FROM ('2020-01-01 00:00Z') TO ('2020-02-01 00:00Z')"));
        String text = "C:\\new\\table \\N \\. \"quoted\tand\" 報\r!";
        Message message = node.awaitSettled(node.send(
                "syslog",
                "f",
                (today + " 01:00:00\tp\th\t" + text + "\r\n" + today + "T09:00:00.5Z\tp\th\t\n" + old
                                + " 10:00:00\tp\th\told")
                        .getBytes(UTF_8)));

        assertThat(query("SELECT text FROM public.syslog ORDER BY time")).containsExactly(text, "");
        assertThat(query("SELECT CAST(time AT TIME ZONE 'UTC' AS text) FROM public.syslog ORDER BY time"))
                .containsExactly(today.minusDays(1) + " 23:00:00", today + " 09:00:00.5");
        assertThat(steps(message, "delivered").get(0).counts())
                .containsEntry("rows", 2L)
                .containsEntry("expired", 1L);
        try (InputStream expired = node.client.payload(held().get(0))) {
            assertThat(expired).hasContent(old + " 10:00:00\tp\th\told");
        }
        await().untilAsserted(() -> assertThat(
                        query("SELECT right(tablename, 8) FROM pg_tables WHERE tablename LIKE 'syslog_2%' ORDER BY 1"))
                .containsExactly(
                        "20200101",
                        today.minusDays(1).toString().replace("-", ""),
                        today.toString().replace("-", "")));
    }

    @Test
    void settingsAllowRoundingDroppedRowsAndTheRepeatedHour() throws IOException {
        node.database().useHandle(handle -> handle.execute("""
                CREATE TABLE public.relaxed (amount numeric(10,2), rate numeric(10,2), at timestamptz(0));
                CREATE FUNCTION public.no_zero() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN RETURN CASE WHEN NEW.amount <> 0 THEN NEW END; END';
                CREATE TRIGGER no_zero BEFORE INSERT ON public.relaxed FOR EACH ROW EXECUTE FUNCTION public.no_zero()"""));

        Message message = node.awaitSettled(
                node.send("relaxed", "f", "amount,at\n1.005,2026-10-25 02:30:00.5\n0,\n".getBytes(UTF_8)));

        assertThat(query("SELECT amount || ' ' || (at AT TIME ZONE 'UTC') FROM public.relaxed"))
                .containsExactly("1.01 2026-10-25 01:30:01");
        assertThat(steps(message, "delivered").get(0).counts())
                .containsEntry("rows", 1L)
                .containsEntry("dropped", 1L);
        assertThat(node.awaitDelivery(node.send("relaxed", "f", "rate\n1.005\n".getBytes(UTF_8)))
                        .error()
                        .description())
                .contains("column rate", "outlet's round");
    }

    @Test
    void aDamagedPayloadLoadsNothingAndIsNotTakenForBadData() throws IOException {
        node.client.pause("csv");
        List<Message> messages = new ArrayList<>();
        for (String damaged : List.of(CLEAN.replace("7", "8"), CLEAN.replace("day", "yad"))) {
            messages.add(node.send("csv", "f", (CLEAN + "\n".repeat(100_000)).getBytes(UTF_8)));
            Files.writeString(
                    node.data("staging/" + messages.get(messages.size() - 1).id()), damaged + "\n".repeat(100_000));
        }
        node.client.resume("csv");

        for (Message message : messages) {
            assertThat(node.awaitDelivery(message).error().code()).isEqualTo("payload-corrupt");
        }
        assertThat(rows("orders")).isEmpty();
    }

    @Test
    void whatAnotherDatabaseRefusesIsAFailedAttemptEvenAtPrepare() throws Exception {
        Jdbi database = Jdbi.create(far.url(), "cloakroom", far.password());
        Message message = node.send("far", "f", "n\n1\n".getBytes(UTF_8));
        assertThat(node.awaitDelivery(message).error().code()).isEqualTo("table-missing");

        database.useHandle(handle -> handle.execute("""
                CREATE TABLE "Far: ?" (n int);
                CREATE FUNCTION ring() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NOTIFY bell; RETURN NULL; END';
                CREATE TRIGGER ring AFTER INSERT ON "Far: ?" EXECUTE FUNCTION ring()"""));
        assertThat(retried(message).error().description()).contains("cannot PREPARE");
        database.useHandle(handle -> handle.execute("DROP FUNCTION ring CASCADE"));

        PackagedProduct.killPostgres(node.home.resolve("far"), "-INT");
        assertThat(retried(message).error().code()).isEqualTo("unreachable");
        far.restartIfStopped();

        assertThat(retried(message))
                .extracting(Delivery::state, Delivery::attempts)
                .containsExactly(State.DELIVERED, 4);
        assertThat(database.<List<Integer>, RuntimeException>withHandle(handle ->
                        handle.select("TABLE \"Far: ?\"").mapTo(Integer.class).list()))
                .containsExactly(1);
        assertThat(node.log()).doesNotContain(far.password());
    }

    private static List<Message> held() throws IOException {
        return node.client.messages(Query.all().state(State.HELD)).items();
    }

    private static Delivery retried(Message message) throws IOException {
        return node.awaitDelivery(node.client.retry(message.id(), Selection.all()));
    }

    private static List<Event> steps(Message message, String step) throws IOException {
        return node.client.journal().history(message.id()).stream()
                .filter(event -> step.equals(event.step()))
                .toList();
    }

    private static List<String> rows(String table) throws IOException {
        return query("SELECT CAST(t AS text) FROM public." + table + " t ORDER BY 1");
    }

    private static List<String> query(String sql) throws IOException {
        return node.database()
                .withHandle(handle -> handle.select(sql).mapTo(String.class).list());
    }
}
