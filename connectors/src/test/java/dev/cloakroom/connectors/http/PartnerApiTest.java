package dev.cloakroom.connectors.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.cloakroom.connectors.common.Programs;
import dev.cloakroom.connectors.common.Steps;
import dev.cloakroom.connectors.common.TestSettings;
import dev.cloakroom.contracts.TestAttempts;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLParameters;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An outlet to an API that has a private authority, and asks for a client certificate and an OAuth 2 token. */
class PartnerApiTest {
    private static final byte[] BYTES = Steps.bytes(1_000);

    @TempDir
    static Path home;

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final List<String> tokenRequests = new CopyOnWriteArrayList<>();
    private final List<HttpExchange> accepted = new CopyOnWriteArrayList<>();
    private final Map<String, Object> settings = new HashMap<>();
    private volatile int firstValidToken = 1;
    private HttpsServer server;
    private String origin;

    @BeforeAll
    static void makeCertificates() throws Exception {
        Programs.require("openssl");
        Programs.run(
                home,
                "for n in server ours; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout $n.key -out $n.pem"
                        + " -subj /CN=$n -addext subjectAltName=IP:127.0.0.1; done");
    }

    @BeforeEach
    void start() throws Exception {
        ConnectionSettings own = ConnectionSettings.read(TestSettings.of(
                home, Map.of("tls", Map.of("ca", "ours.pem", "certificate", "server.pem", "key", "server.key"))));
        SslContextFactory.Server tls = new SslContextFactory.Server();
        tls.setTrustStore(own.trusted());
        tls.setKeyStore(own.identity().store());
        tls.setKeyStorePassword(own.identity().password());
        tls.start();
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls.getSslContext()) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters required = getSSLContext().getDefaultSSLParameters();
                required.setNeedClientAuth(true);
                parameters.setSSLParameters(required);
            }
        });
        server.createContext("/token", this::grant);
        server.createContext("/in", this::receive);
        server.start();
        origin = "https://127.0.0.1:" + server.getAddress().getPort();
        settings.put("url", origin + "/in/{name}");
        settings.put("tls", Map.of("ca", "server.pem", "certificate", "ours.pem", "key", "ours.key"));
        settings.put(
                "oauth2",
                Map.of(
                        "tokenUrl",
                        origin + "/token",
                        "clientId",
                        "us",
                        "clientSecret",
                        "a secret+",
                        "scope",
                        List.of("upload", "read")));
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aTokenIsKeptUntilItExpiresOrIsRejectedAndThenRenewedOnce() throws Exception {
        try (Outlet outlet = outlet()) {
            send(outlet, Map.of());
            send(outlet, Map.of());
            assertThat(tokenRequests).containsExactly("us:a+secret%2B grant_type=client_credentials&scope=upload+read");
            now.set(Instant.ofEpochSecond(590));
            send(outlet, Map.of());
            assertThat(tokenRequests).hasSize(2);
            firstValidToken = 3;
            send(outlet, Map.of());
            assertThat(accepted).hasSize(4);

            firstValidToken = 9;
            assertThatThrownBy(() -> send(outlet, Map.of()))
                    .hasMessageContaining("answered 401")
                    .hasMessageNotContaining("granted-");
            assertThat(tokenRequests).hasSize(4);
        }
    }

    @Test
    void aWrongSecretIsNamedAndNotRepeated() throws Exception {
        settings.put("oauth2", Map.of("tokenUrl", origin + "/token", "clientId", "us", "clientSecret", "wrong-guess"));
        try (Outlet outlet = outlet()) {
            assertThatThrownBy(outlet::test)
                    .hasMessageContaining("401 invalid_client")
                    .hasMessageNotContaining("wrong-guess");
        }
    }

    @Test
    void bothSidesCheckCertificates() throws Exception {
        for (Map<String, String> tls :
                List.of(Map.of("ca", "server.pem"), Map.of("certificate", "ours.pem", "key", "ours.key"))) {
            settings.put("tls", tls);
            try (Outlet outlet = outlet()) {
                assertThatThrownBy(() -> send(outlet, Map.of())).isInstanceOf(DeliveryException.class);
            }
        }
        assertThat(tokenRequests).isEmpty();
    }

    @Test
    void propertiesAndTimesStayText() throws Exception {
        settings.put("url", origin + "/in/{yyyy}/{MM}{dd}{HH}/{prop_customer}?c={prop_customer}");
        settings.put("headers", Map.of("X-Details", "{\"customer\": \"{prop_customer}\"}"));
        settings.put("timeZone", "America/New_York");
        try (Outlet outlet = outlet()) {
            send(outlet, Map.of("customer", "../ü&\"\r\nX: {id}"));
            assertThatThrownBy(() -> send(outlet, Map.of())).hasMessageContaining("needs the property customer");
        }

        assertThat(accepted.get(0).getRequestURI())
                .hasToString(
                        "/in/1969/123119/.._%C3%BC%26%22%0D%0AX%3A%20%7Bid%7D?c=..%2F%C3%BC%26%22%0D%0AX%3A%20%7Bid%7D");
        assertThat(accepted.get(0).getRequestHeaders().get("X-Details"))
                .containsExactly("{\"customer\": \"../%C3%BC&%22%0D%0AX: {id}\"}");
    }

    @Test
    void aProxyIsUsedWithItsLogin() throws Exception {
        Programs.require("tinyproxy");
        int port = Programs.freePort();
        Files.write(
                home.resolve("proxy.conf"),
                List.of("Port " + port, "Listen 127.0.0.1", "Timeout 60", "BasicAuth acme proxy-secret"));
        Process proxy = Programs.start(home, "exec tinyproxy -d -c proxy.conf > proxy.log");
        try {
            Programs.awaitPort(port);
            settings.put("proxy", "http://acme:wrong-guess@127.0.0.1:" + port);
            try (Outlet outlet = outlet()) {
                assertThatThrownBy(outlet::test)
                        .hasMessageContaining("the proxy answered 40")
                        .hasMessageNotContaining("wrong-guess");
            }
            settings.put("proxy", "http://acme:proxy-secret@127.0.0.1:" + port);
            try (Outlet outlet = outlet()) {
                assertThat(outlet.test()).contains("has got an access token");
                send(outlet, Map.of());
            }
            assertThat(accepted)
                    .hasSize(1)
                    .noneMatch(request -> request.getRequestHeaders().containsKey("Proxy-Authorization"));
        } finally {
            proxy.destroyForcibly().waitFor();
        }
    }

    private Outlet outlet() throws IOException {
        return new HttpOutletProvider()
                .parse(TestSettings.of(home, settings))
                .open(new TestOutletContext(((InstantSource) now::get).withZone(ZoneOffset.UTC)));
    }

    private static void send(Outlet outlet, Map<String, String> properties) throws Exception {
        Attempt attempt = TestAttempts.first("a", BYTES);
        MessageMetadata base = attempt.message();
        MessageMetadata message = new MessageMetadata(
                base.id(),
                "in",
                "a",
                null,
                base.size(),
                null,
                base.crc32c(),
                base.contentType(),
                properties,
                base.id(),
                Instant.EPOCH,
                null,
                null,
                null);
        outlet.send(
                new Attempt(attempt.id(), "out", message, 0, 0, null, Instant.EPOCH, "disk", false),
                new TestPayload(BYTES));
    }

    private void grant(HttpExchange request) throws IOException {
        String login = new String(
                Base64.getDecoder()
                        .decode(request.getRequestHeaders()
                                .getFirst("Authorization")
                                .substring(6)),
                UTF_8);
        tokenRequests.add(login + " " + new String(request.getRequestBody().readAllBytes(), UTF_8));
        if (login.contains("secret")) {
            respond(
                    request,
                    200,
                    Json.write(Map.of(
                            "access_token",
                            "granted-" + tokenRequests.size(),
                            "token_type",
                            "Bearer",
                            "expires_in",
                            "600")));
        } else {
            respond(request, 401, Json.write(Map.of("error", "invalid_client", "error_description", login)));
        }
    }

    private void receive(HttpExchange request) throws IOException {
        String authorization = request.getRequestHeaders().getFirst("Authorization");
        boolean isWhole = Arrays.equals(request.getRequestBody().readAllBytes(), BYTES);
        if (Integer.parseInt(authorization.replace("Bearer granted-", "")) < firstValidToken) {
            respond(request, 401, "Not valid: " + authorization);
        } else {
            respond(request, isWhole && accepted.add(request) ? 201 : 405, "");
        }
    }

    private static void respond(HttpExchange request, int status, String body) throws IOException {
        try (request) {
            request.sendResponseHeaders(status, body.isEmpty() ? -1 : 0);
            if (!body.isEmpty()) {
                request.getResponseBody().write(body.getBytes(UTF_8));
            }
        }
    }
}
