package dev.cloakroom.spi.outlet;

import dev.cloakroom.spi.model.Attempt;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Delivers payloads to one destination. An implementation is thread-safe, and never holds a whole payload in memory.
 *
 * <p>The node deletes a payload after {@link #send} has returned for its last outlet. So return only when the
 * destination has all bytes on stable storage. After a crash the same delivery is sent again, with the same delivery id.
 */
@FunctionalInterface
public interface Outlet extends AutoCloseable {
    /**
     * Makes one attempt. Read the payload to its end before the destination shows it: a damaged payload fails only at
     * its last bytes.
     *
     * @throws DeliveryException after removing what the attempt wrote, as far as possible. Any other exception or error
     *     also fails the attempt. It is logged without its message, which might hold a secret
     */
    Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException;

    /**
     * Checks the connection, the login and write access, without delivering anything. Returns a sentence that says what it
     * has checked. It runs outside any transaction.
     */
    default String test() throws DeliveryException, IOException {
        throw DeliveryException.permanent("not-testable", "This type of outlet cannot be tested without a delivery.");
    }

    /** Whether a small payload is sent so quickly that several deliveries can share one transaction. */
    default boolean canShareTransaction() {
        return false;
    }

    /** Called after the last attempt has ended. */
    @Override
    default void close() {}

    /** What an attempt has done, before the commit. */
    sealed interface Result {}

    /**
     * The destination has the payload, or gets it with the commit.
     *
     * @param discard undoes the write if an operator has ended the delivery in the meantime
     * @param isHandedOver whether the destination gets the staged file itself
     * @param counts added to the journal's {@code delivered} event, such as a number of rows
     * @param events written to the journal with the commit
     * @param answer the start of the destination's reply, without secrets. The node keeps its first 1 KiB
     */
    record Written(
            Closeable discard,
            boolean isHandedOver,
            Map<String, Long> counts,
            List<DeliveryEvent> events,
            @Nullable String answer)
            implements Result {

        /** A result without an answer. */
        public Written(Closeable discard, boolean isHandedOver, Map<String, Long> counts, List<DeliveryEvent> events) {
            this(discard, isHandedOver, counts, events, null);
        }

        /** The result of an outlet whose destination takes no part in the transaction. */
        public static final Written NON_TRANSACTIONAL = new Written(() -> {}, false, Map.of(), List.of());

        /** Refuses null values here, where that fails one attempt, and not in the commit. */
        public Written {
            java.util.Objects.requireNonNull(discard);
            counts = Map.copyOf(counts);
            events = List.copyOf(events);
            answer = Answers.shorten(answer);
        }

        public Written withAnswer(@Nullable String reply) {
            return new Written(discard, isHandedOver, counts, events, reply);
        }
    }

    /**
     * A consumer gets a placeholder, and its ACK or NACK ends the attempt.
     *
     * @param queue where the commit publishes the placeholder, or null if the outlet has sent it itself
     */
    record Forwarded(@Nullable String queue) implements Result {}
}
