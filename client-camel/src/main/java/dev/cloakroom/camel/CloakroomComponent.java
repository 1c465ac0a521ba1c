package dev.cloakroom.camel;

import dev.cloakroom.client.Cloakroom;
import java.net.URI;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Endpoint;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/**
 * The component for {@code cloakroom:inbox:NAME} and {@code cloakroom:outlet:NAME}. It uses the client that you set, or one
 * for its {@code url}, or else the only {@link Cloakroom} bean in the registry.
 */
public final class CloakroomComponent extends DefaultComponent {
    private static final Pattern PATH = Pattern.compile("(inbox|outlet):([^:/]+)");

    private @Nullable Cloakroom client;
    private @Nullable String url;
    private @Nullable String token;

    /** Creates a component that has yet to be configured. */
    public CloakroomComponent() {}

    /** Creates a component that uses this client. */
    public CloakroomComponent(Cloakroom client) {
        this.client = client;
    }

    /** Sets the client. */
    public void setClient(Cloakroom client) {
        this.client = client;
    }

    /** Sets the node's URL, such as {@code http://127.0.0.1:8750}. */
    public void setUrl(String url) {
        this.url = url;
    }

    /** Sets the secret of an access token. An endpoint has no such option, because its URI appears in logs. */
    public void setToken(String token) {
        this.token = token;
    }

    @Override
    protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) throws Exception {
        Matcher path = PATH.matcher(remaining);
        if (!path.matches()) {
            throw new IllegalArgumentException("The URI must be cloakroom:inbox:NAME or cloakroom:outlet:NAME");
        }
        CloakroomEndpoint endpoint =
                new CloakroomEndpoint(uri, this, resolveClient(), path.group(1).equals("inbox"), path.group(2));
        setProperties(endpoint, parameters);
        return endpoint;
    }

    private Cloakroom resolveClient() {
        Cloakroom found = client;
        if (found == null) {
            found = url == null
                    ? getCamelContext().getRegistry().findSingleByType(Cloakroom.class)
                    : Cloakroom.at(URI.create(url));
        }
        if (found == null) {
            throw new IllegalStateException(
                    "The cloakroom component needs its url, its client, or exactly one Cloakroom bean in the registry");
        }
        return token == null ? found : found.withToken(token);
    }
}
