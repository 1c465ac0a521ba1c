package dev.cloakroom.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP headers that Cloakroom reads and writes. The values of its own headers are
 * {@linkplain PercentEncoding percent-encoded}.
 */
public final class Headers {
    public static final String SENDER = "Cloakroom-Sender";
    public static final String PROPERTY_PREFIX = "Cloakroom-Property-";
    public static final String TRANSACTION = "Cloakroom-Transaction";

    /** The W3C Trace Context header. It is propagated from an upload to its deliveries. */
    public static final String TRACEPARENT = "traceparent";

    /** The header that goes with {@link #TRACEPARENT}. */
    public static final String TRACESTATE = "tracestate";

    /** In an upload: the id of the message that it was made from. */
    public static final String PARENT = "Cloakroom-Parent";

    /** In a response about a resumable upload: the CRC32C of the bytes before the upload's offset. */
    public static final String CRC32C = "Cloakroom-Crc32c";

    /**
     * In a request that creates a resumable upload: {@code true} resumes the upload that already has the key, at its
     * current offset. The sender must then compare {@link #CRC32C} with its own bytes.
     */
    public static final String RESUME = "Cloakroom-Resume";

    /** In the {@code DELETE} of a resumable upload: delete it only if it is unfinished and at this offset. */
    public static final String EXPECTED_OFFSET = "Cloakroom-Expected-Offset";

    private Headers() {}

    /** Builds the value of {@code Repr-Digest} (RFC 9530) from hexadecimal checksums. Uses SHA-256 if it is given. */
    public static String digest(@Nullable String sha256, String crc32c) {
        byte[] bytes = HexFormat.of().parseHex(requireNonNullElse(sha256, crc32c));
        return (sha256 == null ? "crc32c" : "sha-256") + "=:"
                + Base64.getEncoder().encodeToString(bytes) + ":";
    }

    /** Builds the value of {@code Content-Disposition} (RFC 6266), with an ASCII fallback for older clients. */
    public static String attachment(String name) {
        return "attachment; filename=\"" + name.replaceAll("[^ -~]|[\"\\\\%]", "_") + "\"; filename*=UTF-8''"
                + PercentEncoding.encode(name);
    }
}
