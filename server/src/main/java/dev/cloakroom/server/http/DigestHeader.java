package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * A checksum that a sender has declared in a header.
 *
 * @param algorithm the algorithm's name in the JDK
 * @param value the checksum in hexadecimal
 */
record DigestHeader(String header, String algorithm, String value) {
    static final String SHA_256 = "SHA-256";
    static final String TUS_ALGORITHMS = "sha1,sha256,sha512,md5,crc32c";

    private static final Map<String, Integer> LENGTHS =
            Map.of(SHA_256, 32, "SHA-512", 64, "SHA-1", 20, "MD5", 16, "CRC32C", 4);
    private static final Pattern MEMBER = Pattern.compile("([A-Za-z0-9-]+)=:([^:]*):(?:;.*)?");

    /** Picks the digest to verify from an RFC 9530 header. Rejects a header that has no supported algorithm. */
    static Optional<DigestHeader> fromRequest(HttpServletRequest request, String header) {
        Map<String, String> members = new HashMap<>();
        for (String line : Collections.list(request.getHeaders(header))) {
            for (String member : line.split(",", -1)) {
                Matcher parts = MEMBER.matcher(member.strip());
                if (!parts.matches()) {
                    throw Requests.badRequest(header + " must be written as sha-256=:BASE64:, with both colons.");
                }
                members.put(parts.group(1).toUpperCase(Locale.ROOT), parts.group(2));
            }
        }
        if (members.isEmpty()) {
            return Optional.empty();
        }
        String algorithm = Stream.of(SHA_256, "SHA-512", "CRC32C")
                .filter(members::containsKey)
                .findFirst()
                .orElseThrow(() -> Requests.badRequest(header + " has no supported algorithm. Use sha-256."));
        return Optional.of(of(header, algorithm, requireNonNull(members.get(algorithm))));
    }

    /** Parses the tus header {@code Upload-Checksum}. */
    static DigestHeader fromUploadChecksum(String text) {
        String[] parts = text.split(" ", 2);
        if (parts.length < 2 || !List.of(TUS_ALGORITHMS.split(",")).contains(parts[0])) {
            throw Requests.badRequest(
                    "Upload-Checksum must be one of " + TUS_ALGORITHMS + ", a space, and the checksum in Base64.");
        }
        return of("Upload-Checksum", parts[0].toUpperCase(Locale.ROOT).replace("SHA", "SHA-"), parts[1]);
    }

    /** Wraps the stream, so that it throws at its end unless the bytes have this checksum. */
    InputStream verifying(InputStream bytes, ErrorCode mismatch) {
        if (algorithm.equals("CRC32C")) {
            CRC32C crc = new CRC32C();
            return verifyAtEnd(
                    new CheckedInputStream(bytes, crc),
                    () -> HexFormat.of().toHexDigits((int) crc.getValue()),
                    mismatch);
        }
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            return verifyAtEnd(
                    new DigestInputStream(bytes, digest), () -> HexFormat.of().formatHex(digest.digest()), mismatch);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has " + algorithm, e);
        }
    }

    private InputStream verifyAtEnd(InputStream bytes, Supplier<String> actual, ErrorCode mismatch) {
        return new ProxyInputStream(bytes) {
            private boolean isVerified;

            @Override
            protected void afterRead(int count) {
                if (count < 0 && !isVerified) {
                    isVerified = actual.get().equals(value);
                    if (!isVerified) {
                        throw new ProblemException(
                                mismatch,
                                "The received bytes do not match the " + algorithm + " in " + header
                                        + ". They were discarded.");
                    }
                }
            }
        };
    }

    private static DigestHeader of(String header, String algorithm, String base64) {
        try {
            byte[] value = Base64.getDecoder().decode(base64);
            if (Objects.equals(LENGTHS.get(algorithm), value.length)) {
                return new DigestHeader(header, algorithm, HexFormat.of().formatHex(value));
            }
        } catch (IllegalArgumentException e) {
            // Reported below.
        }
        throw Requests.badRequest(header + " must hold the " + LENGTHS.get(algorithm) + " bytes of the " + algorithm
                + " in Base64, not in hexadecimal.");
    }
}
