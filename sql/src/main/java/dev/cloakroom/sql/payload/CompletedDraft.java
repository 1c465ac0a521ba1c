package dev.cloakroom.sql.payload;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.MessageMetadata;
import java.time.Instant;
import java.util.UUID;

/** A draft that is completely written, and only waits for its commit. */
public record CompletedDraft(PayloadDao.Location draft, UploadMetadata metadata, ContentDigest digest) {
    public UUID id() {
        return draft.id();
    }

    /** Returns the attributes of the message that the draft becomes. */
    public MessageMetadata toMessage(UUID batch, Instant receivedAt) {
        return new MessageMetadata(
                id(),
                metadata.inbox(),
                requireNonNullElse(metadata.name(), id().toString()),
                metadata.sender(),
                digest.size(),
                digest.sha256(),
                digest.crc32c(),
                metadata.contentType(),
                metadata.properties(),
                batch,
                receivedAt,
                metadata.traceparent(),
                metadata.tracestate(),
                metadata.parent());
    }
}
