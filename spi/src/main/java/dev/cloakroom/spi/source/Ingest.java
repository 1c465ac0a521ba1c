package dev.cloakroom.spi.source;

import dev.cloakroom.protocol.ProblemException;
import java.io.InputStream;

/** Takes payloads from a source into its inbox. It is thread-safe. */
public interface Ingest {
    /**
     * Reads the stream to its end, and returns when the message is committed. Only then may the source delete its copy.
     * The caller closes the stream.
     *
     * @throws PayloadRejectedException if every attempt will fail. Keep the payload, and set it aside
     * @throws ProblemException if a later attempt may succeed. Its code is {@code key-reused} if the key belongs to a
     *     message with other bytes
     */
    void receive(FetchedPayload payload, InputStream bytes) throws PayloadRejectedException;

    /** Reports a payload that the source has set aside for a reason of its own, so that the node raises an alert. */
    void reportRefused(String name, String reason);

    /** Frees a key. The node keeps each key until this is called, so call it once the payload cannot come again. */
    void forgetKey(String key);
}
