package dev.cloakroom.routes;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Keep;

/**
 * A named way in.
 *
 * @param sha256 whether to take a SHA-256 of each payload
 * @param publish false to stage only
 */
public record Inbox(String name, String store, long maxSize, Keep keep, boolean sha256, boolean publish) {
    /** Refuses a payload that has, or has grown to, more bytes than the inbox takes. */
    public void requireFits(long size) {
        if (size > maxSize) {
            throw new ProblemException(
                    ErrorCode.TOO_LARGE,
                    "Inbox " + name + " takes at most " + maxSize + " bytes. Send less, or raise its maxSize.");
        }
    }
}
