package dev.cloakroom.journal;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Publishes each event as JSON to the Redis channel of its topic. If the connection fails, the page is published again.
 */
public final class RedisSink implements EventSink {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final URI url;
    private final Duration pageTimeout;
    private @Nullable Jedis connection;

    private enum PageState {
        SENDING,
        ABORTED,
        ENDED
    }

    /** The URL may contain a password. */
    public RedisSink(URI url) {
        this(url, Duration.ofSeconds(30));
    }

    RedisSink(URI url, Duration pageTimeout) {
        this.url = url;
        this.pageTimeout = pageTimeout;
    }

    @Override
    public void write(List<Event> events, String round) throws IOException {
        if (events.isEmpty()) {
            return;
        }
        try {
            if (connection == null) {
                connection = new Jedis(url, TIMEOUT_MILLIS);
            }
            publish(connection, events);
        } catch (JedisException e) {
            close();
            throw new IOException(
                    "Redis at " + url.getHost() + ":" + url.getPort() + " does not accept events: " + e.getMessage());
        }
    }

    /**
     * A timer closes the connection, because the socket timeout covers neither writes nor a response that arrives
     * slowly.
     */
    private void publish(Jedis redis, List<Event> events) {
        AtomicReference<PageState> state = new AtomicReference<>(PageState.SENDING);
        abortAfter(pageTimeout, redis.getConnection(), state);
        try {
            Pipeline pipeline = redis.pipelined();
            List<Response<Long>> responses = events.stream()
                    .map(event -> pipeline.publish(event.topic(), Json.write(event)))
                    .toList();
            pipeline.sync();
            // Errors from Redis are thrown only when the responses are read.
            responses.forEach(Response::get);
        } finally {
            if (state.getAndSet(PageState.ENDED) == PageState.ABORTED) {
                close();
            }
        }
    }

    /** It repeats until the page has ended, because Jedis connects again if it is closed between two commands. */
    private static void abortAfter(Duration delay, Connection socket, AtomicReference<PageState> state) {
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    if (state.updateAndGet(now -> now == PageState.ENDED ? now : PageState.ABORTED)
                            == PageState.ENDED) {
                        return;
                    }
                    try {
                        socket.forceDisconnect();
                    } catch (IOException e) {
                        // The connection is already broken.
                    }
                    abortAfter(Duration.ofSeconds(1), socket, state);
                });
    }

    @Override
    public void close() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (JedisException e) {
            // The connection is already broken.
        }
        connection = null;
    }
}
