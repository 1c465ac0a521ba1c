package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.LogEntry;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.ErasureRequest;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import jakarta.jms.JMSContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Single sign-on, the expiry of tokens, the audit log and erasure. */
class WhenPeopleAreAuditedIT {
    private static final String ADMIN = "admin-0123456789abcdef";
    private static final String YAML = NodeProcess.BROKER + """
            inboxes: { orders: { keep: 1h }, stuck: {}, checked: { steps: [{ type: gunzip }] } }
            outlets:
              out: { type: folder, path: out, ifExists: overwrite, filter: "inbox = 'orders'" }
              workers: { type: queue, filter: "inbox = 'stuck'" }
            oidc:
              issuer: "${ISSUER}"
              clientId: cloakroom
              clientSecret: client-0123456789abcdef
              groups: { allow: { operators: [operate], %s } }
            tokens:
              admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
              mueller: { secrets: [first-0123456789abcdef], allow: ["send:orders", "send:stuck", "send:checked"] }
              %s
            """;
    private static final String TEMPS = "temps: [read]";

    private static MockOpenIdProvider provider;
    private static NodeProcess node;
    private static Cloakroom admin;

    @BeforeAll
    static void start() throws Exception {
        provider = new MockOpenIdProvider("client-0123456789abcdef");
        provider.isDown = true;
        node = new NodeProcess(YAML.formatted(TEMPS, ""));
        node.environment.put("ISSUER", provider.issuer());
        admin = node.start().client.withToken(ADMIN);

        // The node starts without its provider, and static tokens work.
        assertThat(admin.status().outlets()).isNotEmpty();
        assertThat(statusWith(provider.jwt("alice", "operators"))).isEqualTo(503);
        assertThat(new String(node.get("/login").body(), UTF_8)).contains("cannot be used", "Token secret");
        provider.isDown = false;
        await().until(() -> statusWith(provider.jwt("alice", "operators")) == 200);
    }

    @AfterAll
    static void stop() throws Exception {
        assertThat(node.log() + admin.admin().audit(Instant.EPOCH, null, null))
                .doesNotContain("0123456789abcdef", "eyJ");
        node.close();
        provider.close();
    }

    static Stream<Arguments> faultyJwts() throws Exception {
        Supplier<JWTClaimsSet.Builder> valid = () -> provider.claims("mallory", "operators");
        SignedJWT symmetric =
                new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), valid.get().build());
        symmetric.sign(new MACSigner(provider.key.toPublicJWK().toJSONString()));
        return Stream.of(
                Arguments.of("another issuer", signed(valid.get().issuer(provider.issuer() + "/"))),
                Arguments.of("another audience", signed(valid.get().audience("billing"))),
                Arguments.of("no audience", signed(valid.get().audience((String) null))),
                Arguments.of(
                        "expired",
                        signed(valid.get()
                                .expirationTime(Date.from(Instant.now().minusSeconds(60))))),
                Arguments.of("no expiry", signed(valid.get().expirationTime(null))),
                Arguments.of(
                        "not yet valid",
                        signed(valid.get().notBeforeTime(Date.from(Instant.now().plusSeconds(300))))),
                Arguments.of("no subject", signed(valid.get().subject(null))),
                Arguments.of(
                        "another key",
                        MockOpenIdProvider.sign(
                                valid.get(),
                                new ECKey.Builder(MockOpenIdProvider.newKey())
                                        .keyID(provider.key.getKeyID())
                                        .build())),
                Arguments.of("no signature", new PlainJWT(valid.get().build()).serialize()),
                Arguments.of("HMAC with the public key", symmetric.serialize()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("faultyJwts")
    void aFaultyJwtIsRejected(String fault, String jwt) throws Exception {
        assertThat(statusWith(jwt)).as(fault).isEqualTo(401);
    }

    @Test
    void theNodeFollowsAKeyRotationAndKeepsItsKeysInAnOutage() throws Exception {
        String old = provider.jwt("alice", "operators");
        provider.key = MockOpenIdProvider.newKey();

        await().until(() -> statusWith(provider.jwt("alice", "operators")) == 200);
        assertThat(statusWith(old)).isIn(401, 503);
        provider.isDown = true;
        try {
            assertThat(List.of(statusWith(provider.jwt("alice", "operators")), statusWith(ADMIN)))
                    .containsOnly(200);
        } finally {
            provider.isDown = false;
        }
    }

    @Test
    void aLoginNeedsItsOwnStateNonceAndCode() throws Exception {
        HttpResponse<byte[]> mine = node.get("/login");
        HttpResponse<byte[]> theirs = node.get("/login");
        String callback = provider.authorize(theirs, "mallory", "operators");
        String myState = provider.authorize(mine, "alice", "operators").replaceFirst(".*&", "&");

        assertRefused(node.get(callback), "not begun in this browser");
        assertRefused(node.get(callback, "Cookie", MockOpenIdProvider.cookies(mine)), "not begun in this browser");
        assertRefused(
                node.get(callback.replaceFirst("&.*", myState), "Cookie", MockOpenIdProvider.cookies(mine)),
                "invalid_grant");
        assertRefused(provider.logIn(node, "bob", "<b>strangers"), "in no group");
        provider.idTokenChange = claims -> claims.claim("nonce", "<b>other");
        try {
            assertRefused(provider.logIn(node, "alice", "operators"), "nonce");
        } finally {
            provider.idTokenChange = UnaryOperator.identity();
        }
    }

    @Test
    void theJournalAndTheAuditLogNameThePerson() throws Exception {
        Message message = admin.send(
                "stuck", Parcel.of(new ByteArrayInputStream(new byte[5])).name("private.txt"));
        admin.payload(message).close();
        String[] session = TusUpload.with(
                MockOpenIdProvider.session(provider.logIn(node, "carol", "operators")),
                "X-Forwarded-For",
                "a, 203.0.113.9");

        String terminate = "/v1/messages/" + message.id() + "/terminate";
        assertThat(node.request("POST", terminate, new byte[0], session).statusCode())
                .isEqualTo(200);
        assertThat(node.request("POST", terminate, new byte[0], session).statusCode())
                .isEqualTo(409);
        await().until(() -> audit("carol").size() == 4);
        assertThat(node.request("POST", "/logout", new byte[0], session).statusCode())
                .isEqualTo(204);

        assertThat(node.get("/v1/status", session).statusCode()).isEqualTo(401);
        assertThat(admin.journal().history(message.id()))
                .extracting(Event::step, Event::actor)
                .startsWith(tuple("received", "admin"), tuple("terminated", "carol (id-carol)"));
        assertThat(audit("carol"))
                .extracting(Event::step, Event::level)
                .containsExactly(
                        tuple("login", "info"),
                        tuple("terminate", "info"),
                        tuple("terminate", "info"),
                        tuple("terminate", "warn"),
                        tuple("logout", "info"));
        assertThat(audit("carol").get(1))
                .extracting(Event::host, Event::messageId)
                .containsExactly("203.0.113.9 via 127.0.0.1", message.id());
        assertThat(node.run("audit", "--token", ADMIN, "--actor", "admin", "--since", "1h")
                        .ok())
                .contains("message=" + message.id() + " step=download")
                .doesNotContain("private.txt", "carol");
    }

    @Test
    void aReloadEndsAGroupsSessionsAndATokenEndsAtItsExpiry() throws Exception {
        String[] session = MockOpenIdProvider.session(provider.logIn(node, "dave", "temps"));
        assertThat(node.get("/v1/status", session).statusCode()).isEqualTo(200);
        String secret = "brief-0123456789abcdef";
        node.configure(YAML.formatted(
                "others: [read]",
                "brief: { secrets: [" + secret + "], allow: [admin], expires: "
                        + Instant.now().plusSeconds(8) + " }"));
        node.signal("HUP");

        await().until(() -> statusWith(secret) == 200);
        assertThat(node.get("/v1/status", session).statusCode()).isEqualTo(401);
        AtomicBoolean isDisconnected = new AtomicBoolean();
        try (ActiveMQConnectionFactory broker = node.broker();
                JMSContext jms = broker.createContext("brief", secret)) {
            jms.setExceptionListener(failure -> isDisconnected.set(true));
            jms.createConsumer(jms.createTopic("cloakroom.notifications"));
            await().untilTrue(isDisconnected);
        }
        assertThat(NodeProcess.problem(node.get("/v1/status", "Authorization", "Bearer " + secret))
                        .detail())
                .isEqualTo("Token brief has expired.");
        await().untilAsserted(
                        () -> assertThat(admin.status().warnings().toString()).contains("Token brief expired at"));
        assertThat(audit(null))
                .extracting(Event::text)
                .contains("Logged in to the broker.")
                .anyMatch(text -> text.contains("which changes oidc, tokens.brief.allow"));
    }

    @Test
    void anApplicationCannotWriteToTheAuditLog() throws Exception {
        byte[] event = "{\"topic\": \"cloakroom.audit\", \"text\": \"forged\"}".getBytes(UTF_8);

        assertThat(node.request("POST", "/v1/events", event, "Authorization", "Bearer " + ADMIN)
                        .statusCode())
                .isEqualTo(400);
        assertThatThrownBy(() -> node.database()
                        .useHandle(handle -> handle.execute(
                                "INSERT INTO cloakroom.log (topic, text) VALUES ('cloakroom.audit', 'forged')")))
                .hasMessageContaining("own");
    }

    @Test
    void anErasureLeavesNoDetailInTheCatalogAndTouchesNothingElse() throws Exception {
        Cloakroom sender = node.client.withToken("first-0123456789abcdef");
        Message delivered = sender.await(
                sender.send("orders", personal("1").key("Erika-key")).id(), Duration.ofMinutes(1));
        Message pending = sender.send("stuck", personal("2"));
        Message unrelated = admin.send(
                "stuck",
                Parcel.of(new ByteArrayInputStream(new byte[3])).name("other").property("customer", "Max"));
        admin.journal().log(LogEntry.of("Erika has called").message(pending.id()));
        assertThatThrownBy(() -> sender.send("checked", personal("1"))).hasMessageContaining("gunzip");
        TusUpload.of(node, "orders", "Erika.part", 9, "Authorization", "Bearer first-0123456789abcdef")
                .append(new byte[9], 0, 4, "Authorization", "Bearer first-0123456789abcdef");

        UUID cancelled = TusUpload.of(node, "orders", "Erika.old", 9, "Authorization", "Bearer first-0123456789abcdef")
                .id();
        assertThat(node.request(
                                "DELETE",
                                "/v1/uploads/" + cancelled,
                                new byte[0],
                                "Authorization",
                                "Bearer " + ADMIN,
                                "Tus-Resumable",
                                "1.0.0")
                        .statusCode())
                .isEqualTo(204);

        assertThat(node.run("erase", "--token", ADMIN, "--sender", "mueller"))
                .matches(run -> run.status() == 2 && run.out().contains("Would erase 2 messages: 2 payloads"));
        assertThat(admin.admin()
                        .erase(new ErasureRequest("mueller", Map.of("Customer", "Erika 1"), false))
                        .messages())
                .isOne();
        assertThat(admin.message(pending.id()).staged()).isTrue();
        assertThat(node.run("erase", "--token", ADMIN, "--sender", "Mueller", "--yes"))
                .matches(run -> run.status() == 1 && run.err().contains("Nothing matches"));
        assertThat(node.run("erase", "--token", ADMIN, "--sender", "mueller", "--yes")
                        .ok())
                .contains("Erased 1 message: 1 payload (5 B), 1 unsettled delivery, 1 unfinished upload", "Backups.");

        assertThat(node.shell(
                                "PGSERVICEFILE=cloakroom-data/postgres/pg_service.conf pg_dump service=cloakroom --schema cloakroom")
                        .ok())
                .contains("Max", delivered.id().toString())
                .doesNotContain("Erika", String.valueOf(delivered.sha256()));
        assertThat(node.database()
                        .<List<String>, RuntimeException>withHandle(
                                handle -> handle.select("SELECT id FROM cloakroom.inline_payload")
                                        .mapTo(String.class)
                                        .list()))
                .contains(unrelated.id().toString())
                .doesNotContain(delivered.id().toString(), pending.id().toString());
        assertThat(admin.message(pending.id()))
                .extracting(Message::state, Message::sender)
                .containsExactly(State.TERMINATED, null);
        assertThat(audit("admin"))
                .filteredOn(event -> "erased".equals(event.step()))
                .extracting(event -> event.counts().get("messages"))
                .containsExactly(1L, 0L, 1L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{\"sender\": \"\"}",
                "{\"sender\": \"a\", \"dryrun\": true}",
                "{\"sender\": \"a\", \"property\": {\"k\": \"v\"}}",
                "{\"properties\": {\"k\": null}}",
                "[]"
            })
    void anErasureWithUnclearCriteriaIsRefused(String body) throws Exception {
        assertThat(node.request("POST", "/v1/erasures", body.getBytes(UTF_8), "Authorization", "Bearer " + ADMIN)
                        .statusCode())
                .isEqualTo(400);
    }

    private static Parcel personal(String number) {
        return Parcel.of(new ByteArrayInputStream("Erika".getBytes(UTF_8)))
                .name("Erika-" + number + ".txt")
                .property("customer", "Erika " + number);
    }

    private static void assertRefused(HttpResponse<byte[]> response, String reason) {
        assertThat(response.statusCode()).isEqualTo(401);
        assertThat(new String(response.body(), UTF_8)).contains(reason).doesNotContain("<b>");
        assertThat(response.headers().allValues("Set-Cookie")).allMatch(cookie -> cookie.contains("Max-Age=0"));
    }

    private static String signed(JWTClaimsSet.Builder claims) {
        return MockOpenIdProvider.sign(claims, provider.key);
    }

    private static List<Event> audit(String actor) throws IOException {
        return admin.admin().audit(Instant.EPOCH, actor, null).items();
    }

    private static int statusWith(String bearer) throws Exception {
        return node.get("/v1/status", "Authorization", "Bearer " + bearer).statusCode();
    }
}
