package dev.cloakroom.routes.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.Faults;
import java.net.URLEncoder;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.util.URISupport;

/** The URI of a Camel endpoint that a user has configured. Any part of it may be a secret. */
public final class CamelUri {
    private static final Pattern SCHEME = Pattern.compile("([a-z][a-z0-9+.-]*):.+");

    /** The values of options, and a login before the host. Shorter ones would blot out ordinary words. */
    private static final Pattern MAY_BE_SECRET =
            Pattern.compile("=(?:RAW[({](.+?)[)}](?=&|$)|([^&]{6,}))|//[^/:@]*:([^/@]+)@");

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

    /** A context apart from the node's own, whose routes and queues no URI can therefore reach. */
    static CamelContext newContext() {
        CamelContext camel = new DefaultCamelContext();
        // It would copy each payload.
        camel.setStreamCaching(false);
        return camel;
    }

    String text() {
        return text;
    }

    /** The cause of a failure, without what it quotes of this URI. */
    String describe(Throwable failure) {
        String description = Faults.describe(failure);
        for (MatchResult option : MAY_BE_SECRET.matcher(text).results().toList()) {
            String value = requireNonNullElse(
                    option.group(1), requireNonNullElse(option.group(2), String.valueOf(option.group(3))));
            description = description.replace(value, "xxxxxx").replace(URLEncoder.encode(value, UTF_8), "xxxxxx");
        }
        return URISupport.sanitizeUri(description);
    }

    @Override
    public String toString() {
        return "the " + scheme + " endpoint";
    }
}
