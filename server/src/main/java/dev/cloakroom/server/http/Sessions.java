package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import dev.cloakroom.sql.SessionDao;
import io.javalin.http.Context;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The cookie that stands for a token in the console. It holds a session's id and that session's signature.
 *
 * @param isSecure whether the public URL is HTTPS
 */
public record Sessions(Supplier<Tokens> tokens, SessionDao dao, boolean isSecure, Clock clock) {
    private static final Duration LIFE = Duration.ofHours(12);

    /** What the console reaches by a link. Any page can have a browser follow one, but none can add a header to it. */
    private static final Pattern LINKED = Pattern.compile("/|/console/files/[^/]+|/v1/messages/[^/]+/payload");

    private record Cookie(UUID session, String signature) {}

    /** False if no token has the secret. */
    boolean begin(Context context, String secret) {
        UUID session = UUID.randomUUID();
        Optional<String> signature = tokens.get().sign(session, secret);
        if (signature.isPresent()) {
            dao.add(session, clock.instant().plus(LIFE), clock.instant());
            set(context, session + "." + signature.get(), LIFE);
        }
        return signature.isPresent();
    }

    void end(Context context) {
        cookie(context).map(Cookie::session).ifPresent(dao::delete);
        set(context, "", Duration.ZERO);
    }

    /** A page that an inbox lets upload must bring a token of its own, so the cookie counts only for the console's. */
    Optional<Caller> caller(Context context) {
        return cookie(context)
                .filter(cookie -> Neighbours.isOwnPage(context))
                .filter(cookie -> context.header("X-Requested-With") != null
                        || LINKED.matcher(context.path()).matches())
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

    private void set(Context context, String value, Duration life) {
        // Where a proxy ends TLS, the page's origin shows it.
        boolean isHttps =
                isSecure || requireNonNullElse(context.header("Origin"), "").startsWith("https://");
        context.header(
                "Set-Cookie",
                name(context) + "=" + value + "; Max-Age=" + life.toSeconds() + "; HttpOnly; SameSite=Lax"
                        + (isHttps ? "; Secure" : ""));
    }

    /** Two nodes on one host share their cookies. */
    private static String name(Context context) {
        return "cloakroom-" + context.port();
    }
}
