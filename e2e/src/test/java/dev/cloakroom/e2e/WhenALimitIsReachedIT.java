package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhenALimitIsReachedIT {
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                history: 1s
                stores:
                  disk: { type: folder, path: staging }
                  db: { type: postgres }
                  small-disk: { type: folder, path: small, quota: 1MB }
                  small-db: { type: postgres, quota: 1MB }
                inboxes:
                  disk: {}
                  db: { store: db }
                  held: { publish: false }
                  small-disk: { store: small-disk, publish: false }
                  small-db: { store: small-db, publish: false }
                """);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() throws IOException {
        for (Message held : node.client.messages(Query.all().state(State.HELD)).items()) {
            node.client.terminate(held.id(), Selection.all());
        }
        node.awaitEmptyStores();
    }

    @ParameterizedTest
    @ValueSource(strings = {"small-disk", "small-db"})
    void aQuotaIsReservedByALengthAndEnforcedWithoutOne(String inbox) throws Exception {
        TusUpload reserved = TusUpload.of(node, inbox, "reserved", 600_000);
        String upload =
                "head -c %d /dev/zero >file; curl -sS -w '%%{http_code} after %%{size_upload}' -H 'Expect: 100-continue' -T %s $CLOAKROOM_URL/v1/inboxes/"
                        + inbox + "/x <file";

        assertThat(node.shell(upload.formatted(400_001, "file")).ok())
                .contains("has 400000 bytes left")
                .endsWith("507 after 0");
        assertThat(node.shell(upload.formatted(400_001, "-")).ok()).contains("store-full");
        assertThat(node.shell(upload.formatted(400_000, "-")).ok()).contains("201 after");
        reserved.append(new byte[600_000], 0, 600_000);
        assertThat(node.client.status().stores().get(inbox).bytes()).isEqualTo(1_000_000);
    }

    @Test
    void aSenderThatIsStillWritingGetsTheErrorResponse() throws Exception {
        try (Socket socket = begin("PUT /v1/inboxes/small-disk/x", "Content-Length: 8000000")) {
            socket.getOutputStream().write(new byte[8_000_000]);

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .contains("507", "store-full");
        }
    }

    @Test
    void concurrentUploadsDoNotExceedAQuota() throws Exception {
        Callable<Integer> upload = () -> node.request("PUT", "/v1/inboxes/small-disk/race", new byte[20_000])
                .statusCode();

        assertThat(PackagedProduct.inParallel(8, Collections.nCopies(70, upload)))
                .filteredOn(status -> status == 201)
                .hasSize(50);
    }

    @Test
    void oversizedHeadersAndJsonAreRejected() throws Exception {
        String[] properties = IntStream.range(0, 65)
                .boxed()
                .flatMap(i -> Stream.of("Cloakroom-Property-" + i, "x"))
                .toArray(String[]::new);

        assertThat(Stream.of(
                                node.request("PUT", "/v1/inboxes/disk/x", new byte[1], properties),
                                node.request(
                                        "PUT",
                                        "/v1/inboxes/disk/x",
                                        new byte[1],
                                        "Cloakroom-Sender",
                                        "x".repeat(9_000)),
                                node.post("/v1/transactions", " ".repeat(70_000)),
                                node.post("/v1/transactions", "{\"xid\": " + "[".repeat(40) + "]".repeat(40) + "}"))
                        .map(NodeProcess::problem))
                .extracting(Problem::status, Problem::code)
                .containsExactly(
                        tuple(413, "too-large"),
                        tuple(431, "too-large"),
                        tuple(413, "too-large"),
                        tuple(400, "bad-request"));
    }

    /** Form uploads to the database store use the most memory. */
    @Test
    void theDefaultNumberOfSlowUploadsFitsTheHeapAndDoesNotBlockOperators() throws Exception {
        byte[] part = "--b\r\nContent-Disposition: form-data; name=f; filename=slow\r\n\r\n".getBytes(US_ASCII);
        List<Socket> slow = new ArrayList<>();
        try {
            while (slow.size() < 256) {
                Socket socket = begin(
                        "POST /v1/inboxes/db",
                        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9000000");
                slow.add(socket);
                socket.getOutputStream().write(part);
                socket.getOutputStream().write(new byte[400_000]);
            }
            await().until(() -> node.client.status().stores().get("db").drafts() == 256);

            HttpResponse<byte[]> refused = node.request("PUT", "/v1/inboxes/disk/one-more", new byte[1]);
            assertThat(NodeProcess.problem(refused).detail()).contains("busy with 256 uploads");
            assertThat(refused.headers().firstValue("Retry-After")).isPresent();
            assertThat(node.client.retryAll(Selection.all()).count()).isZero();
            assertThat(node.client.check(false).ok()).isTrue();
        } finally {
            IOUtils.close(slow.toArray(Socket[]::new));
        }
    }

    @Test
    void historyIsPurgedWithItsKeysButNotWhileAPayloadIsHeld() throws Exception {
        Message held = node.send("small-disk", "held", new byte[1]);
        UUID first;
        try (OpenTransaction transaction = node.client.begin()) {
            first = transaction.send(
                    "disk", Parcel.of(InputStream.nullInputStream()).key("again"));
            transaction.commit();
            await().until(() -> node.get("/v1/transactions/" + transaction.id()).statusCode() == 404);
        }

        assertThat(node.get("/v1/messages/" + first).statusCode()).isEqualTo(404);
        assertThat(node.client.message(held.id()).staged()).isTrue();
        assertThat(node.client
                        .send("disk", Parcel.of(InputStream.nullInputStream()).key("again"))
                        .id())
                .isNotEqualTo(first);
    }

    @Test
    void aBatchIsNotPurgedUntilAllItsMessagesAreFinished() throws Exception {
        List<UUID> ids = new ArrayList<>();
        try (OpenTransaction transaction = node.client.begin()) {
            ids.add(transaction.send("disk", Parcel.of(InputStream.nullInputStream())));
            ids.add(transaction.send("held", Parcel.of(InputStream.nullInputStream())));
            transaction.commit();
        }
        await().until(() -> !node.client.message(ids.get(0)).staged());
        Message later = node.send("disk", "later", new byte[1]);
        await().until(() -> node.get("/v1/messages/" + later.id()).statusCode() == 404);

        assertThat(node.client.message(ids.get(0)).state()).isEqualTo(State.DELIVERED);
    }

    @Test
    @Tag("long")
    void aStopTakesNoNewWorkButLetsAnUploadFinishAndEndsOneThatStalls() throws Exception {
        String headers = "Content-Length: 1\r\nExpect: 100-continue";
        try (Socket finishing = begin("PUT /v1/inboxes/disk/finishing", headers);
                Socket stalling = begin("PUT /v1/inboxes/disk/stalling", headers)) {
            for (Socket upload : List.of(finishing, stalling)) {
                assertThat(new String(upload.getInputStream().readNBytes(25), US_ASCII))
                        .isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");
            }
            node.requestStop();
            await().until(() -> node.get("/readyz").statusCode() == 503);

            assertThat(NodeProcess.problem(node.request("PUT", "/v1/inboxes/disk/late", new byte[1]))
                            .detail())
                    .contains("stopping");
            finishing.getOutputStream().write('x');
            assertThat(new String(finishing.getInputStream().readNBytes(12), US_ASCII))
                    .isEqualTo("HTTP/1.1 201");
            assertThat(node.awaitExit()).isZero();
        } finally {
            node.start();
        }
        node.awaitEmptyStores();
        assertThat(node.data("out/finishing")).hasContent("x");
        assertThat(node.data("out/stalling")).doesNotExist();
    }

    private static Socket begin(String request, String headers) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port);
        socket.getOutputStream()
                .write((request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n\r\n").getBytes(US_ASCII));
        return socket;
    }
}
