package dev.cloakroom.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why a pending delivery starts no attempt. Waiting does not count as an attempt. */
public enum WaitReason {
    /** The outlet's rate limit, or a delay that its destination has requested. */
    RATE,
    /** The outlet's delivery window is closed. */
    WINDOW,
    /** An earlier message with the same key, or of the same batch, is not settled. */
    ORDER,
    /** The outlet's destination is down. */
    OUTLET,
    /** An operator has paused the outlet. */
    PAUSE,
    /** A reason that this version of the library does not know. */
    @JsonEnumDefaultValue
    UNKNOWN;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
