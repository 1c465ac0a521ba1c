package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An HTTP server on loopback that records each request, and responds as the test tells it to. */
final class StubNode implements AfterEachCallback {
    static final UUID ID = UUID.fromString("019b5c1e-0000-7000-8000-000000000001");

    /** Closes the connection without a response. */
    static final Responder DISCONNECT = (request, exchange) -> {};

    final SimulatedClock clock = new SimulatedClock();
    final List<Request> requests = new CopyOnWriteArrayList<>();

    private final Queue<Responder> scripted = new ConcurrentLinkedQueue<>();
    private final HttpServer server;
    private volatile Responder fallback = status(418);

    record Request(String method, String url, com.sun.net.httpserver.Headers headers, ByteArrayOutputStream body) {
        String header(String name) {
            return headers.getFirst(name);
        }

        /** The method, as tus overrides it, and the URL. */
        String line() {
            return (headers.containsKey("X-HTTP-Method-Override") ? header("X-HTTP-Method-Override") : method) + " "
                    + url;
        }

        String text() {
            return body.toString(UTF_8);
        }
    }

    interface Responder {
        void respond(Request request, HttpExchange exchange) throws IOException;
    }

    StubNode() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::handle);
        server.start();
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
    }

    /** Returns a client whose retries take no real time. */
    Cloakroom client() {
        return new Cloakroom(new Transport(url(""), clock));
    }

    /** Uses each responder once, in order. */
    void next(Responder... responders) {
        scripted.addAll(List.of(responders));
    }

    /** Uses this responder whenever those of {@link #next} are used up. */
    void otherwise(Responder responder) {
        fallback = responder;
    }

    List<String> lines() {
        return requests.stream().map(Request::line).toList();
    }

    Request last() {
        return requests.get(requests.size() - 1);
    }

    void stop() {
        server.stop(0);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        stop();
    }

    static Responder status(int status) {
        return (request, exchange) -> exchange.sendResponseHeaders(status, -1);
    }

    static Responder json(int status, Object value) {
        return body(status, "application/json", Json.write(value).getBytes(UTF_8));
    }

    static Responder problem(ErrorCode code) {
        return problem(code, "The stub says " + code.code() + ".");
    }

    static Responder problem(ErrorCode code, String detail) {
        return body(
                code.status(),
                "application/problem+json",
                Json.write(code.problem(detail)).getBytes(UTF_8));
    }

    static Responder body(int status, String type, byte[] bytes) {
        return (request, exchange) -> {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        };
    }

    /** Returns the metadata of a message with this payload. */
    static Message message(byte[] payload, State state) {
        return new Message(
                ID,
                "in",
                "name",
                null,
                payload.length,
                sha256(payload),
                crc32c(payload),
                "text/plain",
                Map.of(),
                ID,
                Instant.EPOCH,
                state,
                true,
                null,
                List.of());
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    static String crc32c(byte[] bytes) {
        CRC32C crc32c = new CRC32C();
        crc32c.update(bytes);
        return HexFormat.of().toHexDigits((int) crc32c.getValue());
    }

    static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Request request = new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new ByteArrayOutputStream());
            exchange.getRequestBody().transferTo(request.body());
            requests.add(request);
            // On a reused connection, the JDK's client would silently repeat a request that gets no response.
            exchange.getResponseHeaders().set("Connection", "close");
            Responder responder = scripted.poll();
            (responder == null ? fallback : responder).respond(request, exchange);
        }
    }
}
