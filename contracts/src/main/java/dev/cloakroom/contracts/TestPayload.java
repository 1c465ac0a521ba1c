package dev.cloakroom.contracts;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.store.PayloadException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** A {@link Payload} in memory. Extend it to supply a file to hand over, or a held message. */
public class TestPayload implements Payload {
    private final Supplier<InputStream> streams;

    public TestPayload(byte[] bytes) {
        this(() -> new ByteArrayInputStream(bytes));
    }

    /** Creates a payload that gets a new stream from the supplier each time it is opened. */
    public TestPayload(Supplier<InputStream> streams) {
        this.streams = streams;
    }

    /** Returns a payload that fails before its last byte, as one with a wrong checksum does. */
    public static TestPayload damaged(byte[] bytes) {
        return new TestPayload(() -> ContractSupport.streamWithEvent(bytes, Math.max(0, bytes.length - 1), () -> {
            throw PayloadException.corrupt(new UUID(0, 0), "fails its checksum");
        }));
    }

    @Override
    public InputStream open() throws DeliveryException {
        return streams.get();
    }

    @Override
    public Optional<Path> fileToHandOver() {
        return Optional.empty();
    }

    @Override
    public String placeholder() {
        return "{}";
    }

    @Override
    public HeldMessage newHeldMessage(String name) throws IOException {
        throw new UnsupportedOperationException("Override newHeldMessage() to test an outlet that holds messages");
    }
}
