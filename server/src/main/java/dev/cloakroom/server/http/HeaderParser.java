package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.PercentEncoding;
import dev.cloakroom.protocol.ProblemException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.QuotedStringTokenizer;
import org.jspecify.annotations.Nullable;

/**
 * Parses the names and properties that senders give in headers, URLs and forms. Jetty passes each byte of a header as
 * one character.
 */
final class HeaderParser {
    private static final Pattern EXTENDED_NAME = Pattern.compile("(?i)UTF-8'[^']*'(.*)");

    /** As in HTML forms, a backslash escapes only a quote, so a Windows path stays intact. */
    private static final QuotedStringTokenizer PARAMETERS = QuotedStringTokenizer.builder()
            .delimiters(";")
            .ignoreOptionalWhiteSpace()
            .allowEscapeOnlyForQuotes()
            .allowEmbeddedQuotes()
            .build();

    private HeaderParser() {}

    /** Returns the parameters of a header value, keyed by their lower-case names. */
    static Map<String, String> parameters(String header, @Nullable String value) {
        Map<String, String> parameters = new HashMap<>();
        try {
            PARAMETERS.tokenize(requireNonNullElse(value, "")).forEachRemaining(parameter -> {
                String[] keyAndValue = parameter.split("=", 2);
                if (keyAndValue.length == 2) {
                    parameters.put(keyAndValue[0].strip().toLowerCase(Locale.ROOT), keyAndValue[1]);
                }
            });
        } catch (IllegalArgumentException e) {
            throw Requests.badRequest(header + " cannot be read: " + e.getMessage() + ".");
        }
        return parameters;
    }

    /** Returns the file name in the parameters of {@code Content-Disposition}, or null. */
    static @Nullable String fileName(Map<String, String> parameters) {
        String extended = parameters.get("filename*");
        if (extended != null) {
            Matcher value = EXTENDED_NAME.matcher(extended);
            if (!value.matches()) {
                throw new ProblemException(ErrorCode.INVALID_NAME, "filename* must start with UTF-8''.");
            }
            return name(value.group(1).getBytes(ISO_8859_1));
        }
        String plain = parameters.get("filename");
        return plain == null ? null : name(escaped(plain));
    }

    /** Decodes a message's name from percent-encoded UTF-8. */
    static String name(byte[] encoded) {
        try {
            return Names.accept(PercentEncoding.decode(encoded));
        } catch (IllegalArgumentException e) {
            throw new ProblemException(ErrorCode.INVALID_NAME, "The name cannot be read: " + e.getMessage() + ".");
        }
    }

    /** Decodes one line of text from percent-encoded UTF-8. */
    static String text(String what, byte[] encoded) {
        try {
            String text = PercentEncoding.decode(encoded);
            if (text.chars().anyMatch(Character::isISOControl)) {
                throw new IllegalArgumentException("it contains a control character");
            }
            return text;
        } catch (IllegalArgumentException e) {
            throw Requests.badRequest(what + " cannot be read: " + e.getMessage() + ".");
        }
    }

    /** Escapes {@code %} in literal bytes, so that {@link #name} and {@link #text} do not percent-decode them. */
    static byte[] escaped(String bytes) {
        return bytes.replace("%", "%25").getBytes(ISO_8859_1);
    }

    static @Nullable String contentType(@Nullable String type) {
        if (type != null && !type.matches("[ -~\t]{0,512}")) {
            throw Requests.badRequest("The content type must be up to 512 characters of ASCII.");
        }
        return type == null || type.isBlank() ? null : type;
    }

    static void addProperty(Map<String, String> properties, String name, String value) {
        String key = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        if (key.isEmpty() || properties.put(key, value) != null) {
            throw Requests.badRequest("The property " + Json.write(key) + " has no key, or is given twice.");
        }
    }
}
