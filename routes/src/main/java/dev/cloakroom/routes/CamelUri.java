package dev.cloakroom.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.util.URISupport;

/** The URI of a Camel endpoint that a user has configured. Any part of it may be a secret. */
public final class CamelUri {
    private static final Pattern SCHEME = Pattern.compile("([a-z][a-z0-9+.-]*):.+");

    /** The values of options, a login, and the path after a host. Shorter ones would blot out ordinary words. */
    private static final Pattern MAY_BE_SECRET = Pattern.compile(
            "=(?:RAW[({](.+?)[)}](?=&|$)|([^&]{6,}))|//[^/:@]*:([^/@]+)@|(?<=//[^/?]{1,253})(/[^?]{6,})|(?<=@[^/?]{1,253})(/[^?]{6,})");

    private final String text;
    private final String scheme;

    /** Throws {@link IllegalArgumentException} unless a component on the class path takes the URI. */
    public CamelUri(String text) {
        Matcher parts = SCHEME.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("must be a Camel URI such as file:/srv/out");
        }
        this.text = text;
        this.scheme = parts.group(1);
        CamelContext trial = newContext();
        try {
            trial.getEndpoint(text);
        } catch (NoSuchEndpointException e) {
            throw new IllegalArgumentException(
                    "needs Camel's " + scheme + " component. Add its jars to CLOAKROOM_CLASSPATH");
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalArgumentException("is refused by Camel's " + scheme + " component: " + describe(e));
        } finally {
            trial.stop();
        }
    }

    /** As the constructor, but with the options that Camel's file components need to show no half file. */
    public static CamelUri forProducer(String text) {
        boolean needsTemporaryName =
                isOfFiles(text) && Stream.of("tempPrefix", "tempFileName").noneMatch(option -> has(text, option));
        return with(
                text, needsTemporaryName ? Map.of("tempFileName", "RAW(.${header.Idempotency-Key}.part)") : Map.of());
    }

    /** As the constructor, with these options where the text has not set them. An SSH server's key is checked. */
    public static CamelUri with(String text, Map<String, String> options) {
        Map<String, String> defaults = new TreeMap<>(options);
        if (text.startsWith("sftp:")) {
            defaults.put("strictHostKeyChecking", "yes");
        }
        StringBuilder whole = new StringBuilder(text);
        defaults.forEach((option, value) -> {
            if (!has(text, option)) {
                whole.append(whole.indexOf("?") < 0 ? '?' : '&')
                        .append(option)
                        .append('=')
                        .append(value);
            }
        });
        return new CamelUri(whole.toString());
    }

    public static boolean isOfFiles(String text) {
        return text.matches("(?s)(file|s?ftps?):.*");
    }

    public static boolean has(String text, String option) {
        return text.matches("(?s).*[?&]" + option + "=.*");
    }

    /** Returns the local folder that it consumes from, if any. Throws {@link IllegalArgumentException} if it only produces. */
    public Optional<Path> requireConsumer() {
        CamelContext trial = newContext();
        try {
            Endpoint endpoint = trial.getEndpoint(text);
            if (endpoint instanceof FileEndpoint files) {
                // Its consumer would create the folder.
                return Optional.of(files.getFile().toPath().toAbsolutePath().normalize());
            }
            endpoint.createConsumer(exchange -> {});
            return Optional.empty();
        } catch (Exception e) {
            throw new IllegalArgumentException("cannot be consumed from: " + describe(e));
        } finally {
            trial.stop();
        }
    }

    /** A context apart from the node's own, whose routes and queues no URI can therefore reach. */
    public static CamelContext newContext() {
        CamelContext camel = new DefaultCamelContext();
        // It would copy each payload.
        camel.setStreamCaching(false);
        return camel;
    }

    public String text() {
        return text;
    }

    /** The cause of a failure, without what it quotes of this URI. */
    public String describe(Throwable failure) {
        String description = Faults.describe(failure);
        for (MatchResult option : MAY_BE_SECRET.matcher(text).results().toList()) {
            String value = IntStream.rangeClosed(1, option.groupCount())
                    .mapToObj(option::group)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            description = description.replace(value, "xxxxxx").replace(URLEncoder.encode(value, UTF_8), "xxxxxx");
        }
        return URISupport.sanitizeUri(description);
    }

    @Override
    public String toString() {
        return "the " + scheme + " endpoint";
    }
}
