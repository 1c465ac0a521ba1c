package dev.cloakroom.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The HTTP headers that Cloakroom reads and writes. Values of its own are {@linkplain PercentEncoding percent-encoded}. */
public final class Headers {
    public static final String SENDER = "Cloakroom-Sender";
    public static final String PROPERTY_PREFIX = "Cloakroom-Property-";
    public static final String TRANSACTION = "Cloakroom-Transaction";

    /** W3C Trace Context. It goes on from an upload to its deliveries. */
    public static final String TRACEPARENT = "traceparent";

    /** In an answer about a resumable upload, the CRC32C of the bytes before its offset. */
    public static final String CRC32C = "Cloakroom-Crc32c";

    /**
     * In the creation of a resumable upload, {@code true} asks for the upload that already has the key, at its offset. The
     * sender must then compare {@link #CRC32C} with its own bytes.
     */
    public static final String RESUME = "Cloakroom-Resume";

    /** In the {@code DELETE} of a resumable upload, the offset at which it must stand, unfinished. */
    public static final String EXPECTED_OFFSET = "Cloakroom-Expected-Offset";

    private Headers() {}

    /** The value of {@code Repr-Digest} (RFC 9530) for checksums in hexadecimal. */
    public static String digest(@Nullable String sha256, String crc32c) {
        byte[] bytes = HexFormat.of().parseHex(requireNonNullElse(sha256, crc32c));
        return (sha256 == null ? "crc32c" : "sha-256") + "=:"
                + Base64.getEncoder().encodeToString(bytes) + ":";
    }

    /** The value of {@code Content-Disposition} (RFC 6266) for a name, with a plain form for older readers. */
    public static String attachment(String name) {
        return "attachment; filename=\"" + name.replaceAll("[^ -~]|[\"\\\\%]", "_") + "\"; filename*=UTF-8''"
                + PercentEncoding.encode(name);
    }
}
