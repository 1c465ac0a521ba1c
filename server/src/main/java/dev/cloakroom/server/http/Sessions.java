package dev.cloakroom.server.http;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import io.javalin.http.Context;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The cookie that stands for a token in the console.
 *
 * @param isSecure whether browsers reach the node by TLS
 */
public record Sessions(Supplier<Tokens> tokens, boolean isSecure, Clock clock) {
    private static final Duration LIFE = Duration.ofHours(12);

    /** What the console reaches by a link. Any page can have a browser follow one, but none can add a header to it. */
    private static final Pattern LINKED = Pattern.compile("/|/console/files/[^/]+|/v1/messages/[^/]+/payload");

    /** False if no token has the secret. */
    boolean begin(Context context, String secret) {
        Optional<String> pass = tokens.get().pass(secret, clock.instant().plus(LIFE));
        pass.ifPresent(value -> set(context, value, LIFE));
        return pass.isPresent();
    }

    void end(Context context) {
        set(context, "", Duration.ZERO);
    }

    /** A page that an inbox lets upload must bring a token of its own, so the cookie counts only for the console's. */
    Optional<Caller> caller(Context context) {
        return Optional.ofNullable(context.cookie(name(context)))
                .filter(pass -> Neighbours.isOwnPage(context))
                .filter(pass -> context.header("X-Requested-With") != null
                        || LINKED.matcher(context.path()).matches())
                .flatMap(pass -> tokens.get().bearerOf(pass, clock.instant()));
    }

    private void set(Context context, String value, Duration life) {
        context.header(
                "Set-Cookie",
                name(context) + "=" + value + "; Max-Age=" + life.toSeconds() + "; HttpOnly; SameSite=Lax"
                        + (isSecure ? "; Secure" : ""));
    }

    /** Two nodes on one host share their cookies. */
    private static String name(Context context) {
        return "cloakroom-" + context.port();
    }
}
