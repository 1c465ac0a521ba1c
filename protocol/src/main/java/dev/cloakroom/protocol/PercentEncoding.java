package dev.cloakroom.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.CharacterCodingException;

/** Percent-encodes text as UTF-8 (RFC 3986), for paths, queries and headers. A plus sign does not mean a space. */
public final class PercentEncoding {
    private PercentEncoding() {}

    /** Escapes all but letters, digits, {@code -}, {@code .} and {@code _}. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
    }

    /**
     * Decodes one level of escapes. Unescaped bytes are kept as they are.
     *
     * @throws IllegalArgumentException if an escape is malformed or the bytes are not UTF-8
     */
    public static String decode(byte[] encoded) {
        try {
            String octets = URLDecoder.decode(new String(encoded, ISO_8859_1).replace("+", "%2B"), ISO_8859_1);
            return UTF_8.newDecoder().decode(ISO_8859_1.encode(octets)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("its bytes are not UTF-8", e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "it contains a % that is not a valid escape; write a percent sign as %25", e);
        }
    }
}
