package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** A partner's API on loopback that records when each request arrives. It can be switched off and on again. */
final class LimitedPartner implements AutoCloseable {
    final List<Request> requests = new CopyOnWriteArrayList<>();

    private final int port = NodeProcess.freePort();
    private HttpServer server;

    record Request(long nanos, String path, Map<String, List<String>> headers, String body) {}

    LimitedPartner() throws IOException {
        start();
    }

    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    /** Returns the most requests that have arrived within one second. */
    long peakRate() {
        return requests.stream()
                .mapToLong(first -> requests.stream()
                        .filter(other ->
                                other.nanos() >= first.nanos() && other.nanos() - first.nanos() < 1_000_000_000)
                        .count())
                .max()
                .orElse(0);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    /** It refuses the body "wrong". */
    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            long arrival = System.nanoTime();
            String body = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
            requests.add(new Request(arrival, exchange.getRequestURI().getPath(), exchange.getRequestHeaders(), body));
            byte[] answer = ("<b>confirmation</b> C-" + requests.size() + " for key "
                            + exchange.getRequestHeaders().getFirst("X-Api-Key"))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(body.equals("wrong") ? 422 : 200, answer.length);
            exchange.getResponseBody().write(answer);
        }
    }
}
