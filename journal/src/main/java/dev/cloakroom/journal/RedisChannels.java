package dev.cloakroom.journal;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisException;

/** Publishes each event's JSON under its topic. A page whose connection breaks is published again. */
public final class RedisChannels implements Sink {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final URI url;
    private final Duration pageTimeout;
    private @Nullable Jedis connection;

    /** The URL may hold a password. */
    public RedisChannels(URI url) {
        this(url, Duration.ofSeconds(30));
    }

    RedisChannels(URI url, Duration pageTimeout) {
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
                    "Redis at " + url.getHost() + ":" + url.getPort() + " takes no events: " + e.getMessage());
        }
    }

    /** A socket's timeout covers neither a write nor an answer that trickles in, so a timer closes the connection. */
    private void publish(Jedis redis, List<Event> events) {
        Connection socket = redis.getConnection();
        CompletableFuture<Void> done = new CompletableFuture<>();
        var unused = done.orTimeout(pageTimeout.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(timeout -> {
                    abort(socket);
                    return null;
                });
        try {
            Pipeline pipeline = redis.pipelined();
            List<Response<Long>> answers = events.stream()
                    .map(event -> pipeline.publish(event.topic(), Json.write(event)))
                    .toList();
            pipeline.sync();
            // Only this throws what Redis has refused.
            answers.forEach(Response::get);
        } finally {
            if (!done.complete(null)) {
                close();
            }
        }
    }

    private static void abort(Connection socket) {
        try {
            socket.forceDisconnect();
        } catch (IOException e) {
            // It was broken already.
        }
    }

    @Override
    public void close() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (JedisException e) {
            // It was broken already.
        }
        connection = null;
    }
}
