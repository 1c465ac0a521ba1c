package dev.cloakroom.routes;

import java.util.Locale;
import java.util.UUID;

/** Something that has happened to a message, told after its commit. */
public record Step(Kind kind, UUID messageId, String detail) {
    /** In the order in which they can come. */
    public enum Kind {
        RECEIVED,
        PLACEHOLDER,
        FORWARDED,
        ATTEMPT_FAILED,
        SUSPENDED,
        RETRIED,
        TERMINATED,
        DELIVERED,
        ACK,
        DELETED;

        @Override
        public String toString() {
            return this == ACK ? name() : name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
