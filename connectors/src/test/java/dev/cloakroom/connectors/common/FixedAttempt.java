package dev.cloakroom.connectors.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.Payload;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An attempt whose ids are constants, for tests that compare names with literal text. */
public final class FixedAttempt {
    public static final String MESSAGE_ID = "019b5c1e-0000-7000-8000-000000000001";
    public static final String DELIVERY_ID = "019b5c1e-0000-7000-8000-000000000002";
    public static final String TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";

    private FixedAttempt() {}

    /** The third attempt to deliver the five bytes of {@code a.txt}. */
    public static Attempt attempt() {
        MessageMetadata message = message("a.txt", null);
        return new Attempt(
                new AttemptId(message.id(), UUID.fromString(DELIVERY_ID), 3),
                "out",
                message,
                0,
                0,
                null,
                Instant.EPOCH,
                "disk",
                true);
    }

    public static Payload payload() {
        return new TestPayload("hello".getBytes(UTF_8));
    }

    public static MessageMetadata message(String name, @Nullable String sender) {
        UUID id = UUID.fromString(MESSAGE_ID);
        return new MessageMetadata(
                id,
                "orders",
                name,
                sender,
                5,
                null,
                "00000000",
                "text/plain",
                Map.of(),
                id,
                Instant.parse("2026-12-25T23:59:59Z"),
                TRACEPARENT,
                null,
                null);
    }
}
