package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.State;
import dev.cloakroom.staging.encryption.KeyFile;
import jakarta.jms.JMSContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A node starts on a restored backup, on the data of each release so far, and on the data of a later release. */
class WhenStoredStateIsOpenedIT {
    private static final Path FIXTURES = Path.of("src/test/resources/releases").toAbsolutePath();
    private static final String YAML = NodeProcess.BROKER + """
            node: kept
            history: 36500d
            stores:
              disk: { type: folder, path: cloakroom-data/staging }
              db: { type: postgres }
              encrypted: { type: postgres, encryption: { keys: test-keys.json } }
            inboxes: { disk: { uploadExpiry: 36500d }, db: { store: db }, encrypted: { store: encrypted }, stuck: {}, queued: {} }
            outlets:
              out: { type: folder, path: out, filter: "inbox IN ('disk', 'db', 'encrypted')" }
              down: { type: folder, path: down, filter: inbox = 'stuck', retry: { attempts: 1 } }
              workers: { type: queue, filter: inbox = 'queued', fetchTimeout: 36000d }
            """;
    private static final String[] PIECE = {"Tus-Resumable", "1.0.0", "Content-Type", "application/offset+octet-stream"};

    /** The payloads that the fixture of 0.1.0 lacks. Each is named after its inbox. The large ones are not inline. */
    private static final List<String> LATER_PAYLOADS =
            List.of("encrypted", "encrypted-large", "disk-large", "db-large");

    private Path home;
    private EmbeddedPostgres postgres;

    @BeforeEach
    void start() throws Exception {
        PackagedProduct.requireProgram("pg_dump");
        home = PackagedProduct.newHome();
        postgres = EmbeddedPostgres.start(home.resolve("postgres"), System.getenv());
    }

    @AfterEach
    void stop() throws IOException {
        if (postgres != null) {
            postgres.close();
            FileUtils.deleteDirectory(home.toFile());
        }
    }

    @Test
    @Tag("long")
    void aDumpOfTheCatalogAndACopyOfTheStoreOpenWithoutTheBroker() throws Exception {
        try (NodeProcess lost = node("lost").start()) {
            fill(lost);
            shell(
                    lost,
                    "lost",
                    "pg_dump --schema cloakroom --no-owner --file '%s/catalog.sql'; cp -a cloakroom-data/staging test-keys.json '%1$s'"
                            .formatted(home));
        }
        try (NodeProcess restored = node("restored")) {
            shell(
                    restored,
                    "restored",
                    "psql -q1 --set ON_ERROR_STOP=1 --file '%s/catalog.sql'; mkdir cloakroom-data; cp -a '%1$s/staging' cloakroom-data; cp '%1$s/test-keys.json' ."
                            .formatted(home));
            // The database could not serve this many nodes if they were alive.
            shell(
                    restored,
                    "restored",
                    "psql -c \"INSERT INTO cloakroom.node (life, name, seen_at) SELECT 'gone-' || n, n, now() - INTERVAL '1 hour' FROM generate_series(1, 9) n\"");
            assertThat(restored.start().run("check").status()).isOne();
            restored.run("check", "--repair").ok();
            finishAndVerify(restored, LATER_PAYLOADS);
        }
    }

    static List<String> releases() {
        return PackagedProduct.fileNames(FIXTURES);
    }

    @ParameterizedTest
    @MethodSource("releases")
    void theDataOfEachReleaseOpensIntact(String fixture) throws Exception {
        try (NodeProcess node = node("old")) {
            shell(
                    node,
                    "old",
                    "tar -xzf '" + FIXTURES.resolve(fixture)
                            + "' --no-same-owner; psql -q -v ON_ERROR_STOP=1 -f catalog.sql");
            finishAndVerify(
                    node.start(),
                    Stream.concat(
                                    Stream.of("in-doubt"),
                                    fixture.startsWith("0.1.0") ? Stream.empty() : LATER_PAYLOADS.stream())
                            .toList());
        }
    }

    /** Creates a fixture. It has a commit decision in the log, and that transaction's broker branch is prepared. */
    @Test
    @EnabledIfSystemProperty(named = "fixture", matches = ".+")
    void aFixtureOfThisReleaseIsMade() throws Exception {
        try (NodeProcess node = node("new")) {
            CrashPoint.install(node);
            fill(node.start());
            CrashPoint.arm(node, "receive after commit database");
            assertThatThrownBy(() -> node.send("disk", "in-doubt", bytes("in-doubt")))
                    .isInstanceOf(IOException.class);
            assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
            shell(node, "new", """
                    pg_dump --schema cloakroom --no-owner | sed "s#$PWD/##g" >catalog.sql
                    tar -czf '%s/%s.tar.gz' --owner 0 --group 0 --exclude ballast --exclude lock catalog.sql test-keys.json cloakroom-data out""".formatted(FIXTURES, System.getProperty("fixture")));
        }
    }

    @Test
    void theDataOfALaterReleaseIsRejectedAndNotChanged() throws Exception {
        try (NodeProcess node = node("later")) {
            Files.writeString(Files.createDirectories(node.data("")).resolve("format"), "2\n");
            assertRefused(node, "The data folder");
            assertThat(PackagedProduct.fileNames(node.data(""))).containsExactly("format");

            Files.delete(node.data("format"));
            shell(
                    node,
                    "later",
                    "tar -xzOf '" + FIXTURES.resolve(releases().get(0)) + "' catalog.sql | psql -q\n"
                            + "psql -c \"INSERT INTO cloakroom.flyway_schema_history VALUES (999, '999', 'later', 'SQL', 'V999__later.sql', 0, '', now(), 0, TRUE)\"");
            String dump = "pg_dump | grep -v restrict";
            String before = shell(node, "later", dump);
            assertRefused(node, "The database's schema");
            assertThat(shell(node, "later", dump)).isEqualTo(before);
        }
    }

    private static void assertRefused(NodeProcess node, String what) throws Exception {
        PackagedProduct.Result failedStart = node.startAndAwaitExit();
        assertThat(failedStart.err()).contains(what, "is from a later release");
        assertThat(failedStart.status()).isEqualTo(2);
    }

    /** Creates messages that are pending, suspended, waiting for a consumer and prepared, and an unfinished upload. */
    private static void fill(NodeProcess node) throws Exception {
        node.client.pause("out");
        FileUtils.deleteDirectory(node.home.resolve("down").toFile());
        for (String inbox : List.of("disk", "db", "queued")) {
            node.send(inbox, inbox, bytes(inbox));
        }
        for (String name : LATER_PAYLOADS) {
            node.send(name.replace("-large", ""), name, bytes(name));
        }
        assertThat(node.awaitSettled(node.send("stuck", "stuck", bytes("stuck")))
                        .state())
                .isEqualTo(State.SUSPENDED);
        OpenTransaction transaction = node.client.begin();
        transaction.send(
                "disk", Parcel.of(new ByteArrayInputStream(bytes("prepared"))).name("prepared"));
        assertThat(node.post("/v1/transactions/" + transaction.id() + "/prepare", "")
                        .statusCode())
                .isEqualTo(200);
        assertThat(halfUpload(node, Arrays.copyOf(bytes("half"), 1_000)).statusCode())
                .isEqualTo(201);
        // The audit ignores very recent changes.
        Thread.sleep(2_000);
    }

    private static void finishAndVerify(NodeProcess node, List<String> more) throws Exception {
        assertThat(node.client.status().outlets().get("out").paused()).isTrue();
        node.client.resume("out");
        assertThat(node.client.retryAll(Selection.all()).count()).isOne();
        node.client.commit(node.client.unsettledTransactions().get(0).id());
        String upload = "/v1/uploads/"
                + NodeProcess.json(node.get("/console/underway"), JsonNode.class)
                        .at("/uploads/0/id")
                        .asText();
        assertThat(node.request(
                                "PATCH",
                                upload,
                                Arrays.copyOfRange(bytes("half"), 1_000, 4_000),
                                ArrayUtils.addAll(PIECE, "Upload-Offset", "1000"))
                        .statusCode())
                .isEqualTo(204);
        try (JMSContext jms = node.broker().createContext()) {
            Placeholder placeholder = Json.read(
                    jms.createConsumer(jms.createQueue("workers")).receiveBody(String.class, 60_000),
                    Placeholder.class);
            assertThat(node.get(placeholder.dataref().getPath()).body()).isEqualTo(bytes("queued"));
            node.post(placeholder.ackurl().getPath(), "");
        }

        node.awaitEmptyStores();
        assertThat(node.home.resolve("down/stuck")).hasBinaryContent(bytes("stuck"));
        assertThat(PackagedProduct.fileNames(node.home.resolve("out")))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Stream.of("disk", "db", "prepared", "half"), more.stream())
                                .toList())
                .allSatisfy(name -> assertThat(node.home.resolve("out/" + name)).hasBinaryContent(bytes(name)));
    }

    private static HttpResponse<byte[]> halfUpload(NodeProcess node, byte[] start) throws Exception {
        return node.request(
                "POST",
                "/v1/inboxes/disk/half",
                start,
                ArrayUtils.addAll(PIECE, "Upload-Length", "4000", "Idempotency-Key", "half"));
    }

    private static byte[] bytes(String name) {
        return name.repeat(name.endsWith("-large") ? 5_000 : 1_000).getBytes(UTF_8);
    }

    /** Creates a node with a new database of this name. */
    private NodeProcess node(String database) throws IOException {
        Jdbi.create(postgres.url(), EmbeddedPostgres.USER, postgres.password())
                .useHandle(handle -> handle.execute("CREATE DATABASE \"" + database + "\""));
        NodeProcess node = new NodeProcess(YAML
                + "database: { url: '%s', user: cloakroom, password: '%s' }"
                        .formatted(postgres.url().replaceFirst("postgres$", database), postgres.password()));
        KeyFile.create(node.home.resolve("test-keys.json"));
        return node;
    }

    private String shell(NodeProcess node, String database, String script) throws Exception {
        Files.writeString(
                home.resolve("service"),
                Files.readString(home.resolve("postgres/pg_service.conf"))
                        .replace("dbname=postgres", "dbname=" + database));
        return node.shell("export PGSERVICEFILE='" + home.resolve("service") + "' PGSERVICE=cloakroom\n" + script)
                .ok();
    }
}
