package dev.cloakroom.protocol;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The state of one of an inbox's {@code expect} entries.
 *
 * @param state {@code arrived}, {@code due} or {@code late}
 * @param dueAt the deadline that was missed if it is late, and otherwise the next one to meet
 * @param lastMessage the latest message that has matched, if any
 */
public record ExpectedFile(
        String inbox,
        String name,
        String state,
        Instant dueAt,
        @Nullable Instant lastArrivedAt,
        @Nullable UUID lastMessage) {}
