package dev.cloakroom.routes;

import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.JournalEntry;
import java.io.Closeable;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sends payloads to one kind of destination. An implementation must be thread-safe, and its memory use must not grow
 * with the payload. It must abort a transfer that has stalled, but never one that is making progress.
 */
public interface Outlet extends AutoCloseable {
    /**
     * Streams a payload to the destination, in the current transaction. Everything that the destination can reject must
     * happen here, because the destination must not make the commit fail. Any other exception or error also fails the
     * attempt, and is logged.
     *
     * @throws DeliveryException if the attempt fails. The outlet first removes as much as it can of what it wrote, so that the
     *     transaction can commit the failure
     */
    Result send(Attempt attempt, Payload payload) throws DeliveryException;

    /** Returns whether small payloads are sent quickly enough for several to share one transaction. */
    default boolean canShareTransaction() {
        return false;
    }

    /** Does periodic maintenance at the destination. It is called every few seconds, on its own thread. */
    default void maintain() throws Exception {}

    @Override
    default void close() {}

    /**
     * The bytes to send. The engine closes each stream. If a stream fails, the engine reports that failure and not the
     * outlet's.
     */
    interface Payload {
        /**
         * Opens a stream from the first byte. Reading fails before the last bytes if the payload is damaged or the
         * delivery has been settled.
         */
        InputStream open() throws DeliveryException;

        /** Returns the staged file, if there is one and this delivery held its last claim when the attempt began. */
        Optional<Path> fileToHandOver();
    }

    /** The result of an attempt, before the commit. */
    sealed interface Result {}

    /**
     * The destination has the payload, or will have it when the transaction commits.
     *
     * @param discard undoes the write if the delivery was settled during the attempt
     * @param isHandedOver whether the destination gets the staged file itself
     * @param counts extra counters for the delivery's journal entry, which always has the byte count
     * @param journalEntries extra journal entries that commit with the delivery
     */
    record Written(Closeable discard, boolean isHandedOver, Map<String, Long> counts, List<JournalEntry> journalEntries)
            implements Result {
        /** The result for a destination that does not take part in the transaction. */
        public static final Written NON_TRANSACTIONAL = new Written(() -> {}, false, Map.of(), List.of());
    }

    /**
     * A consumer gets a placeholder, and its ACK or NACK will end the attempt.
     *
     * @param deadline the latest time for the consumer's first request for the payload
     * @param messages the messages to publish in the transaction
     */
    record Forwarded(Instant deadline, List<BrokerMessage> messages) implements Result {}
}
