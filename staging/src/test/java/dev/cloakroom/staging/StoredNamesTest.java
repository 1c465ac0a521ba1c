package dev.cloakroom.staging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.folder.WorkFile;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.staging.s3.S3Store;
import dev.cloakroom.xa.EarlyPrepareXaResource;
import dev.cloakroom.xa.TargetDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins the names and formats that other nodes, later releases and the console read. Renaming Java code must not change
 * them. {@link OutletFolderTest} pins the file {@code .cloakroom/accept}.
 */
class StoredNamesTest {
    private static final String ID = "01234567-89ab-7def-8123-456789abcdef";
    private static final String ANY_UUID = "[0-9a-f-]{36}";

    private final XaFixture rig = XaFixture.SHARED;
    private Path root;
    private Path work;
    private TransactionalFolder folder;

    @BeforeEach
    void createFolder(@TempDir Path home) throws IOException {
        root = home;
        work = home.resolve(".cloakroom");
        folder = new TransactionalFolder(root, rig.coordinator);
        folder.create();
    }

    @AfterEach
    void closeFolder() {
        folder.close();
    }

    @Test
    void theFilesOfAPreparedDelivery() {
        Map<String, String> files = new HashMap<>();
        rig.commit(() -> {
            placeFile();
            XaPhaseHook.enlist("prepare", () -> {
                for (String name : work.toFile().list()) {
                    files.put(name, Files.readString(work.resolve(name)));
                }
            });
        });

        String reservation = "4f10710e-3152-38a6-b602-52c486675f4f.name";
        assertThat(files).containsKey(reservation);
        Matcher intent = Pattern.compile("""
                        cloakroom-intent 1
                        xid 131077 ([0-9a-f]+) ([0-9a-f]+)
                        file (test-[0-9a-f]{16}\\.[0-9a-f-]{36}\\.part)
                        target Day/a%20b\\.txt
                        fallback Day/other\\.txt
                        """).matcher(files.get(reservation));
        assertThat(intent.matches()).as(files.get(reservation)).isTrue();
        String intentFile = UUID.nameUUIDFromBytes((intent.group(1) + intent.group(2)).getBytes(UTF_8)) + ".intent";
        assertThat(files)
                .containsOnlyKeys("id", reservation, intentFile, intent.group(3))
                .containsEntry(intentFile, intent.group());
        assertThat(files.get("id")).matches(ANY_UUID + "\n");
    }

    @Test
    void aStoredIntentIsReadAndKeepsItsWorkFile() throws IOException {
        Path promised = Files.createFile(work.resolve("test-ended.1.part"));
        Path abandoned = Files.createFile(work.resolve("test-ended.2.part"));
        Files.writeString(work.resolve(ID + ".intent"), """
                cloakroom-intent 1
                xid 131077 0a0b 0c
                file test-ended.1.part
                target Day/a%20b.txt
                fallback Day/other.txt
                """);

        folder.deleteAbandonedFiles();

        assertThat(promised).exists();
        assertThat(abandoned).doesNotExist();
    }

    @Test
    void theFilesOfAFolderStore() throws IOException {
        PayloadStore store = new FolderStore(folder, 0);
        try (PayloadStore.Draft draft = store.draft(UUID.fromString(ID), 0)) {
            draft.finish(false);
        }
        assertThat(work.toFile().list()).containsExactlyInAnyOrder("id", ID + ".draft");

        rig.commit(() -> store.enlist(UUID.fromString(ID), 0));
        assertThat(root.toFile().list()).containsExactlyInAnyOrder(".cloakroom", ID);
    }

    @Test
    void theResourceNamesInTheTransactionLog() throws IOException {
        AtomicReference<byte[]> decision = new AtomicReference<>();
        try (TargetDatabase target = new TargetDatabase("outlet", rig.database, rig.coordinator)) {
            rig.commit(() -> {
                placeFile();
                String transactionId = rig.coordinator.transactionId();
                EarlyPrepareXaResource branch = target.begin();
                branch.connection().createStatement().execute("SELECT 1");
                branch.prepareEarly();
                Jdbi.create(rig.enlisted).useHandle(handle -> handle.execute("SELECT 1"));
                XaPhaseHook.enlist(
                        "commit",
                        () -> decision.set(Jdbi.create(rig.plain)
                                .withHandle(handle -> handle.select(
                                                "SELECT record FROM cloakroom.transaction_log WHERE id = ?",
                                                transactionId)
                                        .mapTo(byte[].class)
                                        .one())));
            });
        }

        // Narayana ends each string with a zero byte.
        assertThat(new String(decision.get(), ISO_8859_1))
                .contains("database\0", "folder " + folder.identity() + "\0")
                .containsPattern("table in \\d+/\\d+/cloakroom\\x00");
    }

    @Test
    void theIdentityOfThePostgresStore() {
        assertThat(new PostgresStore(rig.unsynced, rig.enlisted, 0).identity()).isEqualTo("postgres");
    }

    @Test
    void theObjectsOfAnS3Store() throws IOException {
        List<String> objectRequests = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.getRequestBody().readAllBytes();
                if (exchange.getRequestURI().getQuery() == null) {
                    objectRequests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
                }
                // This body serves as an empty listing, and as the store's identity.
                byte[] body = "<Empty/>".getBytes(UTF_8);
                exchange.getResponseHeaders().set("Connection", "close");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        try {
            URI endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
            S3Settings settings = new S3Settings("bucket", "prefix/", endpoint, "us-east-1", "key", "secret");
            try (PayloadStore.Draft draft = new S3Store(settings, false, root, 1_000).draft(UUID.fromString(ID), 0)) {
                for (int piece = 0; piece < 2; piece++) {
                    draft.write(new byte[10], 0, 10);
                    draft.checkpoint().run();
                }
                draft.finish(true);
            }
        } finally {
            server.stop(0);
        }

        assertThat(objectRequests)
                .containsExactly(
                        "GET /bucket/prefix/.cloakroom-id",
                        "PUT /bucket/prefix/" + ID + ".0",
                        "PUT /bucket/prefix/" + ID + ".10",
                        "PUT /bucket/prefix/" + ID);
    }

    @Test
    void theJsonOfAStoresSpace() {
        assertThat(Json.write(new QuotaManager.Space(1L, 2L, 3L, 4L)))
                .isEqualTo("{\"quota\":1,\"diskSize\":2,\"diskFree\":3,\"minFree\":4}");
    }

    private void placeFile() throws IOException {
        try (WorkFile file = folder.newFile()) {
            file.sync();
            assertThat(file.placeIfFree(RelativePath.of("Day", "a b.txt"), RelativePath.of("Day", "other.txt")))
                    .isTrue();
        }
    }
}
