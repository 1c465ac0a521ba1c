package dev.cloakroom.server.http;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.config.Listen;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.net.URI;
import java.util.Locale;

/**
 * Keeps web pages out. A node on loopback asks for no password, but a browser on its machine reaches it for any page:
 * with that page's {@code Origin}, or, through a name that the page's owner points here, with a foreign {@code Host}.
 *
 * @param publicUrl by whose host the node is known too
 */
public record Neighbours(URI publicUrl) implements Api {
    @Override
    public void addTo(RoutesConfig routes) {
        routes.before(this::admit);
    }

    private void admit(Context context) {
        String host = context.req().getServerName().toLowerCase(Locale.ROOT);
        if (!Listen.isLoopback(host) && !host.equalsIgnoreCase(publicUrl.getHost())) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN,
                    "The node does not answer to the host " + Json.write(host)
                            + ". Use a loopback address, or set http.publicUrl.");
        }
        String origin = context.header("Origin");
        if (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(context.header("Host"))) {
            throw new ProblemException(
                    ErrorCode.FORBIDDEN, "Pages of " + Json.write(origin) + " may not use this node.");
        }
    }
}
