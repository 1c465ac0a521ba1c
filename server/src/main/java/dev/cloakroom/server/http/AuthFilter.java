package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Authenticates each request, and checks the route's {@link RequiredPermission}. A route that declares none requires admin. */
public record AuthFilter(Supplier<Tokens> current, ConsoleSessions sessions) implements Api {
    static final String CHALLENGE = "Bearer realm=\"Cloakroom\"";
    private static final String ACCESS = "access";
    private static final Tokens NO_TOKENS = new Tokens(List.of());
    private static final Pattern CREDENTIALS = Pattern.compile("(?i)(Bearer|Basic) +(\\S+)");

    @Override
    public void addTo(RoutesConfig routes) {
        routes.before(this::identify);
        routes.beforeMatched(AuthFilter::authorize);
    }

    static Caller caller(Context context) {
        return access(context).caller();
    }

    static RequestAccess access(Context context) {
        return requireNonNull(context.attribute(ACCESS));
    }

    /** Returns the caller's name for the journal. */
    static String actor(Context context) {
        return requireNonNullElse(caller(context).token(), "an operator at " + context.ip());
    }

    /** Runs before routing, so that an unauthenticated caller cannot find out which URLs exist. */
    private void identify(Context context) {
        if (CorsFilter.isAllowedPreflight(context)) {
            // A browser sends a preflight request without credentials.
            context.status(HttpStatus.NO_CONTENT).skipRemainingHandlers();
        } else if (NodeApi.PUBLIC_PATHS.contains(context.path())) {
            // Health checks must work without the catalog, and the first use of new tokens would query it.
            context.attribute(ACCESS, new RequestAccess(() -> NO_TOKENS, () -> Caller.UNAUTHENTICATED));
        } else {
            context.attribute(ACCESS, new RequestAccess(current, () -> authenticate(context)));
        }
    }

    private static void authorize(Context context) {
        RequiredPermission need = context.routeRoles().stream()
                .map(RequiredPermission.class::cast)
                .findFirst()
                .orElse(RequiredPermission.ADMIN);
        access(context).require(need::require);
    }

    private Caller authenticate(Context context) {
        String header = context.header("Authorization");
        return callerForHeader(requireNonNullElse(header, ""))
                .or(() -> header == null ? sessions.caller(context) : Optional.empty())
                // The home page shows the login form to an unauthenticated caller.
                .or(() -> Optional.of(Caller.UNAUTHENTICATED)
                        .filter(nobody -> context.path().equals(ConsolePages.HOME)))
                .orElseThrow(() -> {
                    context.header("WWW-Authenticate", CHALLENGE);
                    if (context.header("X-Requested-With") == null) {
                        // Not for the console's requests, where it would make the browser show its own login dialog.
                        context.res().addHeader("WWW-Authenticate", "Basic realm=\"Cloakroom\"");
                    }
                    return new ProblemException(
                            ErrorCode.UNAUTHENTICATED,
                            header == null
                                    ? "The node needs a token. Give its secret as --token, CLOAKROOM_TOKEN or Authorization: Bearer."
                                    : "The node has no token with this secret, or that token has a different name.");
                });
    }

    private Optional<Caller> callerForHeader(String header) {
        Tokens tokens = current.get();
        Matcher parts = CREDENTIALS.matcher(header);
        if (!parts.matches()) {
            return tokens.authenticate(null, null);
        }
        if (parts.group(1).equalsIgnoreCase("Bearer")) {
            return tokens.authenticate(null, parts.group(2));
        }
        try {
            String[] login = new String(Base64.getDecoder().decode(parts.group(2)), UTF_8).split(":", 2);
            return tokens.authenticate(login[0], login.length < 2 ? null : login[1]);
        } catch (IllegalArgumentException e) {
            return tokens.authenticate(null, null);
        }
    }
}
