package dev.cloakroom.spi.store;

import dev.cloakroom.protocol.ErrorCode;
import java.io.IOException;
import java.util.UUID;

/** A staged payload is missing, or differs from its record in the catalog. Retrying will not help. */
public final class PayloadException extends IOException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    private PayloadException(ErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    public static PayloadException missing(UUID id) {
        return new PayloadException(
                ErrorCode.PAYLOAD_MISSING,
                "The payload " + id + " is not in its store. Restore it from a backup, or have it sent again.");
    }

    public static PayloadException corrupt(UUID id, String problem) {
        return new PayloadException(
                ErrorCode.PAYLOAD_CORRUPT,
                "The staged payload " + id + " " + problem + ". Restore it from a backup, or have it sent again.");
    }

    /** {@code payload-missing} or {@code payload-corrupt}. */
    public ErrorCode code() {
        return code;
    }
}
