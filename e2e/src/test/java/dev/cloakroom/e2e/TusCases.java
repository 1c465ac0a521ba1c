package dev.cloakroom.e2e;

import static dev.cloakroom.e2e.TusUpload.base64;
import static dev.cloakroom.e2e.TusUpload.header;
import static dev.cloakroom.e2e.WhenASenderUploadsIT.node;
import static dev.cloakroom.e2e.WhenASenderUploadsIT.out;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.testkit.FaultyProxy;
import io.tus.java.client.TusClient;
import io.tus.java.client.TusURLMemoryStore;
import io.tus.java.client.TusUploader;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The requirements of tus 1.0.0, and the official tus clients. */
abstract class TusCases {
    private static final byte[] BYTES = PackagedProduct.bytes(300_000);
    private static final int SIZE = BYTES.length;

    @Test
    void optionsListsTheVersionAndTheExtensions() throws Exception {
        HttpResponse<byte[]> response =
                node.request("OPTIONS", "/v1/inboxes/disk", new byte[0], "Tus-Resumable", "0.2.2");

        assertThat(Stream.of("Tus-Version", "Tus-Max-Size").map(name -> header(response, name)))
                .containsExactly("1.0.0", "100000000");
        assertThat(header(response, "Tus-Checksum-Algorithm")).contains("sha1");
        assertThat(header(response, "Tus-Extension").split(","))
                .containsExactlyInAnyOrder(
                        "creation",
                        "creation-with-upload",
                        "creation-defer-length",
                        "expiration",
                        "checksum",
                        "termination",
                        "concatenation");
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void chunksBecomeOneMessageEvenIfTheLastIsRepeated(String inbox) throws Exception {
        String metadata = "filename " + base64("größe 5%" + inbox) + ",filetype " + base64("text/csv") + ",sender "
                + base64("Zoë") + ",Cost-Centre " + base64("7") + ",urgent";
        TusUpload upload = TusUpload.create(node, inbox, "Upload-Length", "" + SIZE, "Upload-Metadata", metadata)
                .append(BYTES, 0, 10_001);

        HttpResponse<byte[]> head = upload.send("HEAD");
        assertThat(Stream.of("Upload-Offset", "Upload-Length", "Upload-Metadata", "Cache-Control")
                        .map(name -> header(head, name)))
                .containsExactly("10001", "300000", metadata, "no-store");
        assertThat(node.get("/v1/messages/" + upload.id()).statusCode()).isEqualTo(404);
        HttpResponse<byte[]> conflict = upload.patch(BYTES, 5, 10);
        assertThat(conflict.statusCode()).isEqualTo(409);
        assertThat(DateTimeFormatter.RFC_1123_DATE_TIME.parse(header(conflict, "Upload-Expires"), Instant::from))
                .isAfter(Instant.now().plus(Duration.ofHours(23)));

        Message message = upload.append(BYTES, 10_001, 10_001)
                .append(BYTES, 10_001, SIZE)
                .append(BYTES, SIZE, SIZE)
                .awaitDelivered();
        assertThat(upload.patch(BYTES, 10_001, SIZE).statusCode()).isEqualTo(409);
        assertThat(upload.offset()).isEqualTo(SIZE);
        assertThat(node.messagesNamed("größe 5%" + inbox)).hasSize(1);
        assertThat(out.resolve(message.name())).hasBinaryContent(BYTES);
        assertThat(message)
                .extracting(Message::contentType, Message::sender, Message::properties)
                .containsExactly("text/csv", "Zoë", Map.of("cost_centre", "7", "urgent", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aCreationCanIncludeBytesOrDeferItsLength(String inbox) throws Exception {
        assertThat(TusUpload.of(node, inbox, "empty", 0).awaitDelivered().size())
                .isZero();

        HttpResponse<byte[]> creation = TusUpload.request(
                node,
                "POST",
                "/v1/inboxes/" + inbox,
                Arrays.copyOf(BYTES, 7),
                TusUpload.with(TusUpload.BYTES, "Upload-Defer-Length", "1"));
        TusUpload upload = TusUpload.fromResponse(node, creation).append(BYTES, 7, SIZE);
        assertThat(header(creation, "Upload-Offset")).isEqualTo("7");
        assertThat(header(creation, "Upload-Expires")).isNotNull();
        assertThat(header(upload.send("HEAD"), "Upload-Defer-Length")).isEqualTo("1");
        assertThat(upload.patch(BYTES, SIZE, SIZE, "Upload-Length", "5").statusCode())
                .isEqualTo(413);

        assertThat(out.resolve(upload.append(BYTES, SIZE, SIZE, "Upload-Length", "" + SIZE)
                        .awaitDelivered()
                        .name()))
                .hasBinaryContent(BYTES);
        assertThat(upload.patch(BYTES, SIZE, SIZE, "Upload-Length", "300001").statusCode())
                .isEqualTo(400);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aChunkWithAWrongChecksumIsDiscarded(String inbox) throws Exception {
        byte[] large = PackagedProduct.bytes(9_000_000);
        String right = "sha1 " + Base64.getEncoder().encodeToString(PackagedProduct.digest("SHA-1", large));
        TusUpload upload = TusUpload.of(node, inbox, "checked-" + inbox, large.length);

        assertThat(upload.patch(new byte[large.length], 0, large.length, "Upload-Checksum", right)
                        .statusCode())
                .isEqualTo(460);
        assertThat(upload.patch(large, 0, 5, "Upload-Checksum", "sha3 AAAA").statusCode())
                .isEqualTo(400);
        assertThat(upload.offset()).isZero();
        assertThat(out.resolve(upload.append(large, 0, large.length, "Upload-Checksum", right)
                        .awaitDelivered()
                        .name()))
                .hasBinaryContent(large);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void partialUploadsAreJoinedOnce(String inbox) throws Exception {
        byte[] tail = Arrays.copyOfRange(BYTES, 100, SIZE);
        TusUpload first = TusUpload.of(node, inbox, "piece", 100, "Upload-Concat", "partial")
                .append(BYTES, 0, 100);
        TusUpload none = TusUpload.of(node, inbox, "piece", 0, "Upload-Concat", "partial");
        TusUpload second = TusUpload.of(node, inbox, "piece", tail.length, "Upload-Concat", "partial");
        String concat = "final;" + first.path() + " " + none.path() + " " + node.url(second.path());

        assertThat(TusUpload.request(node, "POST", "/v1/inboxes/" + inbox, new byte[0], "Upload-Concat", concat)
                        .statusCode())
                .isEqualTo(400);
        assertThat(header(second.append(tail, 0, tail.length).send("HEAD"), "Upload-Concat"))
                .isEqualTo("partial");
        TusUpload whole = TusUpload.create(
                node, inbox, "Upload-Concat", concat, "Repr-Digest", PackagedProduct.sha256Field(BYTES));

        assertThat(TusUpload.create(node, inbox, "Upload-Concat", concat)).isEqualTo(whole);
        assertThat(out.resolve(whole.awaitDelivered().name())).hasBinaryContent(BYTES);
        HttpResponse<byte[]> head = whole.send("HEAD");
        assertThat(Stream.of("Upload-Offset", "Upload-Length", "Upload-Concat").map(name -> header(head, name)))
                .containsExactly("300000", "300000", concat);
        assertThat(whole.patch(BYTES, SIZE, SIZE).statusCode()).isEqualTo(403);
        assertThat(node.messagesNamed("piece")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aTerminatedExpiredOrMismatchedUploadLeavesNoBytes(String store) throws Exception {
        TusUpload terminated = TusUpload.of(node, store, "gone", SIZE).append(BYTES, 0, 100_000);
        TusUpload expired = TusUpload.of(node, "brief-" + store, "gone", SIZE).append(BYTES, 0, 100_000);
        TusUpload wrong =
                TusUpload.of(node, store, "gone", SIZE, "Repr-Digest", PackagedProduct.sha256Field(new byte[1]));

        assertThat(TusUpload.request(node, "POST", terminated.path(), new byte[0], "X-HTTP-Method-Override", "DELETE")
                        .statusCode())
                .isEqualTo(204);
        assertThat(NodeProcess.problem(wrong.patch(BYTES, 0, SIZE)).code()).isEqualTo("digest-mismatch");
        node.awaitEmptyStores();
        for (TusUpload upload : List.of(terminated, expired, wrong)) {
            assertThat(upload.send("HEAD").statusCode()).isEqualTo(404);
            assertThat(header(upload.send("HEAD"), "Upload-Offset")).isNull();
        }
        assertThat(node.messagesNamed("gone")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Tus-Resumable: 0.2.2; Upload-Length: 5                          | 412
            Upload-Length: 5                                                | 412
            Tus-Resumable: 1.0.0                                            | 400
            Tus-Resumable: 1.0.0; Upload-Length: -1                         | 400
            Tus-Resumable: 1.0.0; Upload-Defer-Length: 2                    | 400
            Tus-Resumable: 1.0.0; Upload-Length: 100000001                  | 413
            Tus-Resumable: 1.0.0; Upload-Length: 99999999999999999999999    | 413
            Tus-Resumable: 1.0.0; Upload-Length: 5; Upload-Metadata: a !    | 400
            Tus-Resumable: 1.0.0; Upload-Length: 5; Upload-Metadata: a,a    | 400
            Tus-Resumable: 1.0.0; Upload-Length: 5; Upload-Metadata: filename Li4= | 400
            """)
    void anInvalidCreationIsRejected(String headers, int status) throws Exception {
        HttpResponse<byte[]> response = node.request("POST", "/v1/inboxes/disk", new byte[0], headers.split("[:;] "));

        assertThat(NodeProcess.problem(response).status()).isEqualTo(status);
        assertThat(header(response, status == 412 ? "Tus-Version" : "Tus-Resumable"))
                .isEqualTo("1.0.0");
    }

    @Test
    void anUploadsUrlIsRelativeSoThatItWorksBehindAProxy() throws Exception {
        assertThat(header(
                        TusUpload.request(node, "POST", "/v1/inboxes/disk", new byte[0], "Upload-Length", "0"),
                        "Location"))
                .startsWith("/v1/uploads/");
    }

    @Test
    void anUploadIsAbortedOnlyAtTheExpectedOffset() throws Exception {
        TusUpload moved = TusUpload.of(node, "disk", "moved", 10).append(BYTES, 0, 7);
        TusUpload finished = TusUpload.of(node, "disk", "finished", 7).append(BYTES, 0, 7);

        assertThat(abort(moved, 5).statusCode()).isEqualTo(409);
        assertThat(abort(finished, 7).statusCode()).isEqualTo(409);
        assertThat(List.of(moved.offset(), finished.offset())).containsOnly(7L);
        assertThat(abort(moved, 7).statusCode()).isEqualTo(204);
    }

    private static HttpResponse<byte[]> abort(TusUpload upload, long offset) throws Exception {
        return TusUpload.request(node, "DELETE", upload.path(), new byte[0], "Cloakroom-Expected-Offset", "" + offset);
    }

    @Test
    void theJavaScriptClientIsToldWhetherItsRepeatHadTheSameBytes() throws Exception {
        Path modules = PackagedProduct.CHECKOUT.resolve("e2e/node_modules");
        PackagedProduct.require("npm's tus-js-client", Files.exists(modules.resolve("tus-js-client")));

        assertThat(PackagedProduct.exec(
                                node.home, Map.of("NODE_PATH", modules.toString()), List.of("node", "-e", """
                const tus = require("tus-js-client")
                const send = text => new Promise(resolve => new tus.Upload(Buffer.from(text), {
                  endpoint: "%s", metadata: { filename: "thrice" }, headers: { "Idempotency-Key": "thrice" }, chunkSize: 3,
                  onError: error => resolve(error.originalResponse.getStatus()), onSuccess: () => resolve("sent"),
                }).start())
                ;(async () => console.log([await send("first"), await send("first"), await send("other")].join()))()
                """.formatted(
                                                node.url("/v1/inboxes/disk"))))
                        .ok())
                .isEqualTo("sent,sent,422\n");
        assertThat(node.messagesNamed("thrice")).hasSize(1);
    }

    @Test
    void anInvalidChunkChangesNothing() throws Exception {
        TusUpload upload = TusUpload.of(node, "disk", "strict", 10);

        assertThat(TusUpload.request(node, "PATCH", upload.path(), new byte[5], "Upload-Offset", "0")
                        .statusCode())
                .isEqualTo(415);
        assertThat(upload.patch(BYTES, 0, 11).statusCode()).isEqualTo(413);
        assertThat(upload.offset()).isZero();
        upload.append(BYTES, 0, 10).awaitDelivered();
        assertThat(upload.send("DELETE").statusCode()).isEqualTo(204);
        assertThat(upload.send("HEAD").statusCode()).isEqualTo(404);
        assertThat(node.messagesNamed("strict")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aNewRequestEndsAStalledOneWhoseBytesAreKept(String inbox) throws Exception {
        byte[] large = PackagedProduct.bytes(30_000_000);
        TusUpload upload = TusUpload.of(node, inbox, "stalled-" + inbox, large.length);
        try (Socket unused = upload.stall(large, 20_000_000)) {
            int offset = (int) upload.offset();

            assertThat(offset).isBetween(1, 20_000_000);
            assertThat(out.resolve(upload.append(large, offset, large.length)
                            .awaitDelivered()
                            .name()))
                    .hasBinaryContent(large);
        }
    }

    /** The database is killed too, so that it loses whatever it has not synced. */
    @Test
    void anOffsetThatWasReportedSurvivesAKill() throws Exception {
        List<TusUpload> uploads = new ArrayList<>();
        for (String inbox : List.of("disk", "db")) {
            uploads.add(TusUpload.of(
                            node, inbox, "killed-" + inbox, SIZE, "Repr-Digest", PackagedProduct.sha256Field(BYTES))
                    .append(BYTES, 0, 123_457));
        }
        node.kill();
        PackagedProduct.killPostgres(node.data("postgres"), "-KILL");
        node.start();

        for (TusUpload upload : uploads) {
            assertThat(upload.offset()).isEqualTo(123_457);
            Message message = upload.append(BYTES, 123_457, SIZE).awaitDelivered();
            assertThat(message.sha256()).isEqualTo(HexFormat.of().formatHex(PackagedProduct.digest("SHA-256", BYTES)));
            assertThat(out.resolve(message.name())).hasBinaryContent(BYTES);
        }
    }

    @ParameterizedTest
    @CsvSource({"disk, ENTRY, 1000", "db, EXIT, 300000"})
    @Tag("long")
    void aCrashInTheLastCommitMakesOneMessage(String inbox, String moment, int offset) throws Exception {
        node.stop();
        node.environment.put(
                "JAVA_OPTS", PackagedProduct.haltAt(node.home, "dev.cloakroom.xa.TransactionLog", "write", moment));
        TusUpload upload =
                TusUpload.of(node.start(), inbox, "crashed-" + inbox, SIZE).append(BYTES, 0, 1_000);
        assertThatThrownBy(() -> upload.patch(BYTES, 1_000, SIZE)).isInstanceOf(IOException.class);
        assertThat(node.awaitExit()).isEqualTo(99);
        node.environment.put("JAVA_OPTS", "-Xmx128m");
        node.start();

        assertThat(upload.offset()).isEqualTo(offset);
        assertThat(out.resolve(
                        upload.append(BYTES, offset, SIZE).awaitDelivered().name()))
                .hasBinaryContent(BYTES);
        assertThat(node.messagesNamed("crashed-" + inbox)).hasSize(1);
    }

    @Test
    void onlyTheOriginsOfAnInboxMayUploadAndTheyMayDoNothingElse() throws Exception {
        String[] page = {"Origin", "https://app.example"};
        TusUpload upload = TusUpload.of(node, "disk", "page", 5, page);
        HttpResponse<byte[]> preflight = node.request(
                "OPTIONS",
                upload.path(),
                new byte[0],
                TusUpload.with(
                        page,
                        "Access-Control-Request-Method",
                        "PATCH",
                        "Access-Control-Request-Headers",
                        "upload-offset"));

        assertThat(Stream.of("Origin", "Headers").map(name -> header(preflight, "Access-Control-Allow-" + name)))
                .containsExactly("https://app.example", "upload-offset");
        assertThat(header(upload.patch(BYTES, 0, 5, page), "Access-Control-Expose-Headers"))
                .contains("Upload-Offset", "Location");
        assertThat(List.of(
                        node.request("PUT", "/v1/inboxes/db/page", new byte[1], page),
                        node.request("PUT", "/v1/inboxes/disk/page", new byte[1], "Origin", "https://other.example"),
                        node.get("/v1/messages", page)))
                .extracting(HttpResponse::statusCode)
                .containsOnly(403);
    }

    @Test
    void theJavaClientResumes() throws Exception {
        Path file = Files.write(node.home.resolve("java"), BYTES);
        TusClient client = new TusClient();
        client.setUploadCreationURL(node.url("/v1/inboxes/db").toURL());
        client.enableResuming(new TusURLMemoryStore());
        TusUploader first = client.resumeOrCreateUpload(new io.tus.java.client.TusUpload(file.toFile()));
        first.setChunkSize(100_000);
        first.uploadChunk();
        first.finish();

        TusUploader second = client.resumeOrCreateUpload(new io.tus.java.client.TusUpload(file.toFile()));
        assertThat(second.getOffset()).isEqualTo(100_000);
        while (second.uploadChunk() >= 0) {}
        second.finish();
        node.awaitEmptyStores();
        assertThat(out.resolve("java")).hasBinaryContent(BYTES);
    }

    @Test
    void thePythonClientResumesWithChecksums() throws Exception {
        PackagedProduct.requirePython("tusclient");
        Files.write(node.home.resolve("python"), BYTES);

        assertThat(PackagedProduct.exec(
                                node.home,
                                Map.of(),
                                List.of(
                                        PackagedProduct.PYTHON,
                                        "-c",
                                        """
                import sys
                from tusclient.client import TusClient
                client = TusClient(sys.argv[1])
                first = client.uploader("python", chunk_size=70000, metadata={"filename": "python"}, upload_checksum=True)
                first.upload(stop_at=140000)
                second = client.uploader("python", url=first.url, upload_checksum=True)
                print(second.offset)
                second.upload()
                """,
                                        node.url("/v1/inboxes/disk").toString()))
                        .ok())
                .isEqualTo("140000\n");
        node.awaitEmptyStores();
        assertThat(out.resolve("python")).hasBinaryContent(BYTES);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "chunkSize: 70000",
                "parallelUploads: 3",
                "uploadDataDuringCreation: true",
                "uploadLengthDeferred: true, chunkSize: 70000",
                "overridePatchMethod: true"
            })
    void theJavaScriptClientResumesAfterALostConnection(String options) throws Exception {
        Path modules = PackagedProduct.CHECKOUT.resolve("e2e/node_modules");
        PackagedProduct.require("npm's tus-js-client", Files.exists(modules.resolve("tus-js-client")));
        Files.write(node.home.resolve("script"), BYTES);
        try (FaultyProxy link = new FaultyProxy(node.port)) {
            link.disconnectAt.add(150_000L);
            PackagedProduct.exec(
                            node.home, Map.of("NODE_PATH", modules.toString()), List.of("node", "-e", """
                    const tus = require("tus-js-client"), fs = require("fs")
                    new tus.Upload(fs.readFileSync("script"), {
                      endpoint: "%s/v1/inboxes/disk", metadata: { filename: "%s" }, %s,
                      onError(error) { console.error(error); process.exit(1) },
                      onSuccess() { process.exit(0) },
                    }).start()
                    """.formatted(
                                            link.url(), options, options)))
                    .ok();
            assertThat(link.disconnectAt).isEmpty();
        }
        assertThat(node.messagesNamed(options)).hasSize(1);
        node.awaitEmptyStores();
        assertThat(out.resolve(options)).hasBinaryContent(BYTES);
    }
}
