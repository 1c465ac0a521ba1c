package dev.cloakroom.sql;

import java.util.UUID;

/** A draft that has all its bytes, and waits only for a commit. */
public record Whole(Payloads.Location draft, Envelope envelope, Sums sums) {
    public UUID id() {
        return draft.id();
    }
}
