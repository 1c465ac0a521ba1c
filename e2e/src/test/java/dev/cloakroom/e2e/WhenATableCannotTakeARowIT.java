package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.Ids;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.assertj.core.api.SoftAssertions;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each outlet has an inbox of its own name, and loads the table {@code t}, which each test creates as it needs it. */
class WhenATableCannotTakeARowIT {
    private static final String CSV = "format: csv, header: true";
    private static final String PEOPLE = "name text, note text";
    private static final Map<String, String> OUTLETS = Map.of(
            "strict", CSV,
            "lenient", CSV + ", maxBadRows: 100",
            "berlin", CSV + ", maxBadRows: 100, timeZone: Europe/Berlin",
            "windows", CSV + ", encoding: windows-1252",
            "wide", CSV + ", maxBadRows: 100, encoding: UTF-16LE, skipLines: 1",
            "one", CSV + ", columns: [name]",
            "bare", "format: csv, columns: [name, note]",
            "log", "format: tsv, columns: [name, note], maxBadRows: 100");

    private static NodeProcess node;
    private static EmbeddedPostgres postgres;
    private static Jdbi database;

    /** What a column stores for a file's value, or null if that is a bad row. */
    private record Case(
            String type, String written, @Nullable String stored) {}

    @BeforeAll
    static void start() throws Exception {
        StringBuilder yaml = new StringBuilder(
                "inboxes: { " + String.join(": {}, ", OUTLETS.keySet()) + ": {}, hasty: {} }\noutlets:\n");
        String outlet = "  %1$s: { type: table, table: t, %2$s, retry: { attempts: 1 }, filter: \"inbox = '%1$s'\","
                + " database: { url: '${SHOP}%3$s', user: loader, password: loader } }\n";
        OUTLETS.forEach((name, keys) -> yaml.append(outlet.formatted(name, keys, "")));
        node = new NodeProcess(yaml + outlet.formatted("hasty", CSV, "?socketTimeout=2"));
        postgres = EmbeddedPostgres.start(node.home.resolve("shop"), System.getenv());
        database = Jdbi.create(postgres.url(), "cloakroom", postgres.password());
        sql("CREATE USER loader PASSWORD 'loader'");
        node.environment.put("SHOP", postgres.url());
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
        postgres.close();
    }

    @AfterEach
    void empty() throws IOException {
        node.client.terminateAll(Selection.all());
        for (Message message : held()) {
            node.client.terminate(message.id(), Selection.all());
        }
        sql("DROP TABLE t");
    }

    @Test
    void numbersAreStoredAsTheyAreWrittenOrNotAtAll() throws IOException {
        sql(
                "CREATE DOMAIN price AS numeric(10,2); CREATE DOMAIN net AS price; CREATE TYPE item AS (label text, cost net)");
        assertLoads(
                "lenient",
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
    void timesAreStoredAsTheyAreWrittenOrNotAtAll() throws IOException {
        assertLoads(
                "berlin",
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
    void textIsStoredAsItIsWrittenOrNotAtAll() throws IOException {
        assertLoads(
                "lenient",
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

    static Stream<Arguments> ordinaryFiles() {
        List<String> both = List.of("(Ann,x)", "(Bob,y)");
        return Stream.of(
                arguments("strict", "name,note\nAnn,\"\"\nBob,\n", List.of("(Ann,\"\")", "(Bob,)")),
                arguments("strict", "note\n\"\"\n\n", List.of("(,\"\")")),
                arguments("strict", "name,note\nAnn,x\n\uFEFF\"Name\",note\nBob,y\n", both),
                arguments("strict", "name,note\nAnn,x,\nBob,y,\n", both),
                arguments("strict", "sep=;\r\nname;note\r\nAnn;x\r\nBob;y\r\n", both),
                arguments("strict", "name\tnote\nAnn\tx\nBob\ty\n", both),
                arguments("strict", "\"Our\" people, 2026\n;\nPage 1;\n\"name\";\"note\"\nAnn;x\nBob;y", both),
                arguments("bare", "Ann|x\nBob|y\n", both),
                arguments("bare", "Ann,a;b\nBob,y\n", List.of("(Ann,a;b)", "(Bob,y)")));
    }

    @ParameterizedTest
    @MethodSource("ordinaryFiles")
    void anOrdinaryFileLoads(String outlet, String text, List<String> rows) throws IOException {
        create(PEOPLE);

        assertThat(error(outlet, text.getBytes(UTF_8))).isNull();
        assertThat(rows()).isEqualTo(rows);
    }

    static Stream<Arguments> refusedFiles() throws IOException {
        byte[] csv = "name,note\nsecret,x\n".getBytes(UTF_8);
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(csv);
        }
        ByteArrayOutputStream zip = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(zip)) {
            out.putNextEntry(new ZipEntry("people.csv"));
            out.write(csv);
        }
        return Stream.of(
                arguments("lenient", gzip.toByteArray(), "gzip"),
                arguments("bare", utf8("secret;12,50\n"), "outlet's delimiter"),
                arguments("log", zip.toByteArray(), "ZIP"),
                arguments("one", utf8("id,name\n1,secret\n2,Name\n"), "or a repeated header"),
                arguments("lenient", HexFormat.of().parseHex("85018c03a1b2c3d4e5f60718010bff"), "PGP"),
                arguments("log", utf8("-----BEGIN PGP MESSAGE-----\n\nhQGMA6Gy\n"), "PGP"),
                arguments("lenient", "\uFEFFname,note\n".getBytes(UTF_16LE), "it is in UTF-16"),
                arguments("windows", utf8("name,note\nsecret,Müller\n"), "encoding to UTF-8"),
                arguments("strict", utf8("name,note\nsecret, \"a, b\"\n"), "a space before a quote"),
                arguments("strict", utf8("name,note\nAnn,x\nBob,y\nsecret, Eve,\n"), "an extra delimiter"),
                arguments("lenient", utf8("name,note\nAnn,x\nnote,name\ny,secret\n"), "another order"),
                arguments("lenient", utf8("secret,x\nname,note\nBob,y\n"), "not a header"),
                arguments("lenient", utf8("name,n\nsecret,1.000\n"), "decimalMark"),
                arguments("lenient", utf8("name,at\nsecret,2026-12-25T10:00+01:00\n"), "timeZone"),
                arguments("lenient", utf8("name,at\nsecret,25-Dec-26\n"), "outlet's century"),
                arguments("strict", utf8("name,n\nAnn,secret\n"), "Line 2, column n: the value is not valid"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("refusedFiles")
    void aRefusalNamesItsCauseAndNoValue(String outlet, byte[] file, String cause) throws IOException {
        create(PEOPLE + ", n int, at timestamp");

        DeliveryError error = error(outlet, file);

        assertThat(error).isNotNull();
        assertThat(error.code()).isEqualTo("bad-data");
        assertThat(error.description()).contains(cause).doesNotContain("secret");
        assertThat(rows()).isEmpty();
        assertThat(held()).isEmpty();
    }

    @Test
    void aShiftedRowThatWasSkippedIsStillBadOnItsOwn() throws IOException {
        create(PEOPLE);
        assertThat(error("lenient", utf8("name,note\nAnn,x\nBob,y\nSmith,Eve,\n")))
                .isNull();
        Message skipped = onlyHeld();

        DeliveryError error = node.outcome(node.send("lenient", skipped.name(), payload(skipped)))
                .error();

        assertThat(error).asString().contains("an extra delimiter");
        assertThat(rows()).containsExactly("(Ann,x)", "(Bob,y)");
    }

    @Test
    void textInASingleByteEncodingIsNotTakenForUtf8() throws IOException {
        create(PEOPLE);

        // The bytes of the first row are valid UTF-8 by chance.
        assertThat(error("windows", "name,note\nCAFÉ®,x\nMüller,y\n".getBytes(ISO_8859_1)))
                .isNull();

        assertThat(rows()).containsExactly("(CAFÉ®,x)", "(Müller,y)");
    }

    @Test
    void skippedRowsAreHeldWholeAndLoadOnceTheyAreCorrected() throws IOException {
        create("n int PRIMARY KEY, note text");
        String header = "\uFEFFsep=;\r\nN;Note\r\n";
        String refused = "secret;\"" + "long\r\n\"\"".repeat(20_000) + "\"\r\n1;secret\r\n";
        String good = IntStream.range(10, 15_000).mapToObj(n -> n + ";a\r\n").collect(Collectors.joining());
        Message message = node.settled(
                node.send("lenient", "people.csv", utf8(header + "1;a\r\n" + refused + good + "4;secret;x")));

        Message skipped = onlyHeld();
        assertThat(skipped.name()).isEqualTo("people.skipped.csv");
        assertThat(skipped.inbox()).isEqualTo("lenient");
        assertThat(Ids.timeOf(skipped.id())).isEqualTo(Ids.timeOf(message.id()));
        assertThat(payload(skipped)).isEqualTo(utf8(header + refused + "4;secret;x"));
        List<Event> history = node.client.journal().history(message.id());
        assertThat(Json.write(history)).contains(skipped.id().toString()).doesNotContain("secret");
        assertThat(rows()).hasSize(14_991);

        String corrected = new String(payload(skipped), UTF_8)
                .replace("\nsecret;", "\n2;")
                .replace("\n1;", "\n3;")
                .replace(";x", "");
        assertThat(error("lenient", utf8(corrected))).isNull();
        assertThat(rows()).hasSize(14_994);
        node.client.terminate(skipped.id(), Selection.all());
        node.awaitEmptyStores();
    }

    @Test
    void aLineInAnotherEncodingIsOneBadRowAndKeepsItsBytes() throws IOException {
        create(PEOPLE);
        String good = "host\ttext\n".repeat(500);

        assertThat(error("log", (good + "host\tcafé\n" + good + "host\t\u00F0\u009F").getBytes(ISO_8859_1)))
                .isNull();

        assertThat(rows()).hasSize(1_000);
        assertThat(payload(onlyHeld())).isEqualTo("host\tcafé\nhost\t\u00F0\u009F".getBytes(ISO_8859_1));
    }

    @Test
    void theSenderAndTheLogAreToldOfSkippedRows() throws Exception {
        create("n int");
        Path file = Files.writeString(node.home.resolve("numbers.csv"), "n\n1\nx\ny\n");

        PackagedProduct.Result sent = node.run("send", "--wait", "--inbox", "lenient", file.toString());

        sent.ok();
        assertThat(sent.err()).contains("Outlet lenient skipped 2 bad rows of numbers.csv");
        await().until(() -> node.log().contains("Outlet lenient skipped "));
        assertThat(node.run("resend", onlyHeld().id().toString()).err()).contains("Name an outlet", "--outlet");
    }

    @Test
    void heldRowsCanBeResentAsTheyAreOnceTheTableTakesThem() throws IOException {
        create("name varchar(3), note text");
        assertThat(error("wide", "\uFEFFtitle\nname,note\nAnn,x\nJürgen,😀\n".getBytes(UTF_16LE)))
                .isNull();
        sql("ALTER TABLE t ALTER name TYPE text");

        assertThat(node.outcome(node.client.resend(onlyHeld().id(), "wide")).state())
                .isEqualTo(State.DELIVERED);

        assertThat(rows()).containsExactly("(Ann,x)", "(Jürgen,😀)");
        node.awaitEmptyStores();
    }

    @Test
    void aLoadThatFailsOrIsTerminatedLeavesNoHeldRows() throws Exception {
        create("n int PRIMARY KEY");
        assertThat(error("lenient", utf8("n\n1\n" + "x\n".repeat(101)))).isNotNull();
        node.client.terminateAll(Selection.all());

        try (Handle other = database.open()) {
            other.begin().execute("INSERT INTO t VALUES (1)");
            Message message = node.send("lenient", "f", utf8("n\n1\nx\n"));
            await().until(() ->
                    !query("SELECT pid FROM pg_locks WHERE NOT granted").isEmpty());
            node.client.terminate(message.id(), Selection.all());
            other.rollback();
        }

        awaitNoLocks();
        node.awaitEmptyStores();
        assertThat(held()).isEmpty();
        assertThat(rows()).isEmpty();
    }

    @Test
    void aRowThatATriggerDropsOrRefusesIsHeld() throws IOException {
        create(PEOPLE);
        trigger("IF NEW.name = 'Bob' THEN RETURN NULL; ELSIF NEW.name = 'Eve' THEN RAISE 'No %', NEW.note; END IF");

        Message message = node.settled(node.send("lenient", "f", utf8("name,note\nBob,y\nAnn,x\nEve,secret\n")));

        assertThat(rows()).containsExactly("(Ann,x)");
        assertThat(payload(onlyHeld())).isEqualTo(utf8("name,note\nBob,y\nEve,secret\n"));
        assertThat(Json.write(node.client.journal().history(message.id())))
                .contains("triggersDropRows")
                .doesNotContain("secret");
    }

    @Test
    void aTableWithRowLevelSecurityLoadsTheRowsThatItsPoliciesAllow() throws IOException {
        create("n int GENERATED ALWAYS AS IDENTITY, \"who?\" varchar(3), tags int[]");
        sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t WITH CHECK (n < 10)");

        Message message = node.settled(
                node.send("lenient", "f", utf8("n,who?,tags\n1,Ann,{1}\n10,Bob,\n2,,\n3,Eve,{secret}\n4,a\\b,\n")));

        assertThat(rows()).containsExactly("(1,Ann,{1})", "(2,,)", "(4,\"a\\\\b\",)");
        assertThat(payload(onlyHeld())).isEqualTo(utf8("n,who?,tags\n10,Bob,\n3,Eve,{secret}\n"));
        assertThat(Json.write(node.client.journal().history(message.id())))
                .contains("Line 3: a row-level security policy", "Line 5, column tags")
                .doesNotContain("secret");
    }

    @Test
    void aStatementThatNeverEndsFailsTheAttemptAndReleasesItsLocks() throws IOException {
        create(PEOPLE);
        trigger("PERFORM pg_sleep(3600)");

        assertThat(error("hasty", utf8("name,note\nAnn,x\n")))
                .extracting(DeliveryError::category)
                .isEqualTo(DeliveryError.Category.TRANSIENT);

        try {
            awaitNoLocks();
        } finally {
            query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'loader'");
        }
    }

    /** Loads one file, in which each case has a row and a column of its own. */
    private static void assertLoads(String outlet, Case... cases) throws IOException {
        create("n int"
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

        assertThat(error(outlet, utf8(file.toString()))).isNull();

        SoftAssertions.assertSoftly(softly -> database.useHandle(handle -> {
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

    private static void awaitNoLocks() {
        await().until(() -> query("SELECT mode FROM pg_locks WHERE relation = CAST('t' AS regclass)")
                .isEmpty());
    }

    private static @Nullable DeliveryError error(String outlet, byte[] file) throws IOException {
        return node.outcome(node.send(outlet, "f", file)).error();
    }

    private static List<Message> held() throws IOException {
        return node.client.messages(Query.all().state(State.HELD)).items();
    }

    private static Message onlyHeld() throws IOException {
        assertThat(held()).hasSize(1);
        return held().get(0);
    }

    private static byte[] payload(Message message) throws IOException {
        try (InputStream bytes = node.client.payload(message)) {
            return bytes.readAllBytes();
        }
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }

    private static void create(String columns) {
        sql("CREATE TABLE t (" + columns + "); GRANT INSERT ON t TO loader");
    }

    private static void trigger(String body) {
        sql(
                "CREATE OR REPLACE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + body
                        + "; RETURN NEW; END $$; CREATE TRIGGER guard BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION guard()");
    }

    private static List<String> rows() {
        return query("SELECT CAST(t AS text) FROM t ORDER BY 1");
    }

    private static List<String> query(String sql) {
        return database.withHandle(
                handle -> handle.select(sql).mapTo(String.class).list());
    }

    private static void sql(String statements) {
        database.useHandle(handle -> {
            try (Statement statement = handle.getConnection().createStatement()) {
                statement.execute(statements);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
