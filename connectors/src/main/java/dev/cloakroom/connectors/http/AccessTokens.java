package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.outlet.DeliveryException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.FormRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;

/** Gets an outlet's OAuth 2 access token, and shares it among all attempts until it expires or is rejected. */
final class AccessTokens {
    private static final int MAX_RESPONSE_BYTES = 64 * 1024;
    private static final Duration MAX_MARGIN = Duration.ofSeconds(30);

    /** The errors of RFC 6749. Any other text from the server might repeat the secret. */
    private static final Set<String> ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope");

    private final OAuthSettings settings;
    private final HttpClient client;
    private final Duration timeout;
    private final Clock clock;
    private final SecretMask secrets;
    private @Nullable String token;
    private Instant renewAt = Instant.MIN;

    AccessTokens(OAuthSettings settings, HttpClient client, Duration timeout, Clock clock, SecretMask secrets) {
        this.settings = settings;
        this.client = client;
        this.timeout = timeout;
        this.clock = clock;
        this.secrets = secrets;
    }

    synchronized String get() throws DeliveryException, InterruptedException {
        if (token == null || !clock.instant().isBefore(renewAt)) {
            Instant requestedAt = clock.instant();
            JsonNode grant = request();
            Duration lifetime =
                    Duration.ofSeconds(Math.min(grant.path("expires_in").asLong(3_600), Integer.MAX_VALUE));
            renewAt = requestedAt.plus(lifetime).minus(Collections.min(List.of(lifetime.dividedBy(10), MAX_MARGIN)));
            token = grant.path("access_token").asText();
        }
        return token;
    }

    /** Does nothing if another attempt has already renewed the token. */
    synchronized void discard(String rejected) {
        if (rejected.equals(token)) {
            token = null;
        }
    }

    private JsonNode request() throws DeliveryException, InterruptedException {
        ContentResponse response;
        try {
            response = new CompletableResponseListener(newRequest(), MAX_RESPONSE_BYTES)
                    .send()
                    .get();
        } catch (ExecutionException e) {
            throw DeliveryException.retryable(
                    "unreachable",
                    settings + " cannot be reached: " + secrets.apply(HttpFailures.describe(e.getCause())) + ".");
        }
        JsonNode body = parse(response.getContent());
        if (response.getStatus() != HttpStatus.OK_200) {
            String error = body.path("error").asText();
            throw DeliveryException.retryable(
                    "token-refused",
                    settings + " answered " + response.getStatus() + (ERRORS.contains(error) ? " " + error : "")
                            + (response.getStatus() >= 500
                                    ? "."
                                    : ". Check the outlet's oauth2 settings. Some servers need sendSecret: body."));
        }
        if (!body.path("access_token").asText("").matches("[!-~]+")
                || !body.path("token_type").asText("bearer").equalsIgnoreCase("bearer")) {
            throw DeliveryException.retryable(
                    "token-refused", settings + " answered without a bearer token. Check the outlet's tokenUrl.");
        }
        return body;
    }

    private Request newRequest() {
        Fields form = new Fields(true);
        form.put("grant_type", "client_credentials");
        settings.parameters().forEach(form::put);
        Request request = client.POST(settings.tokenUrl())
                .accept("application/json")
                .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        if (settings.sendsSecretInBody()) {
            form.put("client_id", settings.clientId());
            form.put("client_secret", settings.clientSecret());
        } else {
            request.headers(headers -> headers.put(HttpHeader.AUTHORIZATION, settings.basicAuthorization()));
        }
        return request.body(new FormRequestContent(form));
    }

    private static JsonNode parse(byte[] body) {
        try {
            return Json.read(new String(body, UTF_8), JsonNode.class);
        } catch (IllegalArgumentException e) {
            return MissingNode.getInstance();
        }
    }
}
