package dev.cloakroom.contracts;

import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.zip.CRC32C;

/** Creates the {@link Attempt} that an outlet gets. */
public final class TestAttempts {
    private TestAttempts() {}

    /** Returns the first attempt to deliver a new message with this name and these bytes. */
    public static Attempt first(String name, byte[] bytes) {
        return first(message(name, "application/octet-stream", Map.of(), bytes));
    }

    /** Returns the first attempt of a new delivery of the message, to the outlet {@code out}. */
    public static Attempt first(MessageMetadata message) {
        return new Attempt(
                new AttemptId(message.id(), Ids.next(), 1),
                "out",
                message,
                0,
                0,
                null,
                message.receivedAt(),
                "disk",
                true);
    }

    /** Returns the attempt that follows a failed one. It has the same delivery id. */
    public static Attempt next(Attempt failed) {
        return new Attempt(
                failed.id().next(),
                failed.outlet(),
                failed.message(),
                failed.retries(),
                failed.failures() + 1,
                Objects.requireNonNullElse(failed.failingSince(), failed.startedAt()),
                failed.startedAt(),
                failed.store(),
                failed.isLastClaim());
    }

    /** Returns a new message in the inbox {@code default}, with the size and the checksums of the bytes. */
    public static MessageMetadata message(
            String name, String contentType, Map<String, String> properties, byte[] bytes) {
        UUID id = Ids.next();
        CRC32C crc32c = new CRC32C();
        crc32c.update(bytes);
        return new MessageMetadata(
                id,
                "default",
                name,
                null,
                bytes.length,
                ContractSupport.sha256(bytes),
                HexFormat.of().toHexDigits((int) crc32c.getValue()),
                contentType,
                properties,
                id,
                Ids.timeOf(id),
                null,
                null,
                null);
    }
}
