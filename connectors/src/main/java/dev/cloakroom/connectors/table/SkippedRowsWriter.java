package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.common.FieldTemplate;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Payload;
import java.io.Closeable;
import java.io.IOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The held message with the rows that a load skips. It is created at the first such row. */
final class SkippedRowsWriter implements Closeable {
    private static final String NAME_SUFFIX = ".skipped";

    private final Attempt attempt;
    private final Payload payload;
    private @Nullable HeldMessage message;
    private boolean isClosed;

    SkippedRowsWriter(Attempt attempt, Payload payload) {
        this.attempt = attempt;
        this.payload = payload;
    }

    /**
     * Returns the name for a file's skipped rows. It keeps the start and the extension of the original, because filters
     * use them to choose outlets.
     */
    static String nameFor(String original) {
        String stem = FieldTemplate.stem(original);
        String end = NAME_SUFFIX + FieldTemplate.extension(original);
        while (!stem.isEmpty() && (stem + end).getBytes(UTF_8).length > Names.MAX_BYTES) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        return stem.isEmpty() ? "rows" + NAME_SUFFIX : stem + end;
    }

    /** Whether a message has a name that skipped rows get. */
    static boolean isNamedAsSkipped(String name) {
        return name.endsWith(NAME_SUFFIX) || name.contains(NAME_SUFFIX + ".");
    }

    void write(byte[] bytes) throws IOException {
        if (message == null) {
            message = payload.newHeldMessage(nameFor(attempt.message().name()));
        }
        message.output().write(bytes);
    }

    /** Returns the message's id. {@link #write} must have been called first. */
    UUID id() {
        return requireNonNull(message).id();
    }

    /** Ends the writing. If a row was written, the commit adds the message, unless {@link #discard} is called first. */
    void finish() throws IOException {
        if (message != null) {
            message.finish("Holds the rows of message " + attempt.message().id() + " that outlet " + attempt.outlet()
                    + " skipped.");
        }
    }

    void discard() {
        if (message != null) {
            message.discard();
        }
    }

    @Override
    public void close() throws IOException {
        if (message != null && !isClosed) {
            isClosed = true;
            message.close();
        }
    }
}
