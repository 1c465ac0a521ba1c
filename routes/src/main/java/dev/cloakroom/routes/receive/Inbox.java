package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.step.ConfiguredStep;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an inbox, which is a named entry point for uploads.
 *
 * @param sha256 whether to compute the SHA-256 of each payload
 * @param publish false to stage messages without delivering them
 * @param uploadExpiry how long an unfinished resumable upload is kept after its last byte
 * @param origins the origins of the web pages that may upload to the inbox
 * @param steps the steps that each payload passes through before it is committed, in order
 */
public record Inbox(
        String name,
        String store,
        long maxSize,
        PayloadRetention keep,
        boolean sha256,
        boolean publish,
        boolean requiresTransaction,
        Duration uploadExpiry,
        List<String> origins,
        List<ConfiguredStep> steps) {

    /** Throws {@link ProblemException} if a payload's declared or current size exceeds the inbox's maximum. */
    public void requireFits(long size) {
        if (size > maxSize) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "Inbox " + name + " takes at most " + maxSize + " bytes. Send less, or raise its maxSize.");
        }
    }

    /**
     * Throws {@link ProblemException} if the upload's options are not allowed. It is called before any byte is read.
     */
    void requireAllowed(UploadOptions options) {
        requireFits(requireNonNullElse(options.length(), 0L));
        if (requiresTransaction && options.transaction() == null && !options.isPartial()) {
            throw new ProblemException(
                    ErrorCode.TRANSACTION_REQUIRED,
                    "Inbox " + name
                            + " takes uploads only in a transaction. Use send --atomic, or open one and name it in "
                            + Headers.TRANSACTION + ".");
        }
    }

    /** Returns the metadata for an upload to this inbox. */
    public UploadMetadata metadata(
            @Nullable String fileName,
            @Nullable String sender,
            @Nullable String contentType,
            Map<String, String> properties) {
        return new UploadMetadata(
                name,
                fileName,
                sender,
                requireNonNullElse(contentType, "application/octet-stream"),
                properties,
                keep,
                publish,
                null,
                null,
                null);
    }

    boolean appliesSteps(UploadOptions options) {
        return !steps.isEmpty() && !options.isPartial() && options.repeats() == null;
    }

    boolean needsSha256(UploadOptions options) {
        return options.sha256() != null || options.repeats() != null || (sha256 && !options.isPartial());
    }
}
