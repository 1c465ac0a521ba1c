package dev.cloakroom.server.http;

import io.javalin.config.RoutesConfig;

/** A group of HTTP routes. A handler rejects a request by throwing a {@code ProblemException}. */
public interface Api {
    void addTo(RoutesConfig routes);
}
