package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A client transaction, whose uploads become messages together or not at all.
 *
 * @param xid the client's own name for the transaction
 * @param sender the name of the token that opened it
 * @param messages the message ids that its uploads have or will have, in the order in which the uploads began
 */
public record Transaction(
        UUID id,
        Phase state,
        @Nullable String xid,
        @Nullable String sender,
        Instant createdAt,
        List<UUID> messages) {
    /**
     * Returns a code derived from the state and the uploads. A commit or rollback that sends this code is refused if
     * either has changed.
     */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public String confirmation() {
        UUID digest = UUID.nameUUIDFromBytes((id + " " + state + " " + messages).getBytes(UTF_8));
        return digest.toString().substring(0, 8);
    }

    /** The state of a transaction. */
    public enum Phase {
        OPEN,
        PREPARED,
        COMMITTED,
        ROLLED_BACK,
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

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
