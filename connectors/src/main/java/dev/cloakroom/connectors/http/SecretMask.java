package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Masks an HTTP outlet's header values and URL in text from its receiver, which may repeat them. */
final class SecretMask {
    /** Shorter parts of a header value, or of the URL's query, would mask ordinary words and numbers. */
    private static final int MIN_SECRET_LENGTH = 4;

    /** Most segments of a path are ordinary words. */
    private static final int MIN_SECRET_LENGTH_IN_PATH = 8;

    /** These standard headers only describe formats and caching. Any other header may hold a secret. */
    private static final Set<String> PUBLIC_HEADERS = Set.of(
            "accept",
            "accept-charset",
            "accept-encoding",
            "accept-language",
            "cache-control",
            "content-encoding",
            "content-language",
            "content-type");

    private final List<String> secrets;

    private SecretMask(List<String> secrets) {
        this.secrets = secrets;
    }

    static SecretMask of(HttpOutletDefinition settings) {
        List<String> credentials = new ArrayList<>(settings.connection().proxyLogin());
        settings.headers().forEach((name, value) -> {
            if (!PUBLIC_HEADERS.contains(name.toLowerCase(Locale.ROOT))) {
                credentials.add(value.literalText());
            }
        });
        Optional.ofNullable(settings.oauth2()).ifPresent(oauth -> credentials.add(oauth.clientSecret()));
        Stream<String> values = Stream.of(
                        credentials.stream(),
                        credentials.stream().flatMap(SecretMask::basicLogin),
                        settings.url().queryValues())
                .flatMap(texts -> texts);
        return new SecretMask(Stream.concat(
                        values.flatMap(value -> withParts(value, MIN_SECRET_LENGTH)),
                        settings.url().pathSegments().flatMap(segment -> withParts(segment, MIN_SECRET_LENGTH_IN_PATH)))
                .distinct()
                .toList());
    }

    SecretMask with(String secret) {
        return new SecretMask(Stream.concat(secrets.stream(), withParts(secret, MIN_SECRET_LENGTH))
                .toList());
    }

    /** Masks the secrets in the text. The text may be truncated, so a partial secret at its end is masked too. */
    String apply(String text) {
        BitSet masked = new BitSet();
        for (String secret : secrets) {
            for (int start = 0; start <= text.length() - MIN_SECRET_LENGTH; start++) {
                int length = Math.min(secret.length(), text.length() - start);
                if (text.regionMatches(start, secret, 0, length)) {
                    masked.set(start, start + length);
                }
            }
        }
        StringBuilder result = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            if (!masked.get(i)) {
                result.append(text.charAt(i));
            } else if (!masked.get(i + 1)) {
                result.append("[hidden]");
            }
        }
        return result.toString();
    }

    /**
     * Returns the secret and its parts, because a receiver may repeat only a token from it, or escape its punctuation.
     */
    private static Stream<String> withParts(String secret, int minLength) {
        return Stream.concat(Stream.of(secret), Stream.of(secret.split("%\\p{XDigit}{2}|[^\\w.-]")))
                .filter(part -> part.length() >= minLength);
    }

    private static Stream<String> basicLogin(String headerValue) {
        String[] words = headerValue.strip().split("\\s+", 2);
        try {
            return words.length == 2 && words[0].equalsIgnoreCase("Basic")
                    ? Stream.of(new String(Base64.getDecoder().decode(words[1]), UTF_8).split(":", 2))
                    : Stream.empty();
        } catch (IllegalArgumentException e) {
            return Stream.empty();
        }
    }
}
