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
import dev.cloakroom.sql.Envelope;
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
import org.jspecify.annotations.Nullable;

/** What a sender says about an upload, in its URL and its headers. */
record UploadHeaders(HttpServletRequest request, Caller caller) {
    static final String INBOXES = "/v1/inboxes/";
    static final String UPLOAD_COMPLETE = "Upload-Complete";

    /** Neither id can be zero. A later version may add fields, which a reader of this one must leave out. */
    private static final Pattern TRACEPARENT = Pattern.compile(
            "(?!ff)[0-9a-f]{2}(-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2})((?<!^00.{53})-.*)?");

    static UploadHeaders of(Context context) {
        return new UploadHeaders(context.req(), Gate.caller(context));
    }

    static String inboxName(HttpServletRequest request) {
        return segments(request)[0];
    }

    String inboxName() {
        return inboxName(request);
    }

    /** A token's name comes before any that its sender gives. */
    @Nullable
    String sender(@Nullable String claimed) {
        return caller.token() == null ? claimed : caller.token();
    }

    /** As it was sent, or empty at the inbox's own URL. */
    String nameInUrl() {
        String[] segments = segments(request);
        return segments.length < 2 ? "" : segments[1];
    }

    Envelope envelope(Inbox inbox) {
        String name = nameInUrl().isEmpty()
                ? HeaderText.fileName(HeaderText.parameters("Content-Disposition", single("Content-Disposition")))
                : HeaderText.name(nameInUrl().getBytes(UTF_8));
        return inbox.envelope(
                        name,
                        sender(single(Headers.SENDER) == null ? null : text(Headers.SENDER)),
                        HeaderText.contentType(request.getHeader("Content-Type")),
                        properties())
                .withTraceparent(traceparent());
    }

    /** Refuses a request that asks for more than its body to be kept as it is, since that would silently not be done. */
    void requirePlainBody() {
        String encoding = request.getHeader("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new ProblemException(
                    ErrorCode.UNSUPPORTED_ENCODING,
                    "The body is kept byte for byte. Send it without Content-Encoding.");
        }
        if (request.getHeader("Content-Range") != null) {
            throw Requests.bad("Content-Range is not taken. Send the whole file in one request, or use tus.");
        }
    }

    /**
     * Refuses a body that is only the start of a file. Clients of the IETF's draft for resumable uploads, such as iOS, say
     * which it is. Older versions of the draft have {@code Upload-Incomplete}.
     */
    void requireWholeFile() {
        String length = single("Upload-Length");
        long bodyLength = request.getContentLengthLong();
        if (!requireNonNullElse(single(UPLOAD_COMPLETE), "?1").equals("?1")
                || !requireNonNullElse(single("Upload-Incomplete"), "?0").equals("?0")
                || (length != null && bodyLength >= 0 && !length.equals(Long.toString(bodyLength)))) {
            throw Requests.bad(
                    "The Upload- headers say that the body is not the whole file. Send it in one request, or use tus.");
        }
    }

    /** Quotes around it, which some libraries add, are no part of it. */
    @Nullable
    String key() {
        String header = single("Idempotency-Key");
        String key = header == null ? null : header.replaceFirst("(?s)^\"(.*)\"$", "$1");
        if (key != null && !key.matches("[^\\p{Cntrl}]{1,1024}")) {
            throw Requests.bad("Idempotency-Key must have 1 to 1024 bytes, and no control character.");
        }
        // The client writes bytes that are not ASCII so, and curl as they are.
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
        String id = single(Headers.TRANSACTION);
        return id == null
                ? null
                : Requests.uuid(id)
                        .orElseThrow(() -> Requests.bad(Headers.TRANSACTION + " must be the id of a transaction."));
    }

    @Nullable
    String single(String header) {
        List<String> values = Collections.list(request.getHeaders(header));
        if (values.size() > 1) {
            throw Requests.bad(header + " is given twice.");
        }
        return values.isEmpty() ? null : values.get(0);
    }

    /** As W3C Trace Context asks, one that is malformed or given twice is passed over. */
    private @Nullable String traceparent() {
        List<String> given = Collections.list(request.getHeaders(Headers.TRACEPARENT));
        Matcher parts = TRACEPARENT.matcher(given.size() == 1 ? given.get(0) : "");
        return parts.matches() ? "00" + parts.group(1) : null;
    }

    private Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        int prefix = Headers.PROPERTY_PREFIX.length();
        for (String header : Collections.list(request.getHeaderNames())) {
            if (header.regionMatches(true, 0, Headers.PROPERTY_PREFIX, 0, prefix)) {
                HeaderText.addProperty(properties, header.substring(prefix), text(header));
            }
        }
        return properties;
    }

    private String text(String header) {
        return HeaderText.text(header, requireNonNull(single(header)).getBytes(ISO_8859_1));
    }

    /** The inbox and all that follows it, as they were sent. */
    private static String[] segments(HttpServletRequest request) {
        String path = request.getRequestURI();
        return path.substring(Math.min(INBOXES.length(), path.length())).split("/", 2);
    }
}
