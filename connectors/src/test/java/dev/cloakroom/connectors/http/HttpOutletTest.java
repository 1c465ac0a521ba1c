package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The receiver is a loopback socket that sends exactly the bytes that each test specifies. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HttpOutletTest {
    private static final int SMALL_SIZE = 9;
    private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private ServerSocket receiver;
    private HttpOutlet outlet;

    private interface Script {
        void run(InputStream in, OutputStream out) throws Exception;
    }

    @BeforeEach
    void listen() throws IOException {
        receiver = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        outlet = outlet(LONG_TIMEOUT);
    }

    @AfterEach
    void stop() throws IOException {
        outlet.close();
        receiver.close();
        threads.shutdownNow();
    }

    @ParameterizedTest
    @CsvSource({"'HTTP/1.1 200 OK|', 'X-More: more|'", "'HTTP/1.1 200 ', x", "'', x", "'', |"})
    void endlessHeadersFailTheAttempt(String start, String repeated) {
        respondForever(start, repeated.repeat(1000), 0);

        assertThat(sendAndFail(SMALL_SIZE).error().code()).isEqualTo("io-error");
    }

    @ParameterizedTest
    @CsvSource({"100000, 0", "1, 100"})
    void theStatusDecidesThoughTheBodyNeverEnds(int bytes, int pauseMillis) throws DeliveryException {
        respondForever("HTTP/1.1 200 OK||", "x".repeat(bytes), pauseMillis);

        assertThat(((Outlet.Written) send(SMALL_SIZE)).answer()).matches("x{1,1024}");
    }

    @ParameterizedTest
    @CsvSource({
        "'', 'HTTP/1.1 102 Processing||'",
        "'', 'HTTP/1.1 103 Early Hints|Link: </a>||'",
        "'HTTP/1.1 200 OK|X: ', x"
    })
    void partialResponsesDoNotExtendTheTimeout(String start, String repeated) {
        outlet.close();
        outlet = outlet(Duration.ofMillis(700));
        respondForever(start, repeated, 20);

        assertThat(sendAndFail(SMALL_SIZE).error().description()).contains("stalled");
    }

    @ParameterizedTest
    @ValueSource(strings = {"100 Continue", "102 Processing", "103 Early Hints"})
    void anInterimStatusIsIgnored(String status) throws DeliveryException {
        respond("HTTP/1.1 " + status + "||HTTP/1.1 204 No Content||");

        assertThat(send(SMALL_SIZE)).isEqualTo(Outlet.Written.NON_TRANSACTIONAL);
    }

    @Test
    void aSuccessBeforeThePayloadWasSentFailsTheAttempt() {
        serve((in, out) -> {
            write(out, "HTTP/1.1 200 OK|Content-Length: 0||");
            in.transferTo(OutputStream.nullOutputStream());
        });

        assertThat(sendAndFail(1L << 30).error().description()).contains("before the payload had been sent");
    }

    @Test
    void oneConnectionServesSeveralDeliveries() throws DeliveryException {
        serve((in, out) -> {
            for (int i = 0; i < 20; i++) {
                in.skipNBytes(SMALL_SIZE);
                write(out, "HTTP/1.1 200 OK|Content-Length: 2||ok");
                skipHeaders(in);
            }
        });

        for (int i = 0; i < 20; i++) {
            assertThat(send(SMALL_SIZE)).isEqualTo(Outlet.Written.NON_TRANSACTIONAL.withAnswer("ok"));
        }
    }

    @Test
    void theStartOfAnErrorResponseIsQuotedAsOneLineWithoutSecrets() {
        respondForever(
                "HTTP/1.1 422 No|Content-Type: text/plain; charset=ISO-8859-1||"
                        + "Größe|\u001bfehlt in /in/path-secret?key=query-secret, token header\\/secret-1, send application/json ",
                "x".repeat(1000),
                0);

        assertThat(sendAndFail(SMALL_SIZE).error().description())
                .contains("422", "Größe fehlt in /in/[hidden]?key=[hidden], token [hidden]", "send application/json")
                .doesNotContain("secret")
                .endsWith("x...");
    }

    @Test
    void aConflictIsRetried() {
        respond("HTTP/1.1 409 Conflict|Content-Length: 0||");

        assertThat(sendAndFail(SMALL_SIZE).error().category()).isEqualTo(Category.TRANSIENT);
    }

    @ParameterizedTest
    @CsvSource({
        "120, 120",
        "'Sun, 06 Nov 1994 08:54:37 GMT', 300",
        "'Sunday, 06-Nov-94 08:50:37 GMT', 60",
        "'Sun, 06 Nov 1994 08:00:00 GMT', 0",
        "soon, 0"
    })
    void retryAfterIsSecondsOrADate(String value, long seconds) {
        respond("HTTP/1.1 503 Busy|Date: Sun, 06 Nov 1994 08:49:37 GMT|Retry-After: " + value + "|Content-Length: 0||");

        assertThat(sendAndFail(SMALL_SIZE).retryAfter()).isEqualTo(Duration.ofSeconds(seconds));
    }

    @Test
    void withoutADateHeaderRetryAfterIsMeasuredOnTheNodesClock() {
        respond("HTTP/1.1 503 Busy|Retry-After: Sun, 06 Nov 1994 08:50:00 GMT|Content-Length: 0||");

        assertThat(sendAndFail(SMALL_SIZE).retryAfter()).isEqualTo(Duration.ofMinutes(1));
    }

    private HttpOutlet outlet(Duration idleTimeout) {
        return new HttpOutlet(
                new HttpOutletDefinition(
                        new UrlTemplate(
                                "http://127.0.0.1:" + receiver.getLocalPort() + "/in/path-secret?key=query-secret",
                                ZoneOffset.UTC),
                        "PUT",
                        Map.of(
                                "Authorization",
                                FieldTemplate.parse("Bearer header/secret-1", ZoneOffset.UTC),
                                "Accept",
                                FieldTemplate.parse("application/json", ZoneOffset.UTC)),
                        idleTimeout,
                        new ConnectionSettings(null, null, null),
                        null),
                Clock.fixed(Instant.parse("1994-11-06T08:49:00Z"), ZoneOffset.UTC));
    }

    private void respond(String response) {
        serve((in, out) -> {
            in.skipNBytes(SMALL_SIZE);
            write(out, response);
            in.transferTo(OutputStream.nullOutputStream());
        });
    }

    private void respondForever(String start, String repeated, int pauseMillis) {
        serve((in, out) -> {
            in.skipNBytes(SMALL_SIZE);
            write(out, start);
            while (!Thread.currentThread().isInterrupted()) {
                write(out, repeated);
                Thread.sleep(pauseMillis);
            }
        });
    }

    /** Accepts one connection, and runs the script after its first request's headers. */
    private void serve(Script script) {
        var unused = threads.submit(() -> {
            try (Socket connection = receiver.accept()) {
                skipHeaders(connection.getInputStream());
                script.run(connection.getInputStream(), connection.getOutputStream());
                return null;
            }
        });
    }

    private static void skipHeaders(InputStream in) throws IOException {
        StringBuilder headers = new StringBuilder();
        while (headers.indexOf("\r\n\r\n") < 0) {
            headers.append((char) in.readNBytes(1)[0]);
        }
    }

    /** Writes the text, with each {@code |} replaced by CRLF. */
    private static void write(OutputStream out, String text) throws IOException {
        out.write(text.replace("|", "\r\n").getBytes(ISO_8859_1));
    }

    private DeliveryException sendAndFail(long size) {
        return catchThrowableOfType(DeliveryException.class, () -> send(size));
    }

    private Outlet.Result send(long size) throws DeliveryException {
        UUID id = UUID.randomUUID();
        MessageMetadata message = new MessageMetadata(
                id,
                "in",
                "a",
                null,
                size,
                null,
                "00000000",
                "text/plain",
                Map.of(),
                id,
                Instant.now(),
                null,
                null,
                null);
        Attempt attempt =
                new Attempt(new AttemptId(id, id, 1), "http", message, 0, 0, null, Instant.now(), "disk", true);
        return outlet.send(attempt, new TestPayload(() -> new NullInputStream(size)));
    }
}
