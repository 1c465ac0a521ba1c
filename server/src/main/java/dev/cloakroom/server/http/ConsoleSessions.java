package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.sql.cluster.SessionDao;
import io.javalin.http.Context;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Manages the console's login cookie, which replaces a token. The cookie holds a session's id and signature.
 *
 * @param isSecure whether the public URL is HTTPS
 */
public record ConsoleSessions(Supplier<Tokens> tokens, SessionDao dao, boolean isSecure, Clock clock) {
    private static final Duration LIFETIME = Duration.ofHours(12);

    /**
     * The paths that the console loads by link, where the cookie works without {@code X-Requested-With}. Other paths
     * need that header against CSRF: any page can make a browser follow a link, but none can add a header to it.
     */
    private static final Pattern LINKED_PATHS = Pattern.compile("/|/console/files/[^/]+|/v1/messages/[^/]+/payload");

    private record Cookie(UUID session, String signature) {}

    /** Starts a session and sets its cookie. Returns false if no token has the secret. */
    boolean begin(Context context, String secret) {
        UUID session = UUID.randomUUID();
        Optional<String> signature = tokens.get().sign(session, secret);
        if (signature.isPresent()) {
            dao.add(session, clock.instant().plus(LIFETIME), clock.instant());
            set(context, session + "." + signature.get(), LIFETIME);
        }
        return signature.isPresent();
    }

    void end(Context context) {
        cookie(context).map(Cookie::session).ifPresent(dao::delete);
        set(context, "", Duration.ZERO);
    }

    /** Accepts the cookie only from the console itself. A page from an inbox's allowed origins needs its own token. */
    Optional<Caller> caller(Context context) {
        return cookie(context)
                .filter(cookie -> CorsFilter.isSameOrigin(context))
                .filter(cookie -> context.header("X-Requested-With") != null
                        || LINKED_PATHS.matcher(context.path()).matches())
                .flatMap(cookie -> tokens.get()
                        .signerOf(cookie.session(), cookie.signature())
                        .filter(signer -> dao.isOpen(cookie.session(), clock.instant())));
    }

    private static Optional<Cookie> cookie(Context context) {
        String[] parts = requireNonNullElse(context.cookie(name(context)), "").split("\\.", 2);
        return parts.length < 2
                ? Optional.empty()
                : Requests.uuid(parts[0]).map(session -> new Cookie(session, parts[1]));
    }

    private void set(Context context, String value, Duration maxAge) {
        // If a proxy terminates TLS, the Origin header shows that the page uses HTTPS.
        boolean isHttps =
                isSecure || requireNonNullElse(context.header("Origin"), "").startsWith("https://");
        context.header(
                "Set-Cookie",
                name(context) + "=" + value + "; Max-Age=" + maxAge.toSeconds() + "; HttpOnly; SameSite=Lax"
                        + (isHttps ? "; Secure" : ""));
    }

    /** The name includes the port, because browsers share cookies between all ports of a host. */
    private static String name(Context context) {
        return "cloakroom-" + context.port();
    }
}
