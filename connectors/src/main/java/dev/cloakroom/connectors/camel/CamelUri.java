package dev.cloakroom.connectors.camel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.io.Failures;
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

    /**
     * Matches option values, a password, and the path after a host. Options and paths shorter than six characters are
     * left out, because masking them would hide ordinary words.
     */
    private static final Pattern MAY_BE_SECRET = Pattern.compile(
            "=(?:RAW[({](.+?)[)}](?=&|$)|([^&]{6,}))|//[^/:@]*:([^/@]+)@|(?<=//[^/?]{1,253})(/[^?]{6,})|(?<=@[^/?]{1,253})(/[^?]{6,})");

    private static final Pattern FILE_SERVER = Pattern.compile("s?ftps?:(?://)?+(?:[^/?]*@)?+([A-Za-z0-9.-]+)");

    private final String text;
    private final String scheme;

    /** Throws {@link IllegalArgumentException} unless a component on the class path accepts the URI. */
    public CamelUri(String text) {
        Matcher parts = SCHEME.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("must be a Camel URI such as file:/srv/out");
        }
        this.text = text;
        this.scheme = parts.group(1);
        CamelContext trialContext = newContext();
        try {
            trialContext.getEndpoint(text);
        } catch (NoSuchEndpointException e) {
            throw new IllegalArgumentException(
                    "needs Camel's " + scheme + " component. Add its jars to CLOAKROOM_CLASSPATH");
        } catch (RuntimeException | LinkageError e) {
            throw new IllegalArgumentException("is rejected by Camel's " + scheme + " component: " + describe(e));
        } finally {
            trialContext.stop();
        }
    }

    /**
     * Like {@link #withDefaults}, and adds the options that stop a producer from exposing a partial file or replacing an
     * existing one.
     */
    public static CamelUri forProducer(String text) {
        Map<String, String> defaults = new TreeMap<>();
        if (isFileBased(text)) {
            if (text.matches("(?is).*[?&]fileExist=Ignore(&.*)?")) {
                throw new IllegalArgumentException(
                        "cannot have fileExist=Ignore, with which Camel reports success for a"
                                + " file that it has discarded. Remove it. A repeat with the same bytes succeeds anyway");
            }
            defaults.put("fileExist", "Fail");
            if (!hasOption(text, "tempPrefix")) {
                defaults.put("tempFileName", "RAW(.${header.Idempotency-Key}.part)");
            }
            if (!hasOption(text, "moveExisting")) {
                // Camel then looks for an existing file just before the rename, and not before the transfer.
                defaults.put("eagerDeleteTargetFile", "false");
            }
        }
        CamelUri uri = withDefaults(text, defaults);
        if (isFileBased(text)) {
            uri.requireProducer();
        }
        return uri;
    }

    /** Like the constructor, and adds the given options and the component's safe defaults, unless the URI sets them. */
    public static CamelUri withDefaults(String text, Map<String, String> options) {
        if (isFileBased(text) && hasOption(text, "charset")) {
            throw new IllegalArgumentException(
                    "cannot have the option charset, with which Camel changes a file's bytes. Remove it");
        }
        Map<String, String> defaults = new TreeMap<>(options);
        defaults.putAll(safeDefaults(text));
        StringBuilder uri = new StringBuilder(text);
        defaults.forEach((option, value) -> {
            if (!hasOption(text, option)) {
                uri.append(uri.indexOf("?") < 0 ? '?' : '&')
                        .append(option)
                        .append('=')
                        .append(value);
            }
        });
        return new CamelUri(uri.toString());
    }

    private static Map<String, String> safeDefaults(String text) {
        Map<String, String> defaults = new TreeMap<>();
        if (text.matches("(?s)ftps?:.*")) {
            // Text mode changes line endings, and ISO 8859-1 turns other characters in a name into question marks.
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

    public static boolean isFileBased(String text) {
        return text.matches("(?s)(file|s?ftps?):.*");
    }

    public static boolean hasOption(String text, String option) {
        return text.matches("(?s).*[?&]" + option + "=.*");
    }

    /**
     * Returns the local folder that the endpoint consumes from, if any. Throws {@link IllegalArgumentException} if the
     * endpoint has no consumer.
     */
    public Optional<Path> requireConsumer() {
        CamelContext trialContext = newContext();
        try {
            Endpoint endpoint = trialContext.getEndpoint(text);
            if (endpoint instanceof FileEndpoint files) {
                // Creating a consumer would create the folder.
                return Optional.of(files.getFile().toPath().toAbsolutePath().normalize());
            }
            endpoint.createConsumer(exchange -> {});
            return Optional.empty();
        } catch (Exception e) {
            throw new IllegalArgumentException("cannot be consumed from: " + describe(e));
        } finally {
            trialContext.stop();
        }
    }

    /**
     * A file component validates some combinations of options only when it creates a producer. That does not connect.
     */
    private void requireProducer() {
        CamelContext trialContext = newContext();
        try {
            trialContext.getEndpoint(text).createProducer();
        } catch (Exception e) {
            throw new IllegalArgumentException("is rejected by Camel's " + scheme + " component: " + describe(e));
        } finally {
            trialContext.stop();
        }
    }

    /**
     * Creates a context that is separate from the node's own, so that no URI can reach the node's routes and queues.
     */
    public static CamelContext newContext() {
        CamelContext camel = new DefaultCamelContext();
        // Stream caching would copy each payload.
        camel.setStreamCaching(false);
        return camel;
    }

    public String text() {
        return text;
    }

    /** Returns the host of an FTP or SFTP server, and otherwise the component's name. Neither is a secret. */
    public String serverOrScheme() {
        Matcher server = FILE_SERVER.matcher(text);
        return server.lookingAt() ? server.group(1) : scheme;
    }

    /** Describes the cause of a failure, and masks any secrets of this URI in it. */
    public String describe(Throwable failure) {
        String description = Failures.describe(failure);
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
