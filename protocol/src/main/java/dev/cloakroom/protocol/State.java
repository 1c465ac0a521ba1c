package dev.cloakroom.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;

/** The state of a message or a delivery. A message has the first state in this list that any of its deliveries has. */
public enum State {
    SUSPENDED,
    PENDING,
    TERMINATED,
    DELIVERED,
    /** Staged by an inbox that does not publish. Only a message can be held. */
    HELD,
    /** A state that a later release added. */
    @JsonEnumDefaultValue
    UNKNOWN;

    /** Returns the state with this text, or {@link #UNKNOWN}. */
    public static State of(String word) {
        return Arrays.stream(values())
                .filter(state -> state.toString().equals(word))
                .findFirst()
                .orElse(UNKNOWN);
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
