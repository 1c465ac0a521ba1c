package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.Ids;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each outlet has an inbox of its own name, and loads the table {@code t}, which each test creates as it needs it. */
class WhenATableCannotTakeARowIT {
    private static final String CSV = "format: csv, header: true";
    private static final String PEOPLE = "name text, note text";
    private static final Map<String, String> OUTLETS = Map.of(
            "lenient", CSV + ", maxBadRows: 100", "wide", CSV + ", maxBadRows: 100, encoding: UTF-16LE, skipLines: 1");

    private static NodeProcess node;
    private static EmbeddedPostgres postgres;
    private static Jdbi database;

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
    void skippedRowsAreHeldWholeAndLoadOnceTheyAreCorrected() throws IOException {
        create("n int PRIMARY KEY, note text");
        String header = "\uFEFFsep=;\r\nN;Note\r\n";
        String refused = "secret;\"" + "long\r\n\"\"".repeat(20_000) + "\"\r\n1;secret\r\n";
        String good = IntStream.range(10, 15_000).mapToObj(n -> n + ";a\r\n").collect(Collectors.joining());
        Message message = node.awaitSettled(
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

        assertThat(node.awaitDelivery(node.client.resend(onlyHeld().id(), "wide"))
                        .state())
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

    private static void awaitNoLocks() {
        await().until(() -> query("SELECT mode FROM pg_locks WHERE relation = CAST('t' AS regclass)")
                .isEmpty());
    }

    private static @Nullable DeliveryError error(String outlet, byte[] file) throws IOException {
        return node.awaitDelivery(node.send(outlet, "f", file)).error();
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
