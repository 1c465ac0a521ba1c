package dev.cloakroom.routes;

import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Entry;
import java.io.Closeable;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A kind of destination. Implementations are thread-safe, use memory that does not grow with a payload, and end a
 * transfer that has stalled but none that moves.
 */
public interface Outlet extends AutoCloseable {
    /**
     * Streams a payload to the destination, in the thread's transaction. Whatever the destination can refuse is tried
     * here, since the commit that follows must not fail for its sake. Any other exception or error also fails the
     * attempt, and is logged.
     *
     * @throws Refusal after removing all that it can of what it wrote, so that the transaction can commit the failure
     */
    Sent send(Attempt attempt, Payload payload) throws Refusal;

    /** Whether it sends a small payload so soon that several can share a transaction. */
    default boolean isQuick() {
        return false;
    }

    /** Looks after the destination. It is called every few seconds, on a thread of its own. */
    default void tend() throws Exception {}

    @Override
    default void close() {}

    /** The bytes to send. The caller closes each stream, and reports its failure in place of the outlet's own. */
    interface Payload {
        /** A stream from the start. It fails before its last bytes if they are damaged or no longer wanted. */
        InputStream open() throws Refusal;

        /** The staged file, if there is one and this delivery seems to hold its last claim. */
        Optional<Path> fileToHandOver();
    }

    /** What an attempt has done, before the commit. */
    sealed interface Sent {}

    /**
     * The destination has the payload, or will have it with the commit.
     *
     * @param discard takes it back if the delivery was settled meanwhile
     * @param isHandedOver whether the destination gets the staged file itself
     * @param counts for the delivery's event, beside its bytes
     * @param remarks events that commit with the delivery
     */
    record Written(Closeable discard, boolean isHandedOver, Map<String, Long> counts, List<Entry> remarks)
            implements Sent {
        /** For a destination that takes no part in the transaction. */
        public static final Written FOR_GOOD = new Written(() -> {}, false, Map.of(), List.of());
    }

    /**
     * A consumer gets a placeholder, and its answer will end the attempt.
     *
     * @param deadline for its first request for the payload
     * @param publications what the commit is to put on the broker
     */
    record Forwarded(Instant deadline, List<Publication> publications) implements Sent {}
}
