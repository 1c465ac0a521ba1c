package dev.cloakroom.protocol;

import java.util.Locale;

/** All errors that the HTTP API can return. */
public enum ErrorCode {
    BAD_REQUEST(400, "The request is malformed"),
    INVALID_NAME(400, "The name is not a valid file name"),
    DIGEST_MISMATCH(400, "The bytes do not have the digest that was declared"),
    TRANSACTION_REQUIRED(400, "The inbox accepts uploads only in a transaction"),
    UNAUTHENTICATED(401, "The request has no valid token"),
    FORBIDDEN(403, "The request is not allowed"),
    NOT_FOUND(404, "The resource was not found"),
    METHOD_NOT_ALLOWED(405, "The URL does not support this method"),
    WRONG_STATE(409, "The current state does not allow this operation"),
    WRONG_OFFSET(409, "The offset does not match the upload's offset"),
    KEY_IN_USE(409, "The key's first upload is not finished"),
    TRANSACTION_BUSY(409, "An upload in the transaction is not finished"),
    STALE_CONFIRMATION(409, "The effect is not the one that was confirmed"),
    PAYLOAD_GONE(410, "The payload has been deleted"),
    UNSUPPORTED_VERSION(412, "The tus version is not supported"),
    TOO_LARGE(413, "The request is too large"),
    UNSUPPORTED_ENCODING(415, "The body must not be encoded"),
    BAD_RANGE(416, "The range is outside the payload"),
    KEY_REUSED(422, "The key was used for other content"),
    MAP_FAILED(422, "The document cannot be mapped"),
    STEP_FAILED(422, "A step rejected the payload"),
    UPLOAD_BUSY(423, "The upload is busy"),
    CHECKSUM_MISMATCH(460, "The chunk does not have the checksum that was declared"),
    INTERNAL_ERROR(500, "An unexpected error occurred on the node"),
    PAYLOAD_CORRUPT(500, "The staged payload fails its checksum"),
    PAYLOAD_MISSING(500, "The staged payload is not in its store"),
    UNAVAILABLE(503, "The node is temporarily unable to handle the request"),
    STORE_FULL(507, "The store is full");

    private final int status;
    private final String title;

    ErrorCode(int status, String title) {
        this.status = status;
        this.title = title;
    }

    /** Returns the code as it is written in JSON, such as {@code not-found}. */
    public String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the HTTP status of this error. */
    public int status() {
        return status;
    }

    /** Returns whether the same request cannot succeed unless the request, or the state that it refers to, changes. */
    public boolean isPermanent() {
        return isPermanent(status);
    }

    static boolean isPermanent(int status) {
        return status < 500;
    }

    /** Creates a problem for this error. {@code detail} is a sentence that names the cause. */
    public Problem problem(String detail) {
        return new Problem(title, status, code(), detail);
    }
}
