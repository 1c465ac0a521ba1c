package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Query;
import dev.cloakroom.testkit.LocalS3;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The crash matrix for steps. Each case halts the node while an archive is unpacked or committed, or while an outlet sends its result. */
@Tag("long")
class WhenTheNodeHaltsInAnArchiveIT {
    /** Methods at which the node can halt, besides the steps of a commit. */
    private static final List<List<String>> POINTS = List.of(
            List.of("dev.cloakroom.routes.receive.TemporaryDrafts", "next"),
            List.of("dev.cloakroom.routes.receive.TemporaryDrafts", "discard"),
            List.of("dev.cloakroom.routes.receive.TemporaryDrafts", "trim"),
            List.of("dev.cloakroom.sql.upload.UploadDao", "addResults"),
            List.of("dev.cloakroom.connectors.s3.ObjectWriter", "begin"),
            List.of("dev.cloakroom.connectors.s3.ObjectWriter", "writePart"),
            List.of("dev.cloakroom.connectors.s3.ObjectWriter", "sendIfUnchanged"));

    private static NodeProcess node;
    private static LocalS3 s3;

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("minio");
        PackagedProduct.requireProgram("zip");
        node = new NodeProcess("");
        s3 = new LocalS3(node.home.resolve("s3"));
        node.configure("""
                stores: { disk: { type: folder, path: staging }, db: { type: postgres } }
                inboxes:
                  disk: { steps: &steps [{ type: unzip }, { type: gunzip }] }
                  db: { store: db, steps: *steps }
                outlets:
                  lake: %s
                """.formatted(s3.yaml()
                .replace(" }", ", key: '{prop_archive}/{name}', ifExists: rename, steps: [{ type: gzip }] }")));
        Files.write(node.home.resolve("a"), PackagedProduct.bytes(9 << 20));
        node.shell("seq 9 > b; seq 99 > c; gzip a b c; zip -q three.zip a.gz b.gz c.gz")
                .ok();
        CrashPoint.install(node, POINTS);
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            s3.close();
            node.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "disk, receive after next, 0",
        "db, receive after discard, 0",
        "disk, receive after trim, 0",
        "db, receive after addResults, 0",
        "disk, receive after prepare folder, 0",
        "disk, receive after prepare broker, 0",
        "db, receive after prepare database, 0",
        "disk, receive after log, 3",
        "disk, receive after commit folder, 3",
        "db, receive after commit database, 3",
        "disk, send after begin, 3",
        "disk, send after writePart, 3",
        "db, send after sendIfUnchanged, 3"
    })
    void allMessagesOfTheArchiveArriveOrNoneAndNothingIsLeft(String inbox, String point, int messages)
            throws Exception {
        String name = UUID.randomUUID().toString();
        CrashPoint.arm(node, point);
        node.shell("curl -s -H 'Idempotency-Key: " + name + "' -T three.zip $CLOAKROOM_URL/v1/inboxes/" + inbox + "/"
                + name);
        assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);

        node.start().awaitEmptyStores();

        assertThat(node.client.messages(Query.all().limit(1_000)).items())
                .filteredOn(message -> name.equals(message.properties().get("archive")))
                .hasSize(messages);
        await().untilAsserted(() ->
                assertThat(s3.keys()).filteredOn(key -> key.startsWith(name)).hasSize(messages));
        await().untilAsserted(() -> assertThat(s3.client()
                        .listMultipartUploads(
                                request -> request.bucket(LocalS3.BUCKET).prefix(name + "/a.gz"))
                        .uploads())
                .isEmpty());
        assertThat(node.shell("find staging cloakroom-data/spool -type f ! -name id || true")
                        .out())
                .isEmpty();
    }
}
