package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhenAFileIsUploadedIT {
    private static NodeProcess node;
    private static Path out;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("""
                http: { idleTimeout: 3s }
                inboxes:
                  disk: { store: disk }
                  db: { store: db }
                  small-disk: { store: disk, maxSize: 1MiB }
                  small-db: { store: db, maxSize: 1MiB }
                  unhashed: { sha256: false, keep: 2s }
                """);
        // The launcher is bypassed, so that the JVM keeps an ASCII-only locale.
        node.environment.put("LC_ALL", "C");
        node.start(List.of(
                PackagedProduct.JAVA,
                "-Xmx128m",
                "-jar",
                PackagedProduct.CHECKOUT.resolve("cli/target/cloakroom.jar").toString()));
        out = node.data("out");
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() {
        node.awaitEmptyStores();
    }

    @ParameterizedTest
    @CsvSource({"disk, 0", "db, 0", "disk, 5000000", "db, 5000000"})
    void itArrivesAndItsPayloadIsDeleted(String inbox, int size) throws Exception {
        byte[] bytes = PackagedProduct.bytes(size);
        HttpResponse<byte[]> response = node.request(
                "PUT",
                "/v1/inboxes/" + inbox + "/" + inbox + size + "?unknown=1",
                bytes,
                "Cloakroom-Sender",
                "Zo%C3%AB",
                "Cloakroom-Property-Cost-Centre",
                "a+b");
        Message message = Json.read(new String(response.body(), UTF_8), Message.class);

        assertThat(response.statusCode()).isEqualTo(201);
        assertThat(response.headers().firstValue("Location")).hasValue("/v1/messages/" + message.id());
        assertThat(message.sha256())
                .isEqualTo(HexFormat.of()
                        .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes)));
        assertThat(message.sender()).isEqualTo("Zoë");
        assertThat(message.properties()).containsExactly(entry("cost_centre", "a+b"));
        assertThat(node.awaitSettled(message).state()).isEqualTo(State.DELIVERED);
        assertThat(out.resolve(inbox + size)).hasBinaryContent(bytes);
        node.awaitEmptyStores();
        assertThat(NodeProcess.problem(node.get("/v1/messages/" + message.id() + "/payload"))
                        .code())
                .isEqualTo("payload-gone");
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void aPayloadLargerThanTheHeapIsDelivered(String inbox) throws Exception {
        node.shell("head -c 150000000 /dev/urandom >big").ok();

        assertThat(node.awaitSettled(node.client.send(inbox, Parcel.of(node.home.resolve("big"))))
                        .state())
                .isEqualTo(State.DELIVERED);
        node.shell("cmp big cloakroom-data/out/big; rm big cloakroom-data/out/big")
                .ok();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "報告 😀.pdf",
                "e\u0301 and \u00e9",
                "שלום.txt",
                " lead and trail ",
                "100%25 %2F %.txt",
                "a+b&c=d?e#f;g",
                "${env:HOME} $(id) `id` {name} {{x}}",
                "-rf",
                "...",
                ".hidden",
                "it's \"quoted\" <a>|:*",
                "..;",
                "%2e%2e"
            })
    void anyNameArrivesUnchangedUnderAnAsciiLocale(String name) throws Exception {
        assertThat(node.awaitSettled(node.send("disk", name, new byte[] {1})).name())
                .isEqualTo(name);
        assertThat(out.resolve(name)).hasBinaryContent(new byte[] {1});
        assertThat(node.client.messages(Query.all().name(name)).items()).hasSize(1);
    }

    @Test
    void curlCanSendInEveryWay() throws Exception {
        node.shell("""
                printf 'a=1&b=2' >'Prüfung [1] 50%.txt'
                inbox=$CLOAKROOM_URL/v1/inboxes/disk
                curl -fsS -g -T 'Prüfung [1] 50%.txt' $inbox/
                curl -fsS -T - $inbox/chunked <Prüfung*
                curl -fsS -d a=1\\&b=2 -H 'Content-Disposition: attachment; filename="C:\\temp\\größe; 5%.txt"' $inbox
                curl -fsS -d a=1\\&b=2 -H "Content-Disposition: attachment; filename=x; filename*=UTF-8''%E2%82%AC" $inbox
                curl -fsS -d a=1\\&b=2 $inbox/..%2F..%2Fescape
                """).ok();

        node.awaitEmptyStores();
        for (String name : List.of("Prüfung [1] 50%.txt", "chunked", "größe; 5%.txt", "€", "escape")) {
            assertThat(out.resolve(name)).hasContent("a=1&b=2");
        }
    }

    @Test
    void uploadsWithTheSameNameDoNotReplaceEachOther() throws Exception {
        String name = "報".repeat(83) + ".txt";
        List<Callable<Message>> uploads = IntStream.range(0, 24)
                .<Callable<Message>>mapToObj(i ->
                        () -> node.awaitSettled(node.send("disk", name, new byte[] {(byte) i})))
                .toList();
        for (Message message : PackagedProduct.inParallel(8, uploads)) {
            assertThat(message.deliveries()).extracting(Delivery::attempts).containsExactly(1);
        }

        Set<Byte> arrived = new HashSet<>();
        for (String file : PackagedProduct.fileNames(out)) {
            if (file.startsWith("報報")) {
                assertThat(arrived.add(Files.readAllBytes(out.resolve(file))[0]))
                        .isTrue();
            }
        }
        assertThat(arrived).hasSize(24);
    }

    @Test
    void aKeptPayloadIsDeletedOnlyAfterItsKeepTime() throws Exception {
        Message message =
                node.awaitSettled(node.client.send("unhashed", Parcel.of(new ByteArrayInputStream(new byte[3]))));

        assertThat(message.sha256()).isNull();
        assertThat(out.resolve(message.id().toString())).hasSize(3);
        await().until(() -> !node.client.message(message.id()).staged());
        assertThat(Instant.now()).isAfter(message.receivedAt().plusSeconds(2));
    }

    @ParameterizedTest
    @CsvSource({
        "nowhere/refused, X-None, x, not-found",
        "disk/%2E%2E, X-None, x, invalid-name",
        "disk/.cloakroom, X-None, x, invalid-name",
        "disk/a%0Ab, X-None, x, invalid-name",
        "disk/a%FFb, X-None, x, invalid-name",
        "disk/a%00b, X-None, x, bad-request",
        "disk/refused, Content-Encoding, gzip, unsupported-encoding",
        "disk/refused, Content-Range, bytes 5-5/6, bad-request",
        "disk/refused, Cloakroom-Sender, a%00, bad-request"
    })
    void aBadRequestLeavesNoRecord(String path, String header, String value, String code) throws Exception {
        MessagePage before = node.client.messages(Query.all().limit(1));

        assertThat(NodeProcess.problem(node.request("PUT", "/v1/inboxes/" + path, new byte[1], header, value))
                        .code())
                .isEqualTo(code);
        assertThat(node.client.messages(Query.all().limit(1))).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"small-disk", "small-db"})
    void oneByteTooManyIsRefused(String inbox) throws Exception {
        String answers = node.shell("head -c 1048577 /dev/zero >large; url=$CLOAKROOM_URL/v1/inboxes/" + inbox
                        + "/large; curl -sS -w '%{size_upload} sent' -T large $url; curl -sS -T - $url <large")
                .ok();

        assertThat(answers).containsSubsequence("too-large", "\n0 sent", "too-large");
        assertThatThrownBy(() -> node.send(inbox, "large", new byte[5_000_000]))
                .hasMessageContaining("at most 1048576 bytes");
        assertThat(node.client.messages(Query.all().name("large")).items()).isEmpty();
        assertThat(node.send(inbox, "fits", new byte[1 << 20]).size()).isEqualTo(1 << 20);
    }

    @ParameterizedTest
    @CsvSource({
        "disk, Content-Length: 900000, '', true",
        "db, Content-Length: 900000, '', false",
        "disk, Transfer-Encoding: chunked, fffff, false",
        "db, Transfer-Encoding: chunked, fffff, true"
    })
    void aTruncatedOrStalledUploadLeavesNothing(String inbox, String framing, String chunk, boolean cut)
            throws Exception {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port)) {
            OutputStream request = socket.getOutputStream();
            request.write(("PUT /v1/inboxes/" + inbox + "/short HTTP/1.1\r\nHost: localhost\r\n" + framing + "\r\n\r\n"
                            + (chunk.isEmpty() ? "" : chunk + "\r\n"))
                    .getBytes(US_ASCII));
            request.write(new byte[600_000]);
            await().until(() -> node.client.status().stores().get(inbox).drafts() == 1);
            if (cut) {
                socket.shutdownOutput();
            }
            // Polling also keeps the client's own connection from reaching its idle timeout at the moment of its next
            // request.
            await().until(() -> node.client.status().stores().get(inbox).drafts() == 0);
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 400")
                    .contains("cut short or stalled");
        }
        assertThat(node.client.messages(Query.all().name("short")).items()).isEmpty();
    }
}
