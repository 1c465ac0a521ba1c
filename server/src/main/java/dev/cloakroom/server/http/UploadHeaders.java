package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.Inbox;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.sql.payload.UploadMetadata;
import io.javalin.http.Context;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the URL and the headers of an upload request. */
record UploadHeaders(HttpServletRequest request, Caller caller) {
    static final String INBOXES = "/v1/inboxes/";
    static final String UPLOAD_COMPLETE = "Upload-Complete";

    /** Neither id may be zero. A later version may add fields, which a reader of this version must drop. */
    private static final Pattern TRACEPARENT = Pattern.compile(
            "(?!ff)[0-9a-f]{2}(-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2})((?<!^00.{53})-.*)?");

    private static final Pattern TRACESTATE_ENTRY = Pattern.compile("[a-z0-9][a-z0-9_*/@-]{0,255}=[ -<>-~]{1,256}");
    private static final int MAX_TRACESTATE_LENGTH = 512;

    static UploadHeaders of(Context context) {
        return new UploadHeaders(context.req(), AuthFilter.caller(context));
    }

    static String inboxName(HttpServletRequest request) {
        return segments(request)[0];
    }

    String inboxName() {
        return inboxName(request);
    }

    /** The token's name takes precedence over the sender that the request claims. */
    @Nullable
    String sender(@Nullable String claimed) {
        return caller.token() == null ? claimed : caller.token();
    }

    /** Returns the file name in the URL, still encoded, or an empty string if the URL ends at the inbox. */
    String nameInUrl() {
        String[] segments = segments(request);
        return segments.length < 2 ? "" : segments[1];
    }

    UploadMetadata uploadMetadata(Inbox inbox) {
        String name = nameInUrl().isEmpty()
                ? HeaderParser.fileName(HeaderParser.parameters("Content-Disposition", single("Content-Disposition")))
                : HeaderParser.name(nameInUrl().getBytes(UTF_8));
        return inbox.metadata(
                        name,
                        sender(single(Headers.SENDER) == null ? null : text(Headers.SENDER)),
                        HeaderParser.contentType(request.getHeader("Content-Type")),
                        properties())
                .withOrigin(
                        traceparent(), traceparent() == null ? null : tracestate(), id(Headers.PARENT, "a message"));
    }

    /** Rejects Content-Encoding and Content-Range. The body is stored as it is, so they would be silently ignored. */
    void requirePlainBody() {
        String encoding = request.getHeader("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new ProblemException(
                    ErrorCode.UNSUPPORTED_ENCODING,
                    "The body is stored byte for byte. Send it without Content-Encoding.");
        }
        if (request.getHeader("Content-Range") != null) {
            throw Requests.badRequest(
                    "Content-Range is not supported. Send the whole file in one request, or use tus.");
        }
    }

    /**
     * Rejects a body that is only the start of a file. Clients of the IETF draft for resumable uploads, such as iOS,
     * say so in {@code Upload-Complete}. Older versions of the draft use {@code Upload-Incomplete}.
     */
    void requireWholeFile() {
        String length = single("Upload-Length");
        long bodyLength = request.getContentLengthLong();
        if (!requireNonNullElse(single(UPLOAD_COMPLETE), "?1").equals("?1")
                || !requireNonNullElse(single("Upload-Incomplete"), "?0").equals("?0")
                || (length != null && bodyLength >= 0 && !length.equals(Long.toString(bodyLength)))) {
            throw Requests.badRequest(
                    "The Upload- headers say that the body is not the whole file. Send it in one request, or use tus.");
        }
    }

    /** Returns the idempotency key, without the surrounding quotes that some libraries add. */
    @Nullable
    String key() {
        String header = single("Idempotency-Key");
        String key = header == null ? null : header.replaceFirst("(?s)^\"(.*)\"$", "$1");
        if (key != null && !key.matches("[^\\p{Cntrl}]{1,1024}")) {
            throw Requests.badRequest("Idempotency-Key must have 1 to 1024 bytes, and no control character.");
        }
        // Percent-encode non-ASCII bytes, so that keys match: our client sends them encoded, and curl sends them raw.
        return key == null
                ? null
                : Pattern.compile("[^ -~]")
                        .matcher(key)
                        .replaceAll(one -> "%"
                                + HexFormat.of().withUpperCase().toHexDigits((byte)
                                        one.group().charAt(0)));
    }

    @Nullable
    UUID transaction() {
        return id(Headers.TRANSACTION, "a transaction");
    }

    private @Nullable UUID id(String header, String what) {
        String id = single(header);
        return id == null
                ? null
                : Requests.uuid(id).orElseThrow(() -> Requests.badRequest(header + " must be the id of " + what + "."));
    }

    @Nullable
    String single(String header) {
        List<String> values = Collections.list(request.getHeaders(header));
        if (values.size() > 1) {
            throw Requests.badRequest(header + " is given twice.");
        }
        return values.isEmpty() ? null : values.get(0);
    }

    /** Ignores a header that is malformed or repeated, as W3C Trace Context requires. */
    private @Nullable String traceparent() {
        List<String> given = Collections.list(request.getHeaders(Headers.TRACEPARENT));
        Matcher parts = TRACEPARENT.matcher(given.size() == 1 ? given.get(0) : "");
        return parts.matches() ? "00" + parts.group(1) : null;
    }

    /** Joins the header's lines, and keeps the entries that fit in the length that W3C Trace Context requires. Ignores a malformed header. */
    private @Nullable String tracestate() {
        List<String> entries = Collections.list(request.getHeaders(Headers.TRACESTATE)).stream()
                .flatMap(line -> Stream.of(line.split(",")))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
        if (entries.isEmpty() || !entries.stream().allMatch(TRACESTATE_ENTRY.asMatchPredicate())) {
            return null;
        }
        String all = String.join(",", entries);
        int end = all.length() <= MAX_TRACESTATE_LENGTH ? all.length() : all.lastIndexOf(',', MAX_TRACESTATE_LENGTH);
        return end < 0 ? null : all.substring(0, end);
    }

    private Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        int prefix = Headers.PROPERTY_PREFIX.length();
        for (String header : Collections.list(request.getHeaderNames())) {
            if (header.regionMatches(true, 0, Headers.PROPERTY_PREFIX, 0, prefix)) {
                HeaderParser.addProperty(properties, header.substring(prefix), text(header));
            }
        }
        return properties;
    }

    private String text(String header) {
        return HeaderParser.text(header, requireNonNull(single(header)).getBytes(ISO_8859_1));
    }

    /** Returns the inbox's name and the rest of the path, both still encoded. */
    private static String[] segments(HttpServletRequest request) {
        String path = request.getRequestURI();
        return path.substring(Math.min(INBOXES.length(), path.length())).split("/", 2);
    }
}
