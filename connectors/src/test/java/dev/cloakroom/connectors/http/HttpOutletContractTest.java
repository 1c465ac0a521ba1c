package dev.cloakroom.connectors.http;

import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The receiver keeps one body for each {@code Idempotency-Key}, and only if it has arrived whole. */
class HttpOutletContractTest extends OutletContract {
    private final Map<String, byte[]> bodies = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private HttpServer receiver;
    private int port;

    @BeforeEach
    @Override
    protected void startDestination() throws IOException {
        receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        receiver.setExecutor(threads);
        receiver.createContext("/in/", exchange -> {
            try (exchange) {
                bodies.put(
                        exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                        exchange.getRequestBody().readAllBytes());
                exchange.sendResponseHeaders(204, -1);
            }
        });
        receiver.start();
        port = receiver.getAddress().getPort();
    }

    @Override
    protected void stopDestination() {
        receiver.stop(0);
    }

    @AfterEach
    void stop() {
        stopDestination();
        threads.shutdownNow();
    }

    @Override
    protected Outlet newOutlet() {
        return new HttpOutletDefinition(
                        new UrlTemplate("http://127.0.0.1:" + port + "/in/{name}", ZoneOffset.UTC),
                        "PUT",
                        Map.of(),
                        Duration.ofMinutes(1),
                        new ConnectionSettings(null, null, null),
                        null)
                .open(new TestOutletContext());
    }

    @Override
    protected List<byte[]> received() {
        return List.copyOf(bodies.values());
    }
}
