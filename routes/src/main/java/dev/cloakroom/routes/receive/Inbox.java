package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.map.Mapping;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Keep;
import dev.cloakroom.sql.Terms;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A named way in.
 *
 * @param sha256 whether to take a SHA-256 of each payload
 * @param publish false to stage only
 * @param uploadExpiry how long an unfinished resumable upload outlives its last byte
 * @param origins those of the web pages that may upload to it
 */
public record Inbox(
        String name,
        String store,
        long maxSize,
        Keep keep,
        boolean sha256,
        boolean publish,
        boolean requiresTransaction,
        Duration uploadExpiry,
        List<String> origins,
        @Nullable Mapping map) {

    /** Refuses a payload that has, or has grown to, more bytes than the inbox takes. */
    public void requireFits(long size) {
        if (size > maxSize) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "Inbox " + name + " takes at most " + maxSize + " bytes. Send less, or raise its maxSize.");
        }
    }

    /** Refuses what the terms alone rule out, before any byte is asked for. */
    void requireAllows(Terms terms) {
        requireFits(requireNonNullElse(terms.length(), 0L));
        if (requiresTransaction && terms.transaction() == null && !terms.isPartial()) {
            throw new ProblemException(
                    ErrorCode.TRANSACTION_REQUIRED,
                    "Inbox " + name
                            + " takes uploads only in a transaction. Use send --atomic, or open one and name it in "
                            + Headers.TRANSACTION + ".");
        }
    }

    /** The envelope of a payload for this inbox. */
    public Envelope envelope(
            @Nullable String fileName,
            @Nullable String sender,
            @Nullable String contentType,
            Map<String, String> properties) {
        return new Envelope(
                name,
                fileName,
                sender,
                requireNonNullElse(contentType, "application/octet-stream"),
                properties,
                keep,
                publish,
                null);
    }

    boolean maps(Terms terms) {
        return map != null && !terms.isPartial() && terms.repeats() == null;
    }

    boolean hashes(Terms terms) {
        return terms.sha256() != null || terms.repeats() != null || (sha256 && !terms.isPartial());
    }
}
