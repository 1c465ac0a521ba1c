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

    /** As {@link #with}, with the options that keep a producer from showing half a file or replacing another. */
    public static CamelUri forProducer(String text) {
        Map<String, String> defaults = new TreeMap<>();
        if (isOfFiles(text)) {
            if (text.matches("(?is).*[?&]fileExist=Ignore(&.*)?")) {
                throw new IllegalArgumentException(
                        "cannot have fileExist=Ignore, with which Camel reports success for a"
                                + " file that it has discarded. Remove it. A repeat with the same bytes succeeds anyway");
            }
            defaults.put("fileExist", "Fail");
            if (!has(text, "tempPrefix")) {
                defaults.put("tempFileName", "RAW(.${header.Idempotency-Key}.part)");
            }
            if (!has(text, "moveExisting")) {
                // Camel then looks for an existing file just before the rename, and not before the transfer.
                defaults.put("eagerDeleteTargetFile", "false");
            }
        }
        CamelUri uri = with(text, defaults);
        if (isOfFiles(text)) {
            uri.requireProducer();
        }
        return uri;
    }

    /** As the constructor, with these options and the component's safe defaults, where the text has not set them. */
    public static CamelUri with(String text, Map<String, String> options) {
        if (isOfFiles(text) && has(text, "charset")) {
            throw new IllegalArgumentException(
                    "cannot have the option charset, with which Camel changes a file's bytes. Remove it");
        }
        Map<String, String> defaults = new TreeMap<>(options);
        defaults.putAll(safeDefaults(text));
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

    private static Map<String, String> safeDefaults(String text) {
        Map<String, String> defaults = new TreeMap<>();
        if (text.matches("(?s)ftps?:.*")) {
            // Text mode changes line ends, and ISO 8859-1 turns most other letters of a name into question marks.
            defaults.put("binary", "true");
            defaults.put("ftpClient.controlEncoding", "UTF-8");
            defaults.put("passiveMode", "true");
        }
        if (text.startsWith("ftps:")) {
            // Otherwise a certificate for any host is accepted.
            defaults.put("ftpClient.endpointCheckingEnabled", "true");
        }
        if (text.startsWith("sftp:")) {
            defaults.put("strictHostKeyChecking", "yes");
        }
        if (text.startsWith("exec:")) {
            // Otherwise a program that fails counts as a success.
            defaults.put("exitValues", "0");
        }
        return defaults;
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

    /** A file component checks some combinations of options only as it makes a producer, which does not connect. */
    private void requireProducer() {
        CamelContext trial = newContext();
        try {
            trial.getEndpoint(text).createProducer();
        } catch (Exception e) {
            throw new IllegalArgumentException("is refused by Camel's " + scheme + " component: " + describe(e));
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
