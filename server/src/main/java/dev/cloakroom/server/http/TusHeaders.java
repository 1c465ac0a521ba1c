package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import java.math.BigInteger;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the headers of a tus request. */
record TusHeaders(UploadHeaders headers) {
    private static final Pattern UPLOAD_URL = Pattern.compile(".*" + TusApi.UPLOADS + "([^/]+)");

    /** Values in {@code Upload-Metadata} take precedence over the URL and the other headers. */
    UploadMetadata uploadMetadata(Inbox inbox) {
        UploadMetadata plain = headers.uploadMetadata(inbox);
        Map<String, String> metadata = metadata();
        String name = metadata.remove("filename");
        String type = metadata.remove("filetype");
        String sender = metadata.remove("sender");
        Map<String, String> properties = new TreeMap<>();
        metadata.forEach((key, value) -> HeaderParser.addProperty(properties, key, text(key, value)));
        return inbox.metadata(
                        name == null || name.isEmpty() ? plain.name() : HeaderParser.name(HeaderParser.escaped(name)),
                        sender == null ? plain.sender() : headers.sender(text("sender", sender)),
                        HeaderParser.contentType(type),
                        properties)
                .withProperties(plain.properties())
                .withOriginOf(plain);
    }

    /**
     * A partial upload ignores the key, transaction and digest. Clients send their custom headers with every partial
     * upload, but mean them for the whole file.
     */
    UploadOptions uploadOptions() {
        String concat = headers.single("Upload-Concat");
        String metadata = headers.single("Upload-Metadata");
        UploadOptions.Tus tus = new UploadOptions.Tus(
                metadata == null || metadata.isBlank() ? null : metadata,
                concat,
                "true".equals(headers.single(Headers.RESUME)),
                null);
        if (concat != null && !concat.matches("partial|final;.*\\S.*")) {
            throw Requests.badRequest(
                    "Upload-Concat must be \"partial\", or \"final;\" followed by the URLs of partial uploads.");
        }
        if ("partial".equals(concat)) {
            return new UploadOptions(headers.caller().token(), null, null, length(), null, tus);
        }
        if (concat != null && number("Upload-Length") != null) {
            throw Requests.badRequest("A final upload must have no Upload-Length. Its length is the sum of its parts.");
        }
        Optional<DigestHeader> digest = DigestHeader.fromRequest(headers.request(), "Repr-Digest");
        if (digest.filter(declared -> !declared.algorithm().equals(DigestHeader.SHA_256))
                .isPresent()) {
            throw Requests.badRequest("The Repr-Digest of a resumable upload must be a sha-256.");
        }
        return new UploadOptions(
                headers.caller().token(),
                headers.key(),
                headers.transaction(),
                concat == null ? length() : null,
                digest.map(DigestHeader::value).orElse(null),
                tus);
    }

    /** Returns the ids of the partial uploads that make up a final upload, in order. */
    List<UUID> partials() {
        String urls = requireNonNull(headers.single("Upload-Concat")).substring("final;".length());
        return Stream.of(urls.strip().split(" +"))
                .map(url -> Optional.of(UPLOAD_URL.matcher(url))
                        .filter(Matcher::matches)
                        .flatMap(parts -> Requests.uuid(parts.group(1)))
                        .orElseThrow(() -> Requests.badRequest(
                                "Upload-Concat has " + Json.write(url) + ", which is not an upload's URL.")))
                .toList();
    }

    /** Returns the checksums that the request's body must match, each with the error code for a mismatch. */
    Map<DigestHeader, ErrorCode> checksums() {
        Map<DigestHeader, ErrorCode> checksums = new LinkedHashMap<>();
        Optional.ofNullable(headers.single("Upload-Checksum"))
                .ifPresent(text -> checksums.put(DigestHeader.fromUploadChecksum(text), ErrorCode.CHECKSUM_MISMATCH));
        DigestHeader.fromRequest(headers.request(), "Content-Digest")
                .ifPresent(digest -> checksums.put(digest, ErrorCode.DIGEST_MISMATCH));
        return checksums;
    }

    @Nullable
    Long number(String header) {
        String text = headers.single(header);
        if (text == null) {
            return null;
        }
        if (!text.matches("\\d+")) {
            throw Requests.badRequest(header + " must be a number of bytes.");
        }
        return new BigInteger(text).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    private @Nullable Long length() {
        Long length = number("Upload-Length");
        String deferred = headers.single("Upload-Defer-Length");
        if (length == null ? !"1".equals(deferred) : deferred != null) {
            throw Requests.badRequest("A new upload needs either Upload-Length or Upload-Defer-Length: 1.");
        }
        return length;
    }

    /** Parses {@code Upload-Metadata}. Each decoded value has one character per byte. */
    private Map<String, String> metadata() {
        String header = requireNonNullElse(headers.single("Upload-Metadata"), "");
        Map<String, String> metadata = new LinkedHashMap<>();
        for (String pair : header.isBlank() ? new String[0] : header.split(",", -1)) {
            String[] keyAndValue = pair.strip().split(" +", 2);
            try {
                byte[] value = Base64.getDecoder().decode(keyAndValue.length < 2 ? "" : keyAndValue[1]);
                if (metadata.put(keyAndValue[0], new String(value, ISO_8859_1)) != null) {
                    throw Requests.badRequest("Upload-Metadata has " + Json.write(keyAndValue[0]) + " twice.");
                }
            } catch (IllegalArgumentException e) {
                throw Requests.badRequest(
                        "In Upload-Metadata, the value of " + Json.write(keyAndValue[0]) + " is not Base64.");
            }
        }
        return metadata;
    }

    private static String text(String key, String bytes) {
        return HeaderParser.text("The metadata " + Json.write(key), HeaderParser.escaped(bytes));
    }
}
