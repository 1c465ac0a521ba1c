package dev.cloakroom.staging.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.common.s3.S3Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the client against stub servers that differ from MinIO, or misbehave. */
class BucketClientTest {
    private static final Duration SHORT = Duration.ofMillis(300);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
        threads.shutdownNow();
    }

    @Test
    void fallsBackToAnOrdinaryWriteIfConditionalWritesAreUnsupported() throws IOException {
        List<String> written = new CopyOnWriteArrayList<>();
        BucketClient bucket = new BucketClient(serving(exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            if (exchange.getRequestHeaders().containsKey("If-None-Match")) {
                answer(exchange, 501, "<Error><Code>NotImplemented</Code></Error>");
            } else {
                written.add(body);
                answer(exchange, 200, "");
            }
        }));

        bucket.putIfAbsent("id", "the identity");

        assertThat(written).singleElement().asString().contains("the identity");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 403, 501})
    void deletesObjectsOneByOneIfABatchIsUnsupportedOrIncomplete(int status) throws IOException {
        List<String> deleted = new CopyOnWriteArrayList<>();
        BucketClient bucket = new BucketClient(serving(exchange -> {
            exchange.getRequestBody().readAllBytes();
            if (exchange.getRequestMethod().equals("DELETE")) {
                deleted.add(exchange.getRequestURI().getPath());
                answer(exchange, 204, "");
            } else {
                answer(
                        exchange,
                        status,
                        "<DeleteResult><Deleted><Key>a</Key></Deleted><Error><Key>b</Key></Error></DeleteResult>");
            }
        }));

        bucket.deleter().delete(List.of("a", "b"));

        assertThat(deleted).containsExactlyInAnyOrder("/payloads/a", "/payloads/b");
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 403})
    void anEndlessResponseFails(int status) throws IOException {
        BucketClient bucket =
                new BucketClient(serving(exchange -> sendForEver(exchange, status, 0, 8_192, Duration.ZERO)));

        assertThatThrownBy(() -> bucket.sizes("a")).isInstanceOf(IOException.class);
    }

    @Test
    void anEndlessListingFails() throws IOException {
        BucketClient bucket = new BucketClient(serving(exchange -> answer(
                exchange,
                200,
                "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>" + UUID.randomUUID()
                        + "</NextContinuationToken></ListBucketResult>")));

        assertThatThrownBy(() -> bucket.sizes("a")).hasMessageContaining("does not end");
    }

    @Test
    void aResponseThatTricklesTimesOut() throws IOException {
        BucketClient bucket =
                new BucketClient(serving(exchange -> sendForEver(exchange, 200, 0, 1, Duration.ofMillis(20))), SHORT);

        assertThatThrownBy(() -> bucket.sizes("a")).isInstanceOf(IOException.class);
    }

    @Test
    void anObjectThatTricklesTimesOut() throws IOException {
        BucketClient bucket = new BucketClient(
                serving(exchange -> sendForEver(exchange, 200, 1 << 20, 1, Duration.ofMillis(20))),
                Duration.ofSeconds(1));

        try (ObjectReader object = new ObjectReader(bucket, "a", 0)) {
            assertThat(object.connect()).isTrue();
            assertThatThrownBy(object::readAllBytes).hasMessageContaining("too slowly");
        }
    }

    @Test
    void failsIfTheServerIgnoresTheRange() throws IOException {
        BucketClient bucket = new BucketClient(serving(exchange -> answer(exchange, 200, "0123456789")));

        try (ObjectReader object = new ObjectReader(bucket, "a", 5)) {
            assertThatThrownBy(object::connect).hasMessageContaining("not the range");
        }
    }

    private S3Settings serving(HttpHandler handler) {
        server.createContext("/", handler);
        URI endpoint = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        return new S3Settings("payloads", "", endpoint, "us-east-1", "key", "secret");
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Connection", "close");
            exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static void sendForEver(HttpExchange exchange, int status, long length, int blockSize, Duration pause)
            throws IOException {
        exchange.sendResponseHeaders(status, length);
        byte[] spaces = " ".repeat(blockSize).getBytes(UTF_8);
        while (!Thread.currentThread().isInterrupted()) {
            exchange.getResponseBody().write(spaces);
            exchange.getResponseBody().flush();
            LockSupport.parkNanos(pause.toNanos());
        }
    }
}
