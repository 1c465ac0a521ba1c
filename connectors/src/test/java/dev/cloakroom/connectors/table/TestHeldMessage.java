package dev.cloakroom.connectors.table;

import dev.cloakroom.spi.outlet.HeldMessage;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A held message in memory. */
final class TestHeldMessage implements HeldMessage {
    final String name;

    private final UUID id = UUID.randomUUID();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private @Nullable String description;
    private boolean isDiscarded;

    TestHeldMessage(String name) {
        this.name = name;
    }

    /** Whether a commit would add the message. */
    boolean isKept() {
        return description != null && !isDiscarded;
    }

    byte[] bytes() {
        return bytes.toByteArray();
    }

    @Nullable
    String description() {
        return description;
    }

    @Override
    public UUID id() {
        return id;
    }

    @Override
    public OutputStream output() {
        return bytes;
    }

    @Override
    public void finish(String text) {
        description = text;
    }

    @Override
    public void discard() {
        isDiscarded = true;
    }

    @Override
    public void close() {}
}
