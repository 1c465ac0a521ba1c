package dev.cloakroom.sql;

import java.util.UUID;

/** A draft that is completely written, and only waits for its commit. */
public record Whole(Payloads.Location draft, Envelope envelope, Sums sums) {
    public UUID id() {
        return draft.id();
    }
}
