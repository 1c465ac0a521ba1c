package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Single sign-on with a real provider and a real browser. The long profiles download Keycloak. */
@Tag("long")
class WhenKeycloakIsTheProviderIT {
    private static final String REALM = """
            { "realm": "acme", "enabled": true, "sslRequired": "none",
              "groups": [{ "name": "operators" }],
              "users": [%s, %s],
              "clients": [{
                "clientId": "cloakroom", "secret": "client-0123456789abcdef", "redirectUris": ["%s"], "directAccessGrantsEnabled": true,
                "attributes": { "pkce.code.challenge.method": "S256" },
                "protocolMappers": [
                  { "name": "groups", "protocol": "openid-connect", "protocolMapper": "oidc-group-membership-mapper",
                    "config": { "claim.name": "groups", "full.path": "false", "id.token.claim": "true", "access.token.claim": "true" } },
                  { "name": "audience", "protocol": "openid-connect", "protocolMapper": "oidc-audience-mapper",
                    "config": { "included.client.audience": "cloakroom", "access.token.claim": "true" } }] }] }""";

    private static final String USER = """
            { "username": "%s", "enabled": true, "email": "%1$s@example.org", "firstName": "A", "lastName": "B", "groups": [%s],
              "credentials": [{ "type": "password", "value": "password" }] }""";

    @Test
    void anOperatorLogsInAndAStrangerDoesNot() throws Exception {
        int port = NodeProcess.freePort();
        String issuer = "http://127.0.0.1:" + port + "/realms/acme";
        try (NodeProcess node = new NodeProcess("""
                oidc: { issuer: "%s", clientId: cloakroom, clientSecret: client-0123456789abcdef, groups: { allow: { operators: [operate] } } }
                """.formatted(issuer));
                Chromium chromium = new Chromium()) {
            Process keycloak = startKeycloak(node, port);
            try {
                node.start();
                await().atMost(Duration.ofMinutes(5))
                        .pollInterval(Duration.ofSeconds(1))
                        .until(() -> node.shell("curl -fs " + issuer).status() == 0);

                Page alice = logIn(chromium, node, "alice");
                PlaywrightAssertions.assertThat(alice.locator(".who")).containsText("alice");
                PlaywrightAssertions.assertThat(logIn(chromium, node, "bob").locator("[role=alert]"))
                        .containsText("in no group");

                node.client.withToken(accessToken(node, issuer, "alice")).pause("out");
                assertThatThrownBy(() -> node.client
                                .withToken(accessToken(node, issuer, "bob"))
                                .status())
                        .hasMessageContaining("in no group");
                assertThat(node.client
                                .withToken(accessToken(node, issuer, "alice"))
                                .admin()
                                .audit(Instant.EPOCH, "alice", null)
                                .items())
                        .extracting(Event::step)
                        .containsExactly("login", "pause");
            } finally {
                keycloak.descendants().forEach(ProcessHandle::destroyForcibly);
                keycloak.destroyForcibly().waitFor();
            }
        }
    }

    private static Process startKeycloak(NodeProcess node, int port) throws Exception {
        node.shell("mkdir -p keycloak/data/import; tar -xzf '"
                        + Path.of("target/keycloak/keycloak-quarkus-dist.tar.gz")
                                .toAbsolutePath() + "' -C keycloak --strip-components 1")
                .ok();
        Files.writeString(
                node.home.resolve("keycloak/data/import/acme-realm.json"),
                REALM.formatted(
                        USER.formatted("alice", "\"operators\""),
                        USER.formatted("bob", ""),
                        node.url("/login-callback")));
        return new ProcessBuilder(
                        node.home.resolve("keycloak/bin/kc.sh").toString(),
                        "start-dev",
                        "--import-realm",
                        "--http-host=127.0.0.1",
                        "--http-port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target/keycloak/keycloak.log").toFile())
                .start();
    }

    private static Page logIn(Chromium chromium, NodeProcess node, String user) {
        Page page = chromium.open(node, "/");
        Chromium.checkLayout(page, "single-sign-on");
        Chromium.link(page, "Log in with single sign-on").click();
        page.fill("#username", user);
        page.fill("#password", "password");
        page.click("#kc-login");
        return page;
    }

    private static String accessToken(NodeProcess node, String issuer, String user) throws Exception {
        return Json.read(
                        node.shell(
                                        "curl -fsS -u cloakroom:client-0123456789abcdef -d 'grant_type=password&password=password&username="
                                                + user + "' " + issuer + "/protocol/openid-connect/token")
                                .ok(),
                        JsonNode.class)
                .get("access_token")
                .asText();
    }
}
