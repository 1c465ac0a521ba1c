package dev.cloakroom.sql;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What never changes about a message. Its id is also its payload's. */
public record Facts(
        UUID id,
        String inbox,
        String name,
        @Nullable String sender,
        long size,
        @Nullable String sha256,
        String crc32c,
        String contentType,
        Map<String, String> properties,
        UUID batch,
        Instant receivedAt) {}
