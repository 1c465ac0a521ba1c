package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.LogEntry;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.backup.RunningBackup;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhenANodeHasTokensIT {
    private static final List<String> TOKENS =
            List.of("acme", "rival", "worker", "other", "receiver", "logger", "reader", "operator", "admin");

    /**
     * The tokens that may use each route. The message, upload and transaction in a path belong to acme, and use the
     * inbox {@code orders} and the outlet {@code workers}.
     */
    private static final String RULES = """
            GET HEAD  /healthz                         everybody
            GET HEAD  /readyz                          everybody
            GET       /                                any
            POST      /                                none
            GET       /openapi.json                    any
            GET       /console/files/{file}            any
            GET       /console/self                    any
            POST      /logout                          any
            GET       /console/overview                reader operator admin
            GET       /v1/names                        reader operator admin
            GET       /console/underway                acme rival reader operator admin
            GET       /metrics                         reader operator admin
            GET       /v1/status                       reader operator admin
            GET       /v1/check                        reader operator admin
            POST      /v1/check/repair                 admin
            GET       /v1/audit                        reader operator admin
            POST      /v1/erasures                     admin
            POST      /v1/backups                      admin
            GET       /v1/backups/{id}/catalog         admin
            GET       /v1/backups/{id}/payloads/{payload}  admin
            POST      /v1/backups/{id}/finish          admin
            POST      /v1/backups/{id}/cancel          admin
            GET       /login                           everybody
            GET       /login-callback                  none
            GET POST  /v1/config                       admin
            GET       /v1/events                       reader operator admin
            POST      /v1/events                       logger admin
            POST      /v1/trace/on                     operator admin
            POST      /v1/trace/off                    operator admin
            PUT POST OPTIONS  /v1/inboxes/*            acme admin
            HEAD PATCH OPTIONS POST GET PUT DELETE  /v1/uploads/{id}  acme admin
            GET       /v1/messages                     acme rival reader operator admin
            GET       /v1/messages/{id}                acme reader operator admin
            GET HEAD  /v1/messages/{id}/payload        acme admin
            GET HEAD  /v1/attempts/{turn}/payload      worker admin
            POST      /v1/attempts/{turn}/ack          worker admin
            POST      /v1/attempts/{turn}/nack         worker admin
            POST      /v1/messages/{id}/retry          operator admin
            POST      /v1/messages/{id}/terminate      operator admin
            POST      /v1/messages/{id}/resend         operator admin
            POST      /v1/suspended/retry              operator admin
            POST      /v1/suspended/redirect           operator admin
            POST      /v1/messages/{id}/redirect       operator admin
            GET       /v1/alerts                       reader operator admin
            GET       /v1/expectations                 reader operator admin
            POST      /v1/alerts/{name}/test           operator admin
            POST      /v1/suspended/terminate          operator admin
            GET       /v1/suspended/terminate/preview  operator admin
            GET       /v1/messages/{id}/terminate/preview  operator admin
            POST      /v1/outlets/{outlet}/pause       operator admin
            POST      /v1/outlets/{outlet}/test        operator admin
            POST      /v1/outlets/{outlet}/resume      operator admin
            POST      /v1/transactions                 acme rival receiver admin
            GET       /v1/transactions                 acme rival receiver reader operator admin
            GET       /v1/transactions/{id}            acme reader operator admin
            POST      /v1/transactions/{id}/prepare    acme admin
            POST      /v1/transactions/{id}/commit     acme admin
            POST      /v1/transactions/{id}/rollback   acme admin
            POST      /v1/outlets/{outlet}/next        other admin
            GET       /v1/references                   acme rival receiver reader operator admin
            GET       /v1/references/{id}              acme receiver reader operator admin
            POST      /v1/references/{id}              acme rival receiver admin
            POST      /v1/references/{id}/confirm      acme admin
            POST      /v1/references/{id}/cancel       acme admin
            GET       /v1/references/{id}/payload      receiver admin
            POST      /v1/references/{id}/receive      receiver admin
            POST      /v1/references/{id}/return       receiver admin
            POST      /v1/references/{id}/release      receiver admin
            POST      /v1/references/{id}/keep         operator admin
            POST      /v1/references/{id}/terminate    operator admin
            """;

    private static final String YAML = NodeProcess.BROKER + """
            inboxes: { orders: { origins: "https://app.example" }, elsewhere: { publish: false }, shared: { publish: false }, second: {} }
            outlets:
              workers: { type: queue, filter: inbox = 'orders' }
              others: { type: queue, filter: inbox = 'second' }
              partner: { type: http, url: "${PARTNER:-http://127.0.0.1:1}/{id}", filter: "FALSE" }
            alerts:
              ops: { webhook: "${PARTNER:-http://127.0.0.1:1}/hook", on: node-lost }
            tokens:
              acme: { secrets: [acme-0123456789abcdef, acme-the-secret-before], allow: ["send:orders", "send:shared"] }
              rival: { secrets: [rival-0123456789abcdef], allow: ["send:elsewhere", "send:shared"], quota: 1000 }
              worker: { secrets: [worker-0123456789abcdef], allow: ["consume:workers"] }
              other: { secrets: [other-0123456789abcdef], allow: ["consume:others"] }
              receiver: { secrets: [receiver-0123456789abcdef], allow: ["receive:shared"] }
              logger: { secrets: [logger-0123456789abcdef], allow: [log] }
              reader: { secrets: [reader-0123456789abcdef], allow: [read] }
              operator: { secrets: [operator-0123456789abcdef], allow: [operate] }
              admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
              expired: { secrets: [expired-0123456789abcdef], allow: [admin], expires: 2020-01-01 }
            oidc:
              issuer: "${ISSUER:-http://127.0.0.1:1}"
              clientId: cloakroom
              clientSecret: client-0123456789abcdef
              groups:
                allow: { rival: ["send:elsewhere", "send:shared"], worker: ["consume:workers"], other: ["consume:others"], logger: [log],
                         receiver: ["receive:shared"], reader: [read], operator: [operate], admin: [admin] }
            """;

    private static NodeProcess node;
    private static LimitedPartner partner;
    private static MockOpenIdProvider provider;

    /** The headers of each kind of caller, by the token whose permissions it has. */
    private static final Map<String, Map<String, String[]>> CALLERS = new LinkedHashMap<>();

    @BeforeAll
    static void start() throws Exception {
        partner = new LimitedPartner();
        node = new NodeProcess(YAML);
        node.environment.put("PARTNER", partner.url());
        provider = new MockOpenIdProvider("client-0123456789abcdef");
        node.environment.put("ISSUER", provider.issuer());
        node.start();
    }

    /** A person has no token's messages, so there is no person like acme. */
    private static Map<String, String[]> callersLike(String token, String route) throws Exception {
        // A logout ends the sessions.
        if (!CALLERS.containsKey(token) || route.endsWith("/logout")) {
            Map<String, String[]> kinds = new LinkedHashMap<>();
            kinds.put("token", new String[] {"Authorization", "Bearer " + secret(token)});
            kinds.put("token's session", MockOpenIdProvider.session(node.post("/", "secret=" + secret(token))));
            if (!token.equals("acme")) {
                kinds.put("JWT", new String[] {"Authorization", "Bearer " + provider.jwt("pat", token)});
                kinds.put("person's session", MockOpenIdProvider.session(provider.logIn(node, "pat", token)));
            }
            if (route.endsWith("/logout")) {
                return kinds;
            }
            CALLERS.put(token, kinds);
        }
        return CALLERS.get(token);
    }

    @AfterAll
    static void stop() throws Exception {
        assertThat(node.log()).doesNotContain("0123456789abcdef");
        node.close();
        partner.close();
        provider.close();
    }

    /** Parses {@link #RULES}, in which each line has methods, a path and tokens. */
    static Map<String, List<String>> rules() {
        Map<String, List<String>> rules = new LinkedHashMap<>();
        RULES.lines()
                .map(Pattern.compile("(.*?) +(/\\S*) +(.*)")::matcher)
                .filter(Matcher::matches)
                .forEach(rule -> Stream.of(rule.group(1).split(" "))
                        .forEach(method -> rules.put(
                                method + " " + rule.group(2),
                                rule.group(3).equals("any")
                                        ? TOKENS
                                        : List.of(rule.group(3).split(" ")))));
        return rules;
    }

    @Test
    void aSenderDoesNotSeeTheDestinationsAnswer() throws Exception {
        Cloakroom sender = node.client.withToken("acme-0123456789abcdef");
        UUID id = sender.send("shared", Parcel.of(new ByteArrayInputStream(new byte[1])))
                .id();
        Cloakroom operator = node.client.withToken("operator-0123456789abcdef");
        operator.resend(id, "partner");
        assertThat(operator.await(id, Duration.ofMinutes(1)).deliveries().get(0).answer())
                .contains("confirmation");
        assertThat(operator.journal().history(id).toString()).contains("confirmation");

        assertThat(List.of(
                                sender.message(id),
                                sender.messages(Query.all()),
                                sender.journal().history(id))
                        .toString())
                .contains("partner")
                .doesNotContain("confirmation");
    }

    @Test
    void everyRouteHasItsRuleHere() throws IOException {
        assertThat(Pattern.compile("Route (.*)").matcher(node.log()).results().map(route -> route.group(1)))
                .containsExactlyInAnyOrderElementsOf(rules().keySet());
    }

    static Set<String> routes() {
        return rules().keySet();
    }

    /** The forbidden tokens are tried first, because a permitted request can delete the resource. */
    @ParameterizedTest
    @MethodSource("routes")
    void aRouteAcceptsOnlyThePermittedTokens(String route) throws Exception {
        List<String> allowed = rules().get(route);
        String method = route.replaceFirst(" .*", "");
        String path = path(route.replaceFirst(".* ", ""));
        boolean isOpen = allowed.contains("everybody");

        int withoutAccess = isOpen ? (path.equals("/login") ? 303 : 200) : 401;
        assertThat(node.request(method, path, new byte[0]).statusCode()).isEqualTo(withoutAccess);
        assertThat(requestAs("nobody", method, path).statusCode()).isEqualTo(withoutAccess);
        assertThat(requestAs("expired", method, path).statusCode()).isEqualTo(withoutAccess);
        assertThat(node.request(method, path, new byte[0], "Authorization", "Bearer " + provider.jwt("pat", "unmapped"))
                        .statusCode())
                .as("a person in no mapped group")
                .isIn(withoutAccess, isOpen ? withoutAccess : 403);
        for (String token :
                TOKENS.stream().filter(one -> !isOpen && !allowed.contains(one)).toList()) {
            for (Map.Entry<String, String[]> caller : callersLike(token, route).entrySet()) {
                assertThat(node.request(method, path, new byte[0], caller.getValue())
                                .statusCode())
                        .as("%s as %s", token, caller.getKey())
                        .isIn(allowed.contains("none") ? List.of(401) : List.of(403, 404));
            }
        }
        for (String token :
                TOKENS.stream().filter(one -> isOpen || allowed.contains(one)).toList()) {
            for (Map.Entry<String, String[]> caller : callersLike(token, route).entrySet()) {
                String own = path(route.replaceFirst(".* ", ""));
                assertThat(node.request(method, own, new byte[0], caller.getValue())
                                .statusCode())
                        .as("%s as %s", token, caller.getKey())
                        .isNotIn(401, 403, 404)
                        .isLessThan(500);
            }
        }
        // A running backup would keep the other tests' payloads.
        node.database().useHandle(handle -> handle.execute("DELETE FROM cloakroom.backup"));
    }

    @Test
    void aReferenceCannotUseAnotherTokensUploadPayloadOrTransaction() throws Exception {
        Reference theirs = addReference("acme");
        OpenTransaction transaction = as("acme").begin();
        transaction.send("shared", parcel(1));
        NewReference inTheirTransaction = new NewReference("q", null, false, false, transaction.id());

        assertThatThrownBy(() -> as("rival")
                        .references()
                        .addCopy(UUID.randomUUID(), theirs.id(), new NewReference("q", null, false, false, null)))
                .hasMessageContaining("receive:shared");
        assertThatThrownBy(
                        () -> as("receiver").references().addCopy(UUID.randomUUID(), theirs.id(), inTheirTransaction))
                .hasMessageContaining("no transaction");
        assertThatThrownBy(() -> as("receiver")
                        .references()
                        .release(theirs.id(), UUID.randomUUID(), Duration.ZERO, transaction.id()))
                .hasMessageContaining("no transaction");
        assertThat(node.request(
                                "POST",
                                "/v1/references/" + UUID.randomUUID() + "?upload=" + transaction.id(),
                                "{\"destination\": \"q\"}".getBytes(UTF_8),
                                "Authorization",
                                "Bearer " + secret("rival"))
                        .statusCode())
                .isEqualTo(404);
        assertThat(as("rival").references().list(false)).isEmpty();
        transaction.rollback();
    }

    @Test
    void aSenderHasItsOwnNameKeysTransactionsAndQuota() throws Exception {
        Message ours = as("acme").send("shared", parcel(1).key("k").sender("rival"));
        Message theirs = as("rival").send("shared", parcel(600).key("k"));

        assertThat(List.of(ours.sender(), theirs.sender())).containsExactly("acme", "rival");
        assertThat(as("rival").messages(Query.all().inbox("shared")).items()).containsExactly(theirs);
        as("logger").journal().log(LogEntry.of("Not for senders").message(ours.id()));
        assertThat(as("acme").journal().history(ours.id()))
                .extracting(Event::step)
                .containsExactly("received");
        assertThat(as("reader").journal().history(ours.id()))
                .extracting(Event::actor)
                .contains("acme", "logger");
        assertThatThrownBy(() -> as("rival").journal().history(ours.id())).hasMessageContaining("no message");
        assertThatThrownBy(() -> as("rival").messages(Query.all().sender("acme")))
                .hasMessageContaining("may not");
        assertThatThrownBy(() -> as("rival").send("elsewhere", parcel(600)))
                .hasMessageContaining("quota of token rival has 400 bytes left");
        try (OpenTransaction transaction = as("acme").begin("same");
                OpenTransaction rivals = as("rival").begin("same")) {
            assertThat(rivals.id()).isNotEqualTo(transaction.id());
            assertThat(as("rival").unsettledTransactions())
                    .extracting(Transaction::sender)
                    .containsOnly("rival");
            assertThat(requestAs(
                                    "rival",
                                    "PUT",
                                    "/v1/inboxes/shared/x",
                                    "Cloakroom-Transaction",
                                    transaction.id().toString())
                            .statusCode())
                    .isEqualTo(404);
        }
    }

    @Test
    void aSecretWorksAsBearerOrBasicWithAnyHostButNotFromAnyOrigin() throws Exception {
        String curl = "curl -s -o /dev/null -w '%{http_code} ' $CLOAKROOM_URL/v1/";

        assertThat(node.shell(String.join(
                                "; ",
                                curl + "messages -u acme:acme-the-secret-before -H 'Host: files.example'",
                                curl + "messages -u admin:acme-the-secret-before",
                                curl + "messages -u acme:acme-the-secret-before -H 'Origin: https://app.example'",
                                curl
                                        + "inboxes/orders -X OPTIONS -H 'Origin: https://app.example' -H 'Access-Control-Request-Method: POST'",
                                curl
                                        + "inboxes/orders -X PUT -H 'Origin: https://app.example' -H 'Access-Control-Request-Method: POST'",
                                curl + "nothing"))
                        .ok())
                .isEqualTo("200 401 403 204 401 401 ");
        assertThat(node.run("status").err()).contains("CLOAKROOM_TOKEN");
        node.run("status", "--token", secret("reader")).ok();
    }

    @ParameterizedTest
    @CsvSource({
        "consume workers, worker admin",
        "consume others, other admin",
        "reply, worker other admin",
        "subscribe, reader operator admin",
        "consume cloakroom.notifications::cloakroom.notifier, none",
        "consume cloakroom.outlet.workers, none"
    })
    void theBrokerAcceptsOnlyThePermittedTokens(String action, String allowed) {
        for (String token : Stream.concat(TOKENS.stream(), Stream.of("nobody")).toList()) {
            Throwable rejection = catchThrowable(() -> {
                try (JMSContext context = node.broker().createContext(token, secret(token))) {
                    switch (action) {
                        case "reply" -> context.createProducer().send(context.createQueue("cloakroom.replies"), "");
                        case "subscribe" -> context.createConsumer(context.createTopic("cloakroom.notifications"));
                        default ->
                            context.createConsumer(context.createQueue(action.substring("consume ".length())), "FALSE");
                    }
                }
            });
            assertThat(rejection == null)
                    .as("%s, refused with %s", token, rejection)
                    .isEqualTo(allowed.contains(token));
        }
        assertThatThrownBy(() -> node.broker().createConnection()).isInstanceOf(JMSException.class);
        assertThatThrownBy(() -> node.broker().createConnection("admin", secret("worker")))
                .isInstanceOf(JMSException.class);
    }

    @Test
    void aReplyCountsOnlyFromAConsumerOfItsOutlet() throws Exception {
        Message message = as("acme").send("orders", parcel(1));
        Map<String, State> results = new LinkedHashMap<>();
        for (String token : List.of("other", "worker")) {
            try (JMSContext context = node.broker().createContext(token, secret(token))) {
                context.createProducer()
                        .setJMSCorrelationID(attemptId(message))
                        .setProperty("outcome", "ack")
                        .setProperty("cloakroomToken", "worker")
                        .setProperty("CLOAKROOMTOKEN", "worker")
                        .send(context.createQueue("cloakroom.replies"), "");
            }
            await().until(() -> node.log().contains("may not consume from that outlet"));
            results.put(
                    token,
                    as("acme")
                            .await(message.id(), Duration.ofSeconds(token.equals("other") ? 0 : 60))
                            .state());
        }
        assertThat(results).containsExactly(entry("other", State.PENDING), entry("worker", State.DELIVERED));
    }

    @Test
    void anAmqpReplyCountsForItsOwnTokenWhateverItClaims() throws Exception {
        PackagedProduct.requirePython("proton");
        Message message = as("acme").send("orders", parcel(1));
        await().until(() -> node.log().contains(message.id() + " forwarded"));
        Map<String, String> answers = new LinkedHashMap<>();
        answers.put("other", "ack");
        answers.put("worker", "nack");
        for (Map.Entry<String, String> answer : answers.entrySet()) {
            int before = node.log().length();
            PackagedProduct.exec(
                            node.home,
                            Map.of(),
                            List.of(
                                    PackagedProduct.PYTHON,
                                    "-c",
                                    """
                import sys
                from proton import Message
                from proton.utils import BlockingConnection
                port, user, secret, turn, outcome = sys.argv[1:]
                connection = BlockingConnection("127.0.0.1:" + port, timeout=30, user=user, password=secret,
                                                allowed_mechs="PLAIN", allow_insecure_mechs=True)
                claims = dict.fromkeys(["cloakroomToken", "JMSXUserID", "_AMQ_VALIDATED_USER"], "worker" if user == "other" else "other")
                connection.create_sender("cloakroom.replies").send(
                    Message(correlation_id=turn, properties={"outcome": outcome, "category": "permanent", **claims}))
                connection.close()
                """,
                                    Integer.toString(node.brokerPort),
                                    answer.getKey(),
                                    secret(answer.getKey()),
                                    attemptId(message),
                                    answer.getValue()))
                    .ok();
            await().until(() -> node.log().substring(before).matches("(?s).*(may not consume|suspended).*"));
        }

        assertThat(as("acme").message(message.id()).state()).isEqualTo(State.SUSPENDED);
    }

    @Test
    void slowRequestBodiesDoNotBlockOperators() throws Exception {
        List<Socket> slow = new ArrayList<>();
        try {
            while (slow.size() < 700) {
                slow.add(new Socket(InetAddress.getLoopbackAddress(), node.port));
                slow.get(slow.size() - 1)
                        .getOutputStream()
                        .write(
                                ("POST /v1/transactions HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\nAuthorization: Bearer "
                                                + secret("acme") + "\r\n\r\n{")
                                        .getBytes(UTF_8));
            }

            assertThat(as("operator").retryAll(Selection.all().code("none")).count())
                    .isZero();
            assertThat(new String(slow.get(699).getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 503");
        } finally {
            IOUtils.close(slow.toArray(Socket[]::new));
        }
        await().ignoreExceptions().untilAsserted(() -> as("acme").begin().close());
    }

    @Test
    void theBrokerRejectsWebSocketsAndProtectsTheNodesXaBranches() throws Exception {
        CompletableFuture<String> answer = new CompletableFuture<>();
        WebSocket socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .subprotocols("v12.stomp")
                .buildAsync(URI.create("ws://127.0.0.1:" + node.brokerPort), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer data, boolean last) {
                        answer.complete(UTF_8.decode(data).toString());
                        return null;
                    }
                })
                .join();
        socket.sendText(
                        "CONNECT\naccept-version:1.2\nhost:x\nlogin:worker\npasscode:" + secret("worker") + "\n\n\0",
                        true)
                .join();
        assertThat(answer.get(60, TimeUnit.SECONDS)).startsWith("ERROR");

        String nodeInstance = node.database()
                .withHandle(handle -> handle.select("SELECT life FROM cloakroom.node")
                        .mapTo(String.class)
                        .one());
        byte[] own = ("0".repeat(28) + nodeInstance).getBytes(UTF_8);
        try (XAJMSContext context = node.broker().createXAContext("worker", secret("worker"))) {
            assertThatThrownBy(() -> context.getXAResource().rollback(new XidImpl(new byte[1], 131_077, own)))
                    .isInstanceOf(XAException.class);
        }
        await().until(() -> node.log().contains("belongs to the node"));
    }

    @Test
    void itsFoldersArePrivate() throws IOException {
        for (String folder : List.of("", "staging", "broker")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(node.data(folder))))
                    .matches("rwx--.---");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"openssl genrsa -traditional 2048", "openssl ecparam -genkey -name prime256v1"})
    @Tag("long")
    void httpAndTheBrokerUseTlsWithAPrivateCertificateAuthority(String newKey) throws Exception {
        try (NodeProcess secure = new NodeProcess(YAML + "tls: { certificate: cert.pem, key: key.pem }")) {
            secure.shell(newKey + " >key.pem; " + """
                    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout ca.key -out ca.pem
                    openssl req -new -key key.pem -subj /CN=node -addext subjectAltName=IP:127.0.0.1 |
                      openssl x509 -req -CA ca.pem -CAkey ca.key -copy_extensions copy | cat - ca.pem | sed 's/$/\\r/' >cert.pem
                    keytool -importcert -noprompt -file ca.pem -keystore trust.p12 -storepass changeit
                    sed s/key.pem/ca.key/ cloakroom.yaml >mismatch.yaml; echo bytes >file""").ok();
            String url = "https://127.0.0.1:" + secure.port;
            assertThat(secure.run("config", "check", "mismatch.yaml").err())
                    .contains("tls.key does not match the certificate");
            secure.start();

            assertThat(secure.run("send", "--url", url, "file").err()).contains("trust that with --ca");
            assertThat(secure.run("send", "file").err()).contains("starts with https://");
            UUID id = UUID.fromString(secure.run(
                            "send",
                            "--url",
                            url,
                            "--ca",
                            "ca.pem",
                            "--token",
                            secret("acme"),
                            "--inbox",
                            "orders",
                            "file")
                    .ok()
                    .strip());
            Cloakroom trusting = Cloakroom.at(URI.create(url)).trusting(secure.home.resolve("ca.pem"));
            ActiveMQConnectionFactory broker = new ActiveMQConnectionFactory(
                    "tcp://127.0.0.1:" + secure.brokerPort
                            + "?sslEnabled=true&trustStorePassword=changeit&trustStorePath="
                            + secure.home.resolve("trust.p12"),
                    "worker",
                    secret("worker"));
            ByteArrayOutputStream arrived = new ByteArrayOutputStream();
            try (PlaceholderConsumer unused = PlaceholderConsumer.start(
                    broker,
                    "workers",
                    trusting.withToken(secret("worker")),
                    arrival -> arrival.payload().transferTo(arrived))) {
                assertThat(trusting.withToken(secret("acme"))
                                .await(id, Duration.ofSeconds(60))
                                .state())
                        .isEqualTo(State.DELIVERED);
            }
            assertThat(arrived.toString(UTF_8)).isEqualTo("bytes\n");
        }
    }

    /** Fills a route's pattern with the ids of new resources that belong to acme. */
    private static String path(String pattern) throws Exception {
        String path = pattern.replace("*", "orders/x")
                .replace("{outlet}", "others")
                .replace("{file}", "main.js")
                .replace("{name}", "ops");
        if (path.startsWith("/v1/uploads")) {
            return TusUpload.of(node, "orders", "x", 5, "Authorization", "Bearer " + secret("acme"))
                    .path();
        }
        if (path.startsWith("/v1/transactions/")) {
            return path.replace("{id}", as("acme").begin().id().toString());
        }
        if (path.startsWith("/v1/backups/")) {
            Message held = as("acme").send("shared", parcel(1));
            return path.replace(
                            "{id}",
                            NodeProcess.json(requestAs("admin", "POST", "/v1/backups"), RunningBackup.class)
                                    .id()
                                    .toString())
                    .replace("{payload}", held.id() + "?size=1&crc32c=" + held.crc32c());
        }
        if (path.startsWith("/v1/references/")) {
            return path.replace("{id}", addReference("acme").id().toString());
        }
        if (!path.contains("{")) {
            return path;
        }
        Message message = as("acme").send("orders", parcel(1));
        return path.replace("{id}", message.id().toString()).replace("{turn}", attemptId(message));
    }

    private static Reference addReference(String token) throws IOException {
        return as(token)
                .references()
                .add(UUID.randomUUID(), "shared", parcel(1), new NewReference("q", null, false, false, null));
    }

    private static String attemptId(Message message) {
        return message.id() + "." + message.deliveries().get(0).id() + ".1";
    }

    private static HttpResponse<byte[]> requestAs(String token, String method, String path, String... headers)
            throws Exception {
        return node.request(
                method, path, new byte[0], TusUpload.with(headers, "Authorization", "Bearer " + secret(token)));
    }

    private static Cloakroom as(String token) {
        return node.client.withToken(secret(token));
    }

    private static Parcel parcel(int size) {
        return Parcel.of(new ByteArrayInputStream(new byte[size]));
    }

    private static String secret(String token) {
        return token + "-0123456789abcdef";
    }
}
