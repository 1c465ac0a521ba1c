package dev.cloakroom.client;

import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.ProblemException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The work on one placeholder: fetch, handle and answer, with the attempt kept alive meanwhile. */
final class Errand {
    private static final System.Logger LOG = System.getLogger(Errand.class.getName());
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Placeholder placeholder;
    private final Link payload;
    private final Link ack;
    private final Link nack;

    /** Throws {@link IllegalArgumentException} if the text is not a placeholder. */
    Errand(String json, Function<URI, Link> links) {
        placeholder = Json.read(json, Placeholder.class);
        if (!Placeholder.TYPE.equals(placeholder.type())) {
            throw new IllegalArgumentException("Its type is not " + Placeholder.TYPE);
        }
        payload = links.apply(placeholder.dataref());
        ack = links.apply(placeholder.ackurl());
        nack = links.apply(placeholder.nackurl());
    }

    /** Returns when the node needs nothing more, and fails if it cannot be reached. */
    void run(Map<String, String> properties, PlaceholderConsumer.Handler handler, ScheduledExecutorService timer)
            throws IOException {
        int status = payload.head();
        if (status == HttpURLConnection.HTTP_GONE) {
            return;
        }
        if (status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_INTERNAL_ERROR) {
            requireNodesOwnWord();
            // If the node still knows the delivery, it has suspended it, or its timer will send it again.
            LOG.log(
                    Level.WARNING,
                    "The payload of message {0} cannot be had: HTTP {1}",
                    placeholder.messageid(),
                    status);
            return;
        }
        if (status != HttpURLConnection.HTTP_OK) {
            throw new IOException("The node answers a request for the payload with HTTP " + status);
        }
        long beat = Math.max(1, Math.min(placeholder.acktimeoutms() / 3, PATIENCE.toMillis()));
        Future<?> keepAlive = timer.scheduleWithFixedDelay(this::keepAlive, beat, beat, TimeUnit.MILLISECONDS);
        try {
            Optional<Nack> refusal = handle(properties, handler);
            new Backoff(PATIENCE)
                    .persist(() -> refusal.isEmpty()
                            ? ack.post(Map.of())
                            : nack.post(refusal.get().error()));
        } finally {
            keepAlive.cancel(false);
        }
    }

    /** A proxy, or a wrong publicUrl, must not empty the queue. */
    private void requireNodesOwnWord() throws IOException {
        try {
            payload.get(0).close();
        } catch (ProblemException e) {
            if (e.is(ErrorCode.PAYLOAD_MISSING)
                    || e.is(ErrorCode.PAYLOAD_CORRUPT)
                    || e.is(ErrorCode.PAYLOAD_GONE)
                    || (e.is(ErrorCode.NOT_FOUND)
                            && e.problem()
                                    .detail()
                                    .contains(placeholder.messageid().toString()))) {
                return;
            }
            throw e;
        }
        throw new IOException("The node has failed to answer for a payload that it has");
    }

    private Optional<Nack> handle(Map<String, String> properties, PlaceholderConsumer.Handler handler) {
        try (CheckedPayload checked = new CheckedPayload(
                new Download(payload, PATIENCE), placeholder.size(), placeholder.sha256(), placeholder.crc32c())) {
            handler.handle(new Arrival(placeholder, properties, new FilterInputStream(checked) {
                @Override
                public void close() {}
            }));
            checked.verifyWhatWasRead();
            return Optional.empty();
        } catch (Nack refusal) {
            return Optional.of(refusal);
        } catch (Exception | Error e) {
            LOG.log(Level.WARNING, "The handler failed on message " + placeholder.messageid(), e);
            return Optional.of(new Nack("consumer-error", Category.TRANSIENT, "The consumer failed: " + e));
        }
    }

    private void keepAlive() {
        try {
            payload.head();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The node cannot be told that work goes on", e);
        }
    }
}
