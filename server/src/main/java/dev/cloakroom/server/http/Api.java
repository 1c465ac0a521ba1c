package dev.cloakroom.server.http;

import io.javalin.config.RoutesConfig;

/** A group of routes. A handler refuses by throwing a {@code ProblemException}. */
public interface Api {
    void addTo(RoutesConfig routes);
}
