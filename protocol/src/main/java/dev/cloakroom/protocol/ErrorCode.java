package dev.cloakroom.protocol;

import java.util.Locale;

/** Every error that the HTTP API can answer with. */
public enum ErrorCode {
    BAD_REQUEST(400, "The request is malformed"),
    INVALID_NAME(400, "The name cannot be a file's name"),
    DIGEST_MISMATCH(400, "The bytes do not have the digest that was declared"),
    TRANSACTION_REQUIRED(400, "The inbox takes uploads only in a transaction"),
    UNAUTHENTICATED(401, "The request has no token that the node knows"),
    FORBIDDEN(403, "The request is not allowed"),
    NOT_FOUND(404, "There is no such thing"),
    METHOD_NOT_ALLOWED(405, "The URL does not take this method"),
    WRONG_STATE(409, "There is nothing to act on"),
    WRONG_OFFSET(409, "The upload stands at another offset"),
    KEY_IN_USE(409, "The key's first upload is not finished"),
    TRANSACTION_BUSY(409, "An upload in the transaction is not finished"),
    STALE_CONFIRMATION(409, "The effect is not the one that was confirmed"),
    PAYLOAD_GONE(410, "The payload has been deleted"),
    UNSUPPORTED_VERSION(412, "The node speaks another version of tus"),
    TOO_LARGE(413, "The request is too large"),
    UNSUPPORTED_ENCODING(415, "The body must not be encoded"),
    BAD_RANGE(416, "The range is outside the payload"),
    KEY_REUSED(422, "The key was used for other content"),
    MAP_FAILED(422, "The document cannot be mapped"),
    UPLOAD_BUSY(423, "The upload is being worked on"),
    CHECKSUM_MISMATCH(460, "The piece does not have the checksum that was declared"),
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
