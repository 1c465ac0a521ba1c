package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** Serves the console's page and static files, and the login of a node with tokens. */
public final class ConsolePages implements Api {
    static final String HOME = "/";

    private static final String FILES = "/dev/cloakroom/server/console/";
    private static final String PREACT = "/META-INF/resources/_static/htm/3.1.1/preact/standalone.module.js";
    private static final Pattern FILE = Pattern.compile("[a-z]+\\.(js|css|svg)");
    private static final String POLICY =
            "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'; ";

    private final ConsoleSessions sessions;
    private final ConcurrencyLimit loginLimit = new ConcurrencyLimit(8, "logins");

    public ConsolePages(ConsoleSessions sessions) {
        this.sessions = sessions;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(HOME, this::home, RequiredPermission.NOTHING);
        routes.post(HOME, this::logIn, RequiredPermission.NOTHING);
        // Must be in the same folder as the login, because a cookie without a path belongs to the folder of the URL
        // that set it.
        routes.post(
                "/logout", context -> sessions.end(context.status(HttpStatus.NO_CONTENT)), RequiredPermission.TOKEN);
        routes.get("/console/files/{file}", ConsolePages::file, RequiredPermission.TOKEN);
    }

    private void home(Context context) throws IOException {
        if (AuthFilter.caller(context).equals(Caller.UNAUTHENTICATED)) {
            showLoginPage(context, "");
        } else {
            page(
                    context,
                    text("index.html"),
                    "script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'");
        }
    }

    private void logIn(Context context) throws IOException {
        String secret = URLDecoder.decode(
                Requests.text(context, loginLimit)
                        .replaceFirst("^secret=", "")
                        .replaceAll("%(?!\\p{XDigit}{2})", "%25"),
                UTF_8);
        if (sessions.begin(context, secret.strip())) {
            // A relative URL works behind a proxy. The browser keeps the fragment, which names the requested view.
            context.status(HttpStatus.SEE_OTHER).header("Location", "./");
        } else {
            showLoginPage(context, "The node has no token with this secret.");
        }
    }

    /** The login page inlines its CSS, since static files need a login. */
    private static void showLoginPage(Context context, String error) throws IOException {
        String styles = text("base.css");
        page(
                context.status(HttpStatus.UNAUTHORIZED).header("WWW-Authenticate", AuthFilter.CHALLENGE),
                text("login.html").replace("{error}", error).replace("/*styles*/", styles),
                "img-src data:; style-src 'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(styles))
                        + "'");
    }

    private static void page(Context context, String html, String sources) {
        context.header("Content-Security-Policy", POLICY + sources)
                .header("Referrer-Policy", "same-origin")
                .header("Cache-Control", "no-store")
                .contentType("text/html; charset=utf-8")
                .result(html.getBytes(UTF_8));
    }

    private static void file(Context context) throws IOException {
        String name = context.pathParam("file");
        URL file = FILE.matcher(name).matches()
                ? ConsolePages.class.getResource(name.equals("preact.js") ? PREACT : FILES + name)
                : null;
        if (file == null) {
            throw new ProblemException(ErrorCode.NOT_FOUND, "The console has no such file.");
        }
        context.header("Cache-Control", "no-cache")
                .header("X-Content-Type-Options", "nosniff")
                .contentType(requireNonNull(ContentType.mimeTypeByExtension(name.substring(name.indexOf('.') + 1))))
                .result(IOUtils.toByteArray(file));
    }

    private static String text(String name) throws IOException {
        return IOUtils.resourceToString(FILES + name, UTF_8);
    }
}
