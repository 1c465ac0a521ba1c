package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.OidcSettings;
import dev.cloakroom.server.access.Person;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.server.oidc.OidcClient;
import dev.cloakroom.sql.cluster.SessionDao;
import io.javalin.http.Context;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Manages the console's login cookie, which replaces a token. The cookie holds a session's id, and its signature or, for a
 * person, a random secret.
 *
 * @param isSecure whether the public URL is HTTPS
 */
public record ConsoleSessions(Supplier<Tokens> tokens, SessionDao dao, boolean isSecure, Clock clock) {
    private static final Duration LIFETIME = Duration.ofHours(12);
    private static final Duration LOGIN_TIMEOUT = Duration.ofMinutes(15);

    /**
     * The paths that the console loads by link, where the cookie works without {@code X-Requested-With}. Other paths
     * need that header against CSRF: any page can make a browser follow a link, but none can add a header to it.
     */
    private static final Pattern LINKED_PATHS = Pattern.compile("/|/console/files/[^/]+|/v1/messages/[^/]+/payload");

    private record Cookie(UUID session, String signature) {}

    /** Starts a session for the token that has this secret, and sets its cookie. */
    void begin(Context context, String secret) {
        UUID session = UUID.randomUUID();
        String signature = tokens.get().sign(session, secret).orElseThrow();
        dao.add(session, null, clock.instant().plus(LIFETIME), clock.instant());
        set(context, name(context), session + "." + signature, LIFETIME);
    }

    /** Starts a session for a person, and sets its cookie. The groups get their permissions anew with each request. */
    void begin(Context context, OidcSettings oidc, Person person) {
        UUID session = UUID.randomUUID();
        String secret = UUID.randomUUID().toString() + UUID.randomUUID();
        dao.add(
                session,
                new SessionDao.PersonSession(
                        DigestUtils.sha256Hex(secret), oidc.provider().issuer(), person.name(), person.groups()),
                clock.instant().plus(oidc.sessionLifetime()),
                clock.instant());
        set(context, name(context), session + "." + secret, oidc.sessionLifetime());
    }

    /** Stores the state, nonce and PKCE verifier of a pending login. */
    void rememberLogin(Context context, OidcClient.PendingLogin login) {
        set(context, name(context) + "-login", login.toCookie(), LOGIN_TIMEOUT);
    }

    /** Returns the login that this browser has begun, and forgets it. */
    Optional<OidcClient.PendingLogin> takeLogin(Context context) {
        set(context, name(context) + "-login", "", Duration.ZERO);
        return OidcClient.PendingLogin.fromCookie(requireNonNullElse(context.cookie(name(context) + "-login"), ""));
    }

    void end(Context context) {
        cookie(context).map(Cookie::session).ifPresent(dao::delete);
        set(context, name(context), "", Duration.ZERO);
    }

    /** Accepts the cookie only from the console itself. A page from an inbox's allowed origins needs its own token. */
    Optional<Caller> caller(Context context) {
        return cookie(context)
                .filter(cookie -> CorsFilter.isSameOrigin(context))
                .filter(cookie -> context.header("X-Requested-With") != null
                        || LINKED_PATHS.matcher(context.path()).matches())
                .flatMap(cookie -> tokens.get()
                        .signerOf(cookie.session(), cookie.signature())
                        .filter(signer -> dao.isOpen(cookie.session(), clock.instant()))
                        .or(() -> personOf(cookie)));
    }

    private Optional<Caller> personOf(Cookie cookie) {
        return tokens.get()
                .oidc()
                .flatMap(oidc -> dao.findPerson(cookie.session(), clock.instant())
                        .filter(session ->
                                session.issuer().equals(oidc.provider().issuer())
                                        && session.secretDigest().equals(DigestUtils.sha256Hex(cookie.signature())))
                        .map(session -> oidc.callerOf(new Person(session.person(), session.groups())))
                        .filter(caller -> !caller.allow().isEmpty()));
    }

    private static Optional<Cookie> cookie(Context context) {
        String[] parts = requireNonNullElse(context.cookie(name(context)), "").split("\\.", 2);
        return parts.length < 2
                ? Optional.empty()
                : Requests.uuid(parts[0]).map(session -> new Cookie(session, parts[1]));
    }

    private void set(Context context, String name, String value, Duration maxAge) {
        // If a proxy terminates TLS, the Origin header shows that the page uses HTTPS.
        boolean isHttps =
                isSecure || requireNonNullElse(context.header("Origin"), "").startsWith("https://");
        context.res()
                .addHeader(
                        "Set-Cookie",
                        name + "=" + value + "; Max-Age=" + maxAge.toSeconds() + "; HttpOnly; SameSite=Lax"
                                + (isHttps ? "; Secure" : ""));
    }

    /** The name includes the port, because browsers share cookies between all ports of a host. */
    private static String name(Context context) {
        return "cloakroom-" + context.port();
    }
}
