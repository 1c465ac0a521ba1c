package dev.cloakroom.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.Event;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisSinkTest {
    /** The shorter timeout ends while the commands are still being queued, when Jedis would connect again. */
    @ParameterizedTest
    @ValueSource(ints = {1, 1_000})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aServerThatStopsReadingFailsThePage(int timeoutMillis) throws IOException {
        List<Event> page = Collections.nCopies(1_000, LogFileSinkTest.event("h", "p", "x".repeat(32_000), 0));
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                RedisSink redis = new RedisSink(
                        URI.create("redis://127.0.0.1:" + server.getLocalPort() + "?protocol=2"),
                        Duration.ofMillis(timeoutMillis))) {
            CompletableFuture<Socket> frozen = CompletableFuture.supplyAsync(() -> greet(server));

            assertThatThrownBy(() -> redis.write(page, "1")).hasMessageContaining("does not accept events");
            frozen.join().close();
        }
    }

    /** Answers the client's handshake in advance, and reads nothing. */
    private static Socket greet(ServerSocket server) {
        try {
            Socket client = server.accept();
            client.getOutputStream().write(("*2\r\n$5\r\nproto\r\n:2\r\n" + "+OK\r\n".repeat(4)).getBytes(US_ASCII));
            return client;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
