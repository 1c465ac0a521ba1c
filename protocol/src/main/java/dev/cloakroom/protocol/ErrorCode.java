package dev.cloakroom.protocol;

import java.util.Locale;

/** Every error that the HTTP API can answer with. */
public enum ErrorCode {
    BAD_REQUEST(400, "The request is malformed"),
    INVALID_NAME(400, "The name cannot be a file's name"),
    FORBIDDEN(403, "The request is not allowed"),
    NOT_FOUND(404, "There is no such thing"),
    METHOD_NOT_ALLOWED(405, "The URL does not take this method"),
    WRONG_STATE(409, "There is nothing to act on"),
    PAYLOAD_GONE(410, "The payload has been deleted"),
    TOO_LARGE(413, "The payload is too large"),
    UNSUPPORTED_ENCODING(415, "The body must not be encoded"),
    BAD_RANGE(416, "The range is outside the payload"),
    INTERNAL_ERROR(500, "The node met an error that it did not expect"),
    PAYLOAD_CORRUPT(500, "The staged payload fails its checksum"),
    PAYLOAD_MISSING(500, "The staged payload is not in its store"),
    UNAVAILABLE(503, "The node cannot do this now"),
    STORE_FULL(507, "The store is full");

    private final int status;
    private final String title;

    ErrorCode(int status, String title) {
        this.status = status;
        this.title = title;
    }

    /** The code as it stands in JSON, such as {@code not-found}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The HTTP status that goes with it. */
    public int status() {
        return status;
    }

    /** An occurrence of this error, with a sentence that names its cause. */
    public Problem problem(String detail) {
        return new Problem(title, status, code(), detail);
    }
}
