package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A claim on a payload by one message on an application's own broker. The JMS wrapper adds one for each large message
 * that it sends. The payload is kept until all its references have ended.
 *
 * @param messageId the Cloakroom message that has the payload
 * @param destination the name of the queue or topic that the message was sent to
 * @param sender the name of the token that added the reference
 * @param staged whether the payload is still in its store
 * @param shared whether the message has an unknown number of receivers, so that only its lifetime ends the reference
 * @param transaction the client transaction that will decide whether the message was sent or consumed
 * @param expiresAt when the reference ends by itself
 */
public record Reference(
        UUID id,
        Phase state,
        UUID messageId,
        String inbox,
        String destination,
        @Nullable String sender,
        long size,
        String crc32c,
        boolean staged,
        boolean shared,
        @Nullable UUID transaction,
        Instant createdAt,
        Instant changedAt,
        @Nullable Instant expiresAt) {

    /** Returns a code that changes with the reference. An operator's command that sends an old code is refused. */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public String confirmation() {
        return UUID.nameUUIDFromBytes((id + " " + state + " " + changedAt).getBytes(UTF_8))
                .toString()
                .substring(0, 8);
    }

    /** The state of a reference. */
    public enum Phase {
        /** The broker may or may not have the message. */
        SENDING,
        /** The broker has the message. */
        SENT,
        /** A consumer has received the message. The broker may or may not still have it. */
        RECEIVED,
        /** The message is consumed, and the reference ends after a short delay. */
        RELEASING,
        RELEASED,
        /** The message was never sent. */
        CANCELLED,
        EXPIRED,
        /** An operator has ended the reference. */
        TERMINATED,
        /** A state that a later release added. */
        @JsonEnumDefaultValue
        UNKNOWN;

        /** Returns the phase with this text, or {@link #UNKNOWN}. */
        public static Phase of(String word) {
            return Arrays.stream(values())
                    .filter(phase -> phase.toString().equals(word))
                    .findFirst()
                    .orElse(UNKNOWN);
        }

        /** Whether a reference in this state keeps its payload. */
        public boolean isOpen() {
            return isUnfinished() || this == SENT || this == RELEASING;
        }

        /** Whether it is unknown if the broker has the message. Such a reference never ends by itself. */
        public boolean isUnfinished() {
            return this == SENDING || this == RECEIVED;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
