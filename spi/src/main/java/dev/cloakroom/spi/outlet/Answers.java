package dev.cloakroom.spi.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.jspecify.annotations.Nullable;

/** Limits the replies of destinations that the node keeps. */
final class Answers {

    private static final int MAX_BYTES = 1024;

    private Answers() {}

    /** Returns the whole characters in the first 1 KiB, or null for a blank reply. PostgreSQL's text cannot hold a NUL. */
    static @Nullable String shorten(@Nullable String reply) {
        if (reply == null || reply.isBlank()) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.allocate(MAX_BYTES);
        UTF_8.newEncoder().encode(CharBuffer.wrap(reply.replace('\0', '\uFFFD')), bytes, true);
        return UTF_8.decode(bytes.flip()).toString();
    }
}
