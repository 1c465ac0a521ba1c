package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.ProblemException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.QuotedStringTokenizer;
import org.jspecify.annotations.Nullable;

/** What a sender says about a payload. Jetty hands each byte of a header over as one character. */
record UploadHeaders(HttpServletRequest request) {
    private static final Pattern EXTENDED_NAME = Pattern.compile("(?i)UTF-8'[^']*'(.*)");

    /** As in a form: a backslash in a Windows path is no escape. */
    private static final QuotedStringTokenizer PARAMETERS = QuotedStringTokenizer.builder()
            .delimiters(";")
            .ignoreOptionalWhiteSpace()
            .allowEscapeOnlyForQuotes()
            .allowEmbeddedQuotes()
            .build();

    /** Refuses a request that asks for more than its body to be kept as it is, since that would silently not be done. */
    void requirePlainBody(boolean atInboxUrl) {
        String encoding = request.getHeader("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new ProblemException(
                    ErrorCode.UNSUPPORTED_ENCODING,
                    "The body is kept byte for byte. Send it without Content-Encoding.");
        }
        if (atInboxUrl && contentType().toLowerCase(Locale.ROOT).startsWith("multipart/form-data")) {
            throw Requests.bad("A form is not taken. Send the file as the body, as curl -T does.");
        }
        for (String header : List.of("Content-Range", "Cloakroom-Transaction", "Tus-Resumable")) {
            if (request.getHeader(header) != null) {
                throw Requests.bad(header + " is not taken. Send the whole file in one request.");
            }
        }
    }

    /** A message's name from percent-encoded UTF-8. */
    static String name(byte[] encoded) {
        try {
            String name = PercentEncoding.decode(encoded);
            return Names.accept(name);
        } catch (IllegalArgumentException e) {
            throw new ProblemException(ErrorCode.INVALID_NAME, "The name cannot be read: " + e.getMessage() + ".");
        }
    }

    /** The name in {@code Content-Disposition}, if there is one. */
    @Nullable
    String fileName() {
        Map<String, String> parameters = new HashMap<>();
        try {
            PARAMETERS
                    .tokenize(requireNonNullElse(request.getHeader("Content-Disposition"), ""))
                    .forEachRemaining(parameter -> {
                        String[] keyAndValue = parameter.split("=", 2);
                        if (keyAndValue.length == 2) {
                            parameters.put(keyAndValue[0].strip().toLowerCase(Locale.ROOT), keyAndValue[1]);
                        }
                    });
        } catch (IllegalArgumentException e) {
            throw Requests.bad("Content-Disposition cannot be read: " + e.getMessage() + ".");
        }
        String extended = parameters.get("filename*");
        if (extended != null) {
            Matcher value = EXTENDED_NAME.matcher(extended);
            if (!value.matches()) {
                throw new ProblemException(ErrorCode.INVALID_NAME, "filename* must start with UTF-8''.");
            }
            return name(value.group(1).getBytes(ISO_8859_1));
        }
        String plain = parameters.get("filename");
        return plain == null ? null : name(plain.replace("%", "%25").getBytes(ISO_8859_1));
    }

    @Nullable
    String sender() {
        return request.getHeader(Headers.SENDER) == null ? null : text(Headers.SENDER);
    }

    String contentType() {
        String type = request.getHeader("Content-Type");
        if (type != null && !type.matches("[ -~\t]*")) {
            throw Requests.bad("Content-Type must be in ASCII.");
        }
        return type == null || type.isBlank() ? "application/octet-stream" : type;
    }

    Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        int prefix = Headers.PROPERTY_PREFIX.length();
        for (String header : Collections.list(request.getHeaderNames())) {
            if (header.regionMatches(true, 0, Headers.PROPERTY_PREFIX, 0, prefix)) {
                String key = header.substring(prefix).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
                if (key.isEmpty() || properties.put(key, text(header)) != null) {
                    throw Requests.bad("The property " + Json.write(key) + " has no key, or is given twice.");
                }
            }
        }
        return properties;
    }

    private String text(String header) {
        List<String> values = Collections.list(request.getHeaders(header));
        if (values.size() > 1) {
            throw Requests.bad(header + " is given twice.");
        }
        try {
            String text = PercentEncoding.decode(values.get(0).getBytes(ISO_8859_1));
            if (text.chars().anyMatch(Character::isISOControl)) {
                throw new IllegalArgumentException("it holds a control character");
            }
            return text;
        } catch (IllegalArgumentException e) {
            throw Requests.bad(header + " cannot be read: " + e.getMessage() + ".");
        }
    }
}
