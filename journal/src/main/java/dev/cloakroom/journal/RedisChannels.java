package dev.cloakroom.journal;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.exceptions.JedisException;

/** Publishes each event's JSON under its topic. A page whose connection breaks is published again. */
public final class RedisChannels implements Sink {
    private static final int TIMEOUT_MILLIS = 10_000;

    private final URI url;
    private @Nullable Jedis connection;

    /** The URL may hold a password. */
    public RedisChannels(URI url) {
        this.url = url;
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
            Pipeline pipeline = connection.pipelined();
            List<Response<Long>> answers = events.stream()
                    .map(event -> pipeline.publish(event.topic(), Json.write(event)))
                    .toList();
            pipeline.sync();
            // Only this throws what Redis has refused.
            answers.forEach(Response::get);
        } catch (JedisException e) {
            close();
            throw new IOException(
                    "Redis at " + url.getHost() + ":" + url.getPort() + " takes no events: " + e.getMessage());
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
