package dev.cloakroom.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.Placeholder;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A delivery that {@link Cloakroom#next} has taken from a queue outlet. Answer it with {@link #ack} or {@link #nack}, and
 * close it. Until then, a background thread keeps it from timing out. If your program dies, or closes it without an
 * answer, the attempt fails within 45 seconds and the outlet retries it.
 *
 * <p>The same delivery can arrive twice. Use {@link Placeholder#deliveryid} to detect the duplicate.
 */
public final class PolledDelivery implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(PolledDelivery.class.getName());
    private static final String ACK_TIMEOUT = "45s";
    private static final Duration MAX_POLL_TIME = Duration.ofSeconds(30);

    private final Transport transport;
    private final Placeholder placeholder;
    private final Map<String, String> properties = new TreeMap<>();

    /** The attempt's path on the client's own node. The placeholder's URLs are not used, so no other host is ever called. */
    private final String path;

    private final List<VerifyingPayloadStream> streams = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "Cloakroom keep-alive");
        thread.setDaemon(true);
        return thread;
    });

    private PolledDelivery(Transport transport, HttpCall.CallResponse response) throws IOException {
        this.transport = transport;
        placeholder = transport.read(response, Placeholder.class);
        Json.read(transport.read(response, JsonNode.class).path("properties").asText("{}"), JsonNode.class)
                .properties()
                .forEach(property ->
                        properties.put(property.getKey(), property.getValue().asText()));
        path = "/v1/attempts/" + placeholder.messageid() + "." + placeholder.deliveryid() + "." + placeholder.attempt();
        var unused = timer.scheduleWithFixedDelay(
                this::keepAlive, 0, Math.max(1, placeholder.acktimeoutms() / 3), TimeUnit.MILLISECONDS);
    }

    static Optional<PolledDelivery> next(Transport transport, String outlet, Duration wait) throws IOException {
        Instant start = Instant.now();
        while (true) {
            Duration remaining = wait.minus(Duration.between(start, Instant.now()));
            boolean isLastPoll = remaining.compareTo(MAX_POLL_TIME) <= 0;
            long millis = isLastPoll ? Math.max(0, remaining.toMillis()) : MAX_POLL_TIME.toMillis();
            HttpCall.CallResponse response = transport.retry(() -> transport.post(
                    "/v1/outlets/" + PercentEncoding.encode(outlet) + "/next?ackTimeout=" + ACK_TIMEOUT + "&wait="
                            + millis + "ms",
                    Map.of(),
                    HttpCall.CallBody.NONE));
            if (response.status() != HttpURLConnection.HTTP_NO_CONTENT) {
                return Optional.of(new PolledDelivery(transport, response));
            }
            if (isLastPoll) {
                return Optional.empty();
            }
        }
    }

    /** Describes the message and this attempt. */
    public Placeholder placeholder() {
        return placeholder;
    }

    /** Returns the properties that the sender set on the message. */
    public Map<String, String> properties() {
        return Collections.unmodifiableMap(properties);
    }

    /**
     * Returns a new stream of the payload, which connects at its first read and is closed with this delivery. It resumes an
     * interrupted download. If the checksum is wrong, it throws an {@link IOException} before it returns the last bytes.
     */
    public InputStream openPayload() {
        VerifyingPayloadStream stream = new VerifyingPayloadStream(
                new ResumableDownload(transport.endpoint(path + "/payload"), transport.backoff(failure -> {})),
                placeholder.size(),
                placeholder.sha256(),
                placeholder.crc32c());
        streams.add(stream);
        return new FilterInputStream(stream) {
            @Override
            public void close() throws IOException {
                stream.disconnect();
            }
        };
    }

    /**
     * Reports success. The node may then delete the payload. If you have read only a part of the payload, the rest is read
     * first, and a wrong checksum throws instead of acknowledging.
     */
    public void ack() throws IOException {
        if (streams.stream().noneMatch(VerifyingPayloadStream::isVerified)) {
            for (VerifyingPayloadStream stream : streams) {
                stream.verifyWhatWasRead();
                if (stream.isVerified()) {
                    break;
                }
            }
        }
        transport.retry(() -> transport.endpoint(path + "/ack").post(Map.of()));
    }

    /** Reports failure. The outlet retries or suspends the delivery. */
    public void nack(Nack reason) throws IOException {
        transport.retry(() -> transport.endpoint(path + "/nack").post(reason.error()));
    }

    @Override
    public void close() throws IOException {
        timer.shutdownNow();
        for (InputStream stream : streams) {
            stream.close();
        }
    }

    private void keepAlive() {
        try {
            transport.endpoint(path + "/payload").head();
        } catch (IOException e) {
            LOG.log(System.Logger.Level.DEBUG, "The keep-alive request to the node failed", e);
        }
    }
}
