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

/**
 * Processes one placeholder: downloads the payload, calls the handler, and sends the ACK or NACK. Meanwhile it sends
 * keep-alive requests, so that the attempt does not time out.
 */
final class PlaceholderProcessor {
    private static final System.Logger LOG = System.getLogger(PlaceholderProcessor.class.getName());
    private static final Duration RETRY_TIMEOUT = Duration.ofMinutes(5);

    private final Placeholder placeholder;
    private final HttpEndpoint payload;
    private final HttpEndpoint ack;
    private final HttpEndpoint nack;
    private final RetryClock clock;

    /** Throws {@link IllegalArgumentException} if the text is not a placeholder. */
    PlaceholderProcessor(String json, Function<URI, HttpEndpoint> endpoints, RetryClock clock) {
        this.clock = clock;
        placeholder = Json.read(json, Placeholder.class);
        if (!Placeholder.TYPE.equals(placeholder.type())) {
            throw new IllegalArgumentException("The message is not a placeholder: its type is not " + Placeholder.TYPE);
        }
        payload = endpoints.apply(placeholder.dataref());
        ack = endpoints.apply(placeholder.ackurl());
        nack = endpoints.apply(placeholder.nackurl());
    }

    /** Returns when the placeholder can be removed from the queue. Throws if the node cannot be reached. */
    void run(Map<String, String> properties, PlaceholderConsumer.Handler handler, ScheduledExecutorService timer)
            throws IOException {
        int status = payload.head();
        if (status == HttpURLConnection.HTTP_GONE) {
            return;
        }
        if (status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_INTERNAL_ERROR) {
            confirmPayloadUnavailable();
            // If the delivery still exists, the node has suspended it or will send it again after a timeout.
            LOG.log(
                    Level.WARNING,
                    "The payload of message {0} cannot be downloaded: HTTP {1}",
                    placeholder.messageid(),
                    status);
            return;
        }
        if (status != HttpURLConnection.HTTP_OK) {
            throw new IOException("The request for the payload failed with HTTP " + status);
        }
        long intervalMillis = Math.max(1, Math.min(placeholder.acktimeoutms() / 3, RETRY_TIMEOUT.toMillis()));
        Future<?> keepAlive =
                timer.scheduleWithFixedDelay(this::keepAlive, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
        try {
            Optional<Nack> rejection = handle(properties, handler);
            new Backoff(RETRY_TIMEOUT, clock)
                    .retry(() -> rejection.isEmpty()
                            ? ack.post(Map.of())
                            : nack.post(rejection.get().error()));
        } finally {
            keepAlive.cancel(false);
        }
    }

    /**
     * Throws unless the node itself reports the payload as missing or corrupt. Otherwise a faulty proxy or a wrong
     * {@code publicUrl} would make the consumer discard every placeholder in the queue.
     */
    private void confirmPayloadUnavailable() throws IOException {
        try {
            payload.get(0).close();
        } catch (ProblemException e) {
            // A wrong path gets not-found too. Only the error for an unknown message contains the message's id.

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
        throw new IOException("The HEAD request for the payload failed, although the node has the payload");
    }

    private Optional<Nack> handle(Map<String, String> properties, PlaceholderConsumer.Handler handler) {
        try (VerifyingPayloadStream checked = new VerifyingPayloadStream(
                new ResumableDownload(payload, new Backoff(RETRY_TIMEOUT, clock)),
                placeholder.size(),
                placeholder.sha256(),
                placeholder.crc32c())) {
            handler.handle(new Arrival(placeholder, properties, new FilterInputStream(checked) {
                @Override
                public void close() {}
            }));
            checked.verifyWhatWasRead();
            return Optional.empty();
        } catch (Nack rejection) {
            return Optional.of(rejection);
        } catch (Exception | Error e) {
            LOG.log(Level.WARNING, "The handler failed on message " + placeholder.messageid(), e);
            return Optional.of(new Nack("consumer-error", Category.TRANSIENT, "The consumer failed: " + e));
        }
    }

    private void keepAlive() {
        try {
            payload.head();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The keep-alive request to the node failed", e);
        }
    }
}
