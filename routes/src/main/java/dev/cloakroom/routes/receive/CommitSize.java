package dev.cloakroom.routes.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;

/** Limits what steps can add to one commit, all of whose metadata and placeholders are in memory. */
final class CommitSize {
    private static final int MAX_MESSAGES = 10_000;
    private static final long MAX_METADATA_BYTES = 6 << 20;

    private CommitSize() {}

    /** Returns the size of a value's JSON. */
    static long bytesOf(Object metadata) {
        return Json.write(metadata).getBytes(UTF_8).length;
    }

    /** The cause starts the error message, such as "The form". */
    static void require(String cause, long messages, long metadataBytes) {
        if (messages > MAX_MESSAGES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    cause + " makes more than the " + MAX_MESSAGES
                            + " messages that can be committed together. Send them in several parts.");
        }
        if (metadataBytes > MAX_METADATA_BYTES) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    cause + " makes messages whose names and properties have over " + (MAX_METADATA_BYTES >> 20)
                            + " MiB together. Send them in several parts.");
        }
    }
}
