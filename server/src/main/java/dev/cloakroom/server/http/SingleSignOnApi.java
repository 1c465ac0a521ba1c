package dev.cloakroom.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.server.access.OidcSettings;
import dev.cloakroom.server.access.Person;
import dev.cloakroom.server.oidc.OidcClient;
import dev.cloakroom.server.oidc.OidcClients;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Logs a person in to the console through the OpenID provider. Both URLs are next to the home page, so that its cookies apply to them. */
public final class SingleSignOnApi implements Api {
    static final String LOGIN = "/login";
    static final String CALLBACK = "/login-callback";
    static final List<String> PATHS = List.of(LOGIN, CALLBACK);

    private final ConsoleSessions sessions;
    private final OidcClients providers;
    private final LoginPage page;
    private final AuditLog audit;
    private final AccessRecorder recorder;
    private final URI callback;

    public SingleSignOnApi(
            ConsoleSessions sessions, OidcClients providers, LoginPage page, AuditLog audit, AccessRecorder recorder) {
        this.sessions = sessions;
        this.providers = providers;
        this.page = page;
        this.audit = audit;
        this.recorder = recorder;
        this.callback = URI.create(page.publicUrl() + CALLBACK);
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(LOGIN, this::begin, RequiredPermission.NOTHING);
        routes.get(CALLBACK, this::finish, RequiredPermission.NOTHING);
    }

    private void begin(Context context) throws IOException {
        OidcSettings oidc = settings();
        OidcClient.PendingLogin login = OidcClient.PendingLogin.create();
        try {
            URI url = providers.call(oidc, client -> client.loginUrl(login, callback));
            sessions.rememberLogin(context, login);
            redirect(context, url.toString());
        } catch (ProblemException e) {
            page.show(context, e.problem().detail());
        }
    }

    private void finish(Context context) throws IOException {
        OidcSettings oidc = settings();
        Person person;
        try {
            person = identify(context, oidc);
        } catch (ProblemException e) {
            refuse(context, null, e.problem().detail());
            return;
        }
        if (oidc.callerOf(person).allow().isEmpty()) {
            refuse(context, person.name(), oidc.explainNoPermission(person));
            return;
        }
        audit.add(audit.entry(
                AuditFilter.actor(context, person.name()), "login", "Logged in to the console by single sign-on."));
        sessions.begin(context, oidc, person);
        redirect(context, "./");
    }

    private Person identify(Context context, OidcSettings oidc) {
        OidcClient.PendingLogin login = sessions.takeLogin(context)
                .filter(begun -> begun.state().equals(context.queryParam("state")))
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.UNAUTHENTICATED,
                        "This login was not begun in this browser, or took too long. Log in again."));
        String code = context.queryParam("code");
        if (code == null || code.isBlank()) {
            String error = requireNonNullElse(context.queryParam("error"), "");
            throw new ProblemException(
                    ErrorCode.UNAUTHENTICATED,
                    "The provider has refused the login" + (error.matches("[a-z_]{1,40}") ? " with " + error : "")
                            + ".");
        }
        return providers.call(oidc, client -> client.finishLogin(login, code, callback, oidc.groupsClaim()));
    }

    private void refuse(Context context, @Nullable String person, String reason) throws IOException {
        recorder.loginFailed(AuditFilter.actor(context, person), "the console", reason);
        page.show(context, reason);
    }

    private OidcSettings settings() {
        return sessions.tokens()
                .get()
                .oidc()
                .orElseThrow(() -> new ProblemException(ErrorCode.NOT_FOUND, "This node has no single sign-on."));
    }

    private static void redirect(Context context, String location) {
        context.status(HttpStatus.SEE_OTHER).header("Location", location).header("Cache-Control", "no-store");
    }
}
