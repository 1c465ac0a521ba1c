package dev.cloakroom.sql;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far an upload has come.
 *
 * @param draft the draft that becomes the message, and has its id
 * @param source the draft that takes the sender's bytes. It is another one where they are mapped afterwards
 * @param received what is safe of those
 * @param expiresAt null unless it waits for its sender
 * @param finished whether it has been committed, or waits only for its transaction
 */
public record Progress(
        Payloads.Location draft,
        Payloads.Location source,
        Envelope envelope,
        Terms terms,
        Sums received,
        @Nullable Instant expiresAt,
        boolean finished) {
    public UUID id() {
        return draft.id();
    }
}
