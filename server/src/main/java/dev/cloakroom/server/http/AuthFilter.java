package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jwt.JWT;
import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.OidcSettings;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.oidc.OidcClient;
import dev.cloakroom.server.oidc.OidcClients;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.time.Clock;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Authenticates each request, and checks the route's {@link RequiredPermission}. A route that declares none requires admin. */
public record AuthFilter(
        Supplier<Tokens> current, ConsoleSessions sessions, OidcClients providers, AccessRecorder recorder, Clock clock)
        implements Api {
    static final String CHALLENGE = "Bearer realm=\"Cloakroom\"";
    private static final String ACCESS = "access";
    private static final String VERIFIED_JWT = "verified JWT";
    private static final Tokens NO_TOKENS = new Tokens(List.of());
    private static final Pattern JWT = Pattern.compile("(?i:Bearer) +(eyJ[\\w-]*\\.[\\w-]*\\.[\\w-]*)");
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

    /** Returns empty if the request was refused before its caller was known. */
    static Optional<Caller> callerIfKnown(Context context) {
        return Optional.ofNullable(context.<RequestAccess>attribute(ACCESS)).map(RequestAccess::caller);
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
        } else if (NodeApi.PUBLIC_PATHS.contains(context.path()) || SingleSignOnApi.PATHS.contains(context.path())) {
            // These need no token. Health checks must work without the catalog, and the first use of new tokens would
            // query it.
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
        try {
            return callerForHeader(requireNonNullElse(header, ""))
                    .or(() -> header == null ? sessions.caller(context) : callerForJwt(context, header))
                    .orElseThrow(() -> unauthenticated(header));
        } catch (ProblemException e) {
            if (e.is(ErrorCode.UNAUTHENTICATED) && header != null) {
                recorder.loginFailed(
                        AuditFilter.actor(context, null), "the API", e.problem().detail());
            }
            if (context.path().equals(ConsolePages.HOME)) {
                // The home page shows the login form to an unauthenticated caller.
                return Caller.UNAUTHENTICATED;
            }
            if (e.is(ErrorCode.UNAUTHENTICATED)) {
                challenge(context);
            }
            throw e;
        }
    }

    private static void challenge(Context context) {
        context.header("WWW-Authenticate", CHALLENGE);
        if (context.header("X-Requested-With") == null) {
            // Not for the console's requests, where it would make the browser show its own login dialog.
            context.res().addHeader("WWW-Authenticate", "Basic realm=\"Cloakroom\"");
        }
    }

    private ProblemException unauthenticated(@Nullable String header) {
        if (header == null) {
            return new ProblemException(
                    ErrorCode.UNAUTHENTICATED,
                    "The node needs a token. Give its secret as --token, CLOAKROOM_TOKEN or Authorization: Bearer.");
        }
        return new ProblemException(
                ErrorCode.UNAUTHENTICATED,
                Optional.ofNullable(credentials(header).secret())
                        .flatMap(current.get()::expiredWith)
                        .map(name -> "Token " + name + " has expired.")
                        .orElse("The node has no token with this secret, or that token has a different name."));
    }

    /** A JWT is verified once for each request, so a transfer can outlast it. An event stream has no end, and so ends with it. */
    private Optional<Caller> callerForJwt(Context context, String header) {
        Matcher jwt = JWT.matcher(header);
        return current.get().oidc().filter(oidc -> jwt.matches()).map(oidc -> {
            VerifiedJwt known = context.attribute(VERIFIED_JWT);
            boolean isEventStream = String.valueOf(context.header("Accept")).contains("text/event-stream");
            if (known == null
                    || !known.settings().equals(oidc)
                    || (isEventStream && clock.instant().isAfter(known.token().expiry()))) {
                known = new VerifiedJwt(
                        oidc, providers.call(oidc, client -> client.verify(jwt.group(1), oidc.groupsClaim())));
                context.attribute(VERIFIED_JWT, known);
            }
            Caller caller = oidc.callerOf(known.token().person());
            if (caller.allow().isEmpty()) {
                String reason = oidc.explainNoPermission(known.token().person());
                recorder.loginFailed(AuditFilter.actor(context, caller.token()), "the API", reason);
                throw new ProblemException(ErrorCode.FORBIDDEN, reason);
            }
            return caller;
        });
    }

    private record VerifiedJwt(OidcSettings settings, OidcClient.Verified token) {}

    private record Credentials(
            @Nullable String name, @Nullable String secret) {
        static final Credentials NONE = new Credentials(null, null);
    }

    private Optional<Caller> callerForHeader(String header) {
        Credentials credentials = credentials(header);
        return current.get().authenticate(credentials.name(), credentials.secret());
    }

    private static Credentials credentials(String header) {
        Matcher parts = CREDENTIALS.matcher(header);
        if (!parts.matches()) {
            return Credentials.NONE;
        }
        if (parts.group(1).equalsIgnoreCase("Bearer")) {
            return new Credentials(null, parts.group(2));
        }
        try {
            String[] login = new String(Base64.getDecoder().decode(parts.group(2)), UTF_8).split(":", 2);
            return new Credentials(login[0], login.length < 2 ? null : login[1]);
        } catch (IllegalArgumentException e) {
            return Credentials.NONE;
        }
    }
}
