package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server on loopback that saves each complete request body as a file. */
final class LocalHttpReceiver implements AutoCloseable {
    final Path folder;
    final List<Request> requests = new CopyOnWriteArrayList<>();

    /** The status of its responses. */
    volatile int status = 201;

    /** How long it pauses after each MiB that it reads. */
    volatile Duration pausePerMib = Duration.ZERO;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private volatile boolean requiresToken;

    LocalHttpReceiver(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::receive);
        server.setExecutor(threads);
        server.start();
    }

    record Request(String method, URI url, Headers headers) {}

    /** Grants an OAuth 2 token at {@code /token}, and from then on answers 401 to any other request that lacks it. */
    void requireAccessToken() {
        requiresToken = true;
        server.createContext("/token", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write("{\"access_token\": \"granted\"}".getBytes(UTF_8));
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void receive(HttpExchange exchange) throws IOException {
        requests.add(new Request(exchange.getRequestMethod(), exchange.getRequestURI(), exchange.getRequestHeaders()));
        Path part = Files.createTempFile(folder.getParent(), "partner", ".part");
        try (exchange;
                OutputStream out = Files.newOutputStream(part)) {
            byte[] block = new byte[1 << 20];
            for (int count; (count = exchange.getRequestBody().readNBytes(block, 0, block.length)) > 0; ) {
                out.write(block, 0, count);
                Thread.sleep(pausePerMib.toMillis());
            }
            boolean isAllowed = !requiresToken
                    || "Bearer granted".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            int responseStatus = isAllowed ? status : 401;
            if (responseStatus < 300 && !exchange.getRequestMethod().equals("HEAD")) {
                Files.move(
                        part,
                        folder.resolve(
                                Path.of(exchange.getRequestURI().getPath()).getFileName()),
                        StandardCopyOption.REPLACE_EXISTING);
            }
            exchange.getResponseHeaders().add("Location", url() + "/elsewhere");
            exchange.sendResponseHeaders(responseStatus, -1);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            Files.deleteIfExists(part);
        }
    }
}
