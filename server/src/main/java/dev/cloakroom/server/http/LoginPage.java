package dev.cloakroom.server.http;

import dev.cloakroom.server.access.Tokens;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.net.URI;
import java.util.Base64;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.text.StringEscapeUtils;

/** The console's login page. It inlines its CSS, since static files need a login. */
public record LoginPage(Supplier<Tokens> tokens, URI publicUrl) {
    void show(Context context, String error) throws IOException {
        String styles = ConsolePages.text("base.css");
        // The link uses the public URL, because the provider returns there, and the login's cookie belongs to one host.
        String singleSignOn = tokens.get().oidc().isEmpty()
                ? ""
                : "<a class=\"button primary\" href=\""
                        + StringEscapeUtils.escapeHtml4(publicUrl + SingleSignOnApi.LOGIN)
                        + "\">Log in with single sign-on</a>";
        ConsolePages.page(
                context.status(HttpStatus.UNAUTHORIZED).header("WWW-Authenticate", AuthFilter.CHALLENGE),
                ConsolePages.text("login.html")
                        .replace("/*styles*/", styles)
                        // Without an action, the browser keeps the URL's fragment, which names the requested view.
                        .replace("{action}", context.path().equals(ConsolePages.HOME) ? "" : " action=\"./\"")
                        .replace("{singleSignOn}", singleSignOn)
                        .replace("{error}", StringEscapeUtils.escapeHtml4(error)),
                "img-src data:; style-src 'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(styles))
                        + "'");
    }
}
