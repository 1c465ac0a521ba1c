package dev.cloakroom.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Pattern;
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
    private final LoginPage loginPage;
    private final AuditLog audit;
    private final AccessRecorder recorder;
    private final ConcurrencyLimit loginLimit = new ConcurrencyLimit(8, "logins");

    public ConsolePages(ConsoleSessions sessions, LoginPage loginPage, AuditLog audit, AccessRecorder recorder) {
        this.sessions = sessions;
        this.loginPage = loginPage;
        this.audit = audit;
        this.recorder = recorder;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(HOME, this::home, RequiredPermission.NOTHING);
        routes.post(HOME, this::logIn, RequiredPermission.NOTHING);
        // Must be in the same folder as the login, because a cookie without a path belongs to the folder of the URL
        // that set it.
        routes.post("/logout", this::logOut, RequiredPermission.TOKEN);
        routes.get("/console/files/{file}", ConsolePages::file, RequiredPermission.TOKEN);
    }

    private void home(Context context) throws IOException {
        if (AuthFilter.caller(context).equals(Caller.UNAUTHENTICATED)) {
            loginPage.show(context, "");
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
        Tokens tokens = sessions.tokens().get();
        Optional<Caller> caller = tokens.authenticate(null, secret.strip());
        if (caller.isPresent()) {
            Actor actor = AuditFilter.actor(context, caller.get().token());
            recorder.addUnlessRepeated(
                    actor, "login", audit.entry(actor, "login", "Logged in to the console with a token's secret."));
            sessions.begin(context, secret.strip());
            // A relative URL works behind a proxy. The browser keeps the fragment, which names the requested view.
            context.status(HttpStatus.SEE_OTHER).header("Location", "./");
        } else {
            String reason = tokens.expiredWith(secret.strip())
                    .map(name -> "Token " + name + " has expired.")
                    .orElse("The node has no token with this secret.");
            recorder.loginFailed(AuditFilter.actor(context, null), "the console", reason);
            loginPage.show(context, reason);
        }
    }

    private void logOut(Context context) {
        sessions.end(context.status(HttpStatus.NO_CONTENT));
        Actor actor = AuditFilter.actor(context);
        recorder.addUnlessRepeated(actor, "logout", audit.entry(actor, "logout", "Logged out of the console."));
    }

    static void page(Context context, String html, String sources) {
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

    static String text(String name) throws IOException {
        return IOUtils.resourceToString(FILES + name, UTF_8);
    }
}
