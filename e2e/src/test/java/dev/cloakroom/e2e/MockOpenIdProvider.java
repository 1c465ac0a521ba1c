package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** An OpenID provider on loopback, built from OpenID Connect Core and RFC 7636. Unlike a real one, it can issue faulty tokens. */
final class MockOpenIdProvider implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final String clientSecret;
    private final Map<String, Grant> grants = new ConcurrentHashMap<>();
    volatile ECKey key = newKey();
    volatile boolean isDown;

    /** Changes the ID tokens that logins get. */
    volatile UnaryOperator<JWTClaimsSet.Builder> idTokenChange = UnaryOperator.identity();

    private record Grant(Map<String, String> request, String user, String group) {}

    MockOpenIdProvider(String clientSecret) throws IOException {
        this.clientSecret = clientSecret;
        server.createContext(
                "/.well-known/openid-configuration",
                exchange -> respond(
                        exchange,
                        200,
                        Map.of(
                                "issuer",
                                issuer(),
                                "authorization_endpoint",
                                issuer() + "/authorize",
                                "token_endpoint",
                                issuer() + "/token",
                                "jwks_uri",
                                issuer() + "/keys",
                                "response_types_supported",
                                List.of("code"),
                                "subject_types_supported",
                                List.of("public"),
                                "id_token_signing_alg_values_supported",
                                List.of("ES256"))));
        server.createContext("/keys", exchange -> respond(exchange, 200, new JWKSet(key).toJSONObject()));
        server.createContext("/token", this::token);
        server.start();
    }

    static ECKey newKey() {
        try {
            return new ECKeyGenerator(Curve.P_256)
                    .keyID(UUID.randomUUID().toString())
                    .generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the headers with which the console calls the API after this response. */
    static String[] session(HttpResponse<byte[]> login) {
        assertThat(login.statusCode()).as(new String(login.body(), UTF_8)).isEqualTo(303);
        return new String[] {"Cookie", cookies(login), "X-Requested-With", "test"};
    }

    static String cookies(HttpResponse<byte[]> response) {
        return response.headers().allValues("Set-Cookie").stream()
                .map(cookie -> cookie.replaceFirst(";.*", ""))
                .collect(Collectors.joining("; "));
    }

    String issuer() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    JWTClaimsSet.Builder claims(String user, String group) {
        return new JWTClaimsSet.Builder()
                .issuer(issuer())
                .audience("cloakroom")
                .subject("id-" + user)
                .issueTime(Date.from(Instant.now()))
                .expirationTime(Date.from(Instant.now().plusSeconds(600)))
                .claim("preferred_username", user)
                .claim("groups", List.of(group));
    }

    String jwt(String user, String group) {
        return sign(claims(user, group), key);
    }

    static String sign(JWTClaimsSet.Builder claims, ECKey with) {
        try {
            SignedJWT jwt = new SignedJWT(
                    new JWSHeader.Builder(JWSAlgorithm.ES256)
                            .keyID(with.getKeyID())
                            .build(),
                    claims.build());
            jwt.sign(new ECDSASigner(with));
            return jwt.serialize();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Does what a browser and its user do, and returns the node's response to the callback. */
    HttpResponse<byte[]> logIn(NodeProcess node, String user, String group) throws Exception {
        HttpResponse<byte[]> begun = node.get("/login");
        return node.get(authorize(begun, user, group), "Cookie", cookies(begun));
    }

    /** Approves the login that a node has redirected to, and returns the path and the query of its callback. */
    String authorize(HttpResponse<byte[]> begun, String user, String group) {
        Map<String, String> request = parse(
                URI.create(begun.headers().firstValue("Location").orElseThrow()).getRawQuery());
        assertThat(request)
                .containsEntry("response_type", "code")
                .containsEntry("code_challenge_method", "S256")
                .containsEntry("client_id", "cloakroom");
        String code = UUID.randomUUID().toString();
        grants.put(code, new Grant(request, user, group));
        return URI.create(request.get("redirect_uri")).getPath() + "?code=" + code + "&state=" + request.get("state");
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void token(HttpExchange exchange) throws IOException {
        Map<String, String> form = parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        Grant grant = grants.remove(form.get("code"));
        String challenge =
                Base64.getUrlEncoder().withoutPadding().encodeToString(DigestUtils.sha256(form.get("code_verifier")));
        if (!("Basic " + TusUpload.base64("cloakroom:" + clientSecret))
                .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            respond(exchange, 401, Map.of("error", "invalid_client"));
        } else if (grant == null
                || !challenge.equals(grant.request().get("code_challenge"))
                || !form.get("redirect_uri").equals(grant.request().get("redirect_uri"))) {
            respond(exchange, 400, Map.of("error", "invalid_grant"));
        } else {
            JWTClaimsSet.Builder claims = claims(grant.user(), grant.group())
                    .claim("nonce", grant.request().get("nonce"));
            respond(
                    exchange,
                    200,
                    Map.of(
                            "token_type",
                            "Bearer",
                            "access_token",
                            "opaque",
                            "id_token",
                            sign(idTokenChange.apply(claims), key)));
        }
    }

    private void respond(HttpExchange exchange, int status, Map<String, ?> json) throws IOException {
        try (exchange) {
            byte[] body = Json.write(json).getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(isDown ? 503 : status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private static Map<String, String> parse(String form) {
        return Stream.of(form.split("&"))
                .map(field -> field.split("=", 2))
                .collect(Collectors.toMap(field -> field[0], field -> URLDecoder.decode(field[1], UTF_8)));
    }
}
