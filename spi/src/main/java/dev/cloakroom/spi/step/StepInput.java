package dev.cloakroom.spi.step;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The payload that a step reads.
 *
 * @param name null if the sender gave none
 * @param bytes fails before its end if the payload is damaged
 * @param randomAccess the same bytes, for a format that cannot be read from start to end
 */
public record StepInput(
        @Nullable String name,
        String contentType,
        Map<String, String> properties,
        InputStream bytes,
        RandomAccess randomAccess) {
    /** Reads the payload at any offset. The node verifies the payload's checksum after the step has returned. */
    public interface RandomAccess {
        long size() throws IOException;

        /** Opens a stream at an offset before the end, and closes the stream that was opened before. Opening may be slow. */
        InputStream openAt(long offset) throws IOException;
    }
}
