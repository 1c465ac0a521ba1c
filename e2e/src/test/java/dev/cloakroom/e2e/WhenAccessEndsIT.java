package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.EventPage;
import dev.cloakroom.protocol.Message;
import jakarta.jms.JMSContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logging out, and tokens that are removed, narrowed or replaced while the node runs. */
class WhenAccessEndsIT {
    private static final String QUEUES = queues("workers", "others");
    private static final String TAIL = "Accept: text/event-stream";

    private static NodeProcess node;
    private static UUID claimedBeforeTokens;
    private static int reloads;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(yaml(QUEUES));
        claimedBeforeTokens =
                node.client.send("held", parcel(1).sender("newcomer")).id();
        reload(QUEUES);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @Test
    void loggingOutEndsThatSessionAndItsTailButNoOther() throws Exception {
        String cookie = logIn();
        String other = logIn();
        try (Socket tail = request("GET /v1/events", TAIL, "X-Requested-With: test", "Cookie: " + cookie)) {
            assertThat(status(tail)).isEqualTo(200);

            assertThat(withCookie(cookie, "POST", "/logout")).isEqualTo(204);

            assertThat(withCookie(cookie, "GET", "/v1/status")).isEqualTo(401);
            assertThat(withCookie(other, "GET", "/v1/status")).isEqualTo(200);
            awaitEnd(tail);
        }
    }

    @Test
    void theCookieOfAnHttpsPageIsNeverSentInTheClear() throws Exception {
        assertThat(TusUpload.header(login("Origin", "https://127.0.0.1:" + node.port), "Set-Cookie"))
                .endsWith("; Secure");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runningRequestsEndWithTheirPermission(boolean isRemoved) throws Exception {
        reload(QUEUES, token("acme", "acme", "read, 'send:held', 'send:queued'"), token("reader", "reader", "read"));
        UUID pending = as("admin").send("queued", parcel(1)).id();
        Message large = as("acme").send("held", parcel(30_000_000));
        String acme = "Authorization: Bearer " + secret("acme");
        try (Socket wait = request("GET /v1/messages/" + pending + "?wait=5m", acme);
                Socket tail = request("GET /v1/events", acme, TAIL);
                Socket kept = request("GET /v1/events", "Authorization: Bearer " + secret("reader"), TAIL);
                Socket download = request("GET /v1/messages/" + large.id() + "/payload", acme);
                Socket upload =
                        request("PUT /v1/inboxes/held/late", acme, "Content-Length: 2", "Expect: 100-continue")) {
            assertThat(List.of(status(tail), status(kept), status(download), status(upload)))
                    .containsExactly(200, 200, 200, 100);

            reload(QUEUES, isRemoved ? "" : token("acme", "acme", "log"), token("reader", "reader", "read"));

            upload.getOutputStream().write(new byte[2]);
            assertThat(List.of(status(upload), status(wait))).containsOnly(isRemoved ? 401 : 403);
            assertThat(download.getInputStream().readAllBytes().length).isLessThan(30_000_000);
            UUID later = as("admin").send("held", parcel(1)).id();
            assertThat(awaitEnd(tail)).doesNotContain(later.toString());
            StringBuilder seen = new StringBuilder();
            await().until(() -> seen.append(available(kept)).indexOf(later.toString()) >= 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"removed", "narrowed", "queue reassigned"})
    void aConsumerThatLosesItsQueueIsDisconnected(String change) throws Exception {
        String worker = token("worker", "worker", "'consume:workers'");
        reload(queues("first", "second"), worker);
        AtomicBoolean isDisconnected = new AtomicBoolean();
        try (ActiveMQConnectionFactory broker = node.broker();
                JMSContext jms = broker.createContext("worker", secret("worker"))) {
            jms.setExceptionListener(failure -> isDisconnected.set(true));
            jms.createConsumer(jms.createQueue("first"));

            switch (change) {
                case "removed" -> reload(QUEUES);
                case "narrowed" -> reload(QUEUES, token("worker", "worker", "log"));
                default -> reload(queues("second", "first"), worker);
            }

            await().untilTrue(isDisconnected);
        }
    }

    @Test
    void aTokenDoesNotOwnEarlierMessagesWhoseSenderHadItsName() throws Exception {
        reload(QUEUES, token("newcomer", "newcomer", "'send:held'"));

        assertOwnsNothing("newcomer", claimedBeforeTokens);
    }

    @Test
    void aTokenKeepsItsMessagesWhenItsSecretRotatesButANewTokenOfThatNameGetsNone() throws Exception {
        reload(QUEUES, token("partner", "first", "'send:held'"));
        Message message = as("first").send("held", parcel(1).key("k"));
        OpenTransaction transaction = as("first").begin("x");
        reload(QUEUES, token("partner", "rotated", "'send:held'"));
        assertThat(as("rotated").message(message.id()).id()).isEqualTo(message.id());
        reload(QUEUES);
        reload(QUEUES, token("partner", "rotated", "'send:held'"));
        assertThat(as("rotated").message(message.id()).id()).isEqualTo(message.id());

        reload(QUEUES);
        reload(QUEUES, token("partner", "successor", "'send:held'"));

        assertOwnsNothing("successor", message.id());
        assertThat(get("successor", "/v1/transactions/" + transaction.id()).statusCode())
                .isEqualTo(404);
        assertThat(as("successor").begin("x").id()).isNotEqualTo(transaction.id());
        Message own = as("successor").send("held", parcel(1).key("k"));
        assertThat(own.id()).isNotEqualTo(message.id());
        assertThat(as("successor").messages(Query.all()).items()).containsExactly(own);
        assertThatThrownBy(transaction::commit).hasMessageContaining("no token with this secret");
    }

    @Test
    void theJournalNamesTheAdminWhoAbortsAnUpload() throws Exception {
        reload(QUEUES, token("sender", "sender", "'send:held'"));
        TusUpload upload = TusUpload.of(node, "held", "half.csv", 9, "Authorization", "Bearer " + secret("sender"));

        TusUpload.request(node, "DELETE", upload.path(), new byte[0], "Authorization", "Bearer " + secret("admin"));

        List<Event> events = NodeProcess.json(get("admin", "/v1/events?message=" + upload.id()), EventPage.class)
                .items();
        assertThat(events).extracting(Event::actor).containsExactly("admin");
        assertThat(events.get(0).text()).contains("half.csv", "sender");
    }

    @Test
    void anAdminCannotTakeAFinishedUploadOutOfAnothersTransaction() throws Exception {
        reload(QUEUES, token("sender", "sender", "'send:held'"));
        OpenTransaction transaction = as("sender").begin();
        String[] sender = {"Authorization", "Bearer " + secret("sender")};
        TusUpload upload = TusUpload.of(
                node, "held", "whole", 0, TusUpload.with(sender, "Cloakroom-Transaction", "" + transaction.id()));

        assertThat(TusUpload.request(
                                node,
                                "DELETE",
                                upload.path(),
                                new byte[0],
                                "Authorization",
                                "Bearer " + secret("admin"))
                        .statusCode())
                .isEqualTo(409);
        assertThat(transaction.commit().messages()).containsExactly(upload.id());
    }

    private static void assertOwnsNothing(String owner, UUID message) throws Exception {
        assertThat(List.of("/v1/messages/%s", "/v1/messages/%s/payload", "/v1/events?message=%s"))
                .allSatisfy(
                        path -> assertThat(get(owner, path.formatted(message)).statusCode())
                                .isEqualTo(404));
        assertThat(as(owner).messages(Query.all()).items()).isEmpty();
    }

    /** Reloads the configuration, and waits until the node accepts a token that only the new one has. */
    private static void reload(String outlets, String... tokens) throws Exception {
        String marker = "marker" + ++reloads;
        node.configure(yaml(outlets) + "tokens:\n" + token("admin", "admin", "admin") + token(marker, marker, "log")
                + String.join("", tokens));
        node.signal("HUP");
        await().until(() -> get(marker, "/v1/status").statusCode() == 403);
    }

    private static String yaml(String outlets) {
        return NodeProcess.BROKER + "inboxes: { held: { publish: false }, queued: {} }\noutlets: { " + outlets + " }\n";
    }

    private static String queues(String ofWorkers, String ofOthers) {
        return "workers: { type: queue, queue: %s, filter: 'TRUE' }, others: { type: queue, queue: %s, filter: 'FALSE' }"
                .formatted(ofWorkers, ofOthers);
    }

    private static String token(String name, String owner, String allow) {
        return "  %s: { secrets: [%s], allow: [%s] }\n".formatted(name, secret(owner), allow);
    }

    private static String secret(String owner) {
        return owner + "-0123456789abcdef";
    }

    private static Cloakroom as(String owner) {
        return node.client.withToken(secret(owner));
    }

    private static HttpResponse<byte[]> get(String owner, String path) throws Exception {
        return node.get(path, "Authorization", "Bearer " + secret(owner));
    }

    private static Parcel parcel(int size) {
        return Parcel.of(new ByteArrayInputStream(new byte[size]));
    }

    private static HttpResponse<byte[]> login(String... headers) throws Exception {
        return node.request("POST", "/", ("secret=" + secret("admin")).getBytes(UTF_8), headers);
    }

    private static String logIn() throws Exception {
        return TusUpload.header(login(), "Set-Cookie").replaceFirst(";.*", "");
    }

    private static int withCookie(String cookie, String method, String path) throws Exception {
        return node.request(method, path, new byte[0], "Cookie", cookie, "X-Requested-With", "test")
                .statusCode();
    }

    /** Sends the request line and the headers. The node closes the connection after its response. */
    private static Socket request(String line, String... headers) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 * 1024);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), node.port));
        socket.getOutputStream()
                .write((line + " HTTP/1.1\r\nHost: 127.0.0.1:" + node.port + "\r\nConnection: close\r\n"
                                + String.join("\r\n", headers) + "\r\n\r\n")
                        .getBytes(US_ASCII));
        return socket;
    }

    /** Reads the status line and the headers of a response, and returns the status. */
    private static int status(Socket socket) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = socket.getInputStream().read();
            assertThat(next).as("the byte after %s", head).isNotNegative();
            head.append((char) next);
        }
        return Integer.parseInt(head.substring(9, 12));
    }

    private static String available(Socket socket) throws IOException {
        return new String(
                socket.getInputStream().readNBytes(socket.getInputStream().available()), UTF_8);
    }

    /** Returns everything that an event stream sends until the node closes it. */
    private static String awaitEnd(Socket tail) {
        StringBuilder text = new StringBuilder();
        byte[] block = new byte[64 * 1024];
        await().until(() -> {
            int count = tail.getInputStream().read(block);
            text.append(new String(block, 0, Math.max(count, 0), UTF_8));
            return count < 0;
        });
        return text.toString();
    }
}
