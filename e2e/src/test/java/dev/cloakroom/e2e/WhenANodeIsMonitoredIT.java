package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Placeholder;
import jakarta.jms.JMSContext;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhenANodeIsMonitoredIT {
    private static final String TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    private static final Path RULES = PackagedProduct.CHECKOUT.resolve("examples/prometheus");

    private static NodeProcess node;
    private static LocalHttpReceiver partner;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("");
        partner = new LocalHttpReceiver(node.home.resolve("partner"));
        node.configure(NodeProcess.BROKER + """
                stores: { disk: { type: folder, path: staging, quota: 1GiB } }
                inboxes: { traced: {}, measured: {}, toured: { keep: 1h }, held: { publish: false, expect: [{ name: hourly, every: 1h }] } }
                outlets:
                  partner: { type: http, url: "%s/{id}", filter: "inbox = 'traced'" }
                  tracers: { type: queue, filter: "inbox = 'traced'" }
                  archive: { type: folder, path: archive, filter: "inbox = 'measured'", retry: { attempts: 1 } }
                  tourists: { type: queue, filter: "inbox = 'toured'" }
                alerts:
                  ops: { webhook: "%1$s/alerts", on: node-lost }
                """.formatted(partner.url()));
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        partner.close();
        node.close();
    }

    @Test
    void theMetricsReportTrafficAndFailuresAndMatchTheAlertRules() throws Exception {
        PackagedProduct.requireProgram("promtool");
        Parcel first = Parcel.of(new ByteArrayInputStream(new byte[700]))
                .name("private-name")
                .sender("private-sender");
        node.awaitSettled(node.client.send("measured", first));
        node.awaitSettled(node.send("measured", "private-name", new byte[300]));
        OpenTransaction prepared = node.client.begin();
        node.post("/v1/transactions/" + prepared.id() + "/prepare", "");

        await().untilAsserted(() -> assertThat(metrics())
                .doesNotContain("private")
                .contains(
                        "cloakroom_ready 1.0",
                        "cloakroom_received_messages_total{inbox=\"measured\"} 2.0",
                        "cloakroom_received_bytes_total{inbox=\"measured\"} 1000.0",
                        "cloakroom_delivered_messages_total{outlet=\"archive\"} 1.0",
                        "cloakroom_delivered_bytes_total{outlet=\"archive\"} 700.0",
                        "cloakroom_step_seconds_count{inbox=\"\",outlet=\"archive\",step=\"attempt-failed\"} 1",
                        "cloakroom_suspended_deliveries{code=\"file-exists\",outlet=\"archive\"} 1.0",
                        "cloakroom_suspended_bytes{code=\"file-exists\",outlet=\"archive\"} 300.0",
                        "cloakroom_store_quota_bytes{store=\"disk\"} 1.073741824E9")
                .containsPattern("cloakroom_oldest_prepared_seconds\\{of=\"clients\"} [1-9]"));
        prepared.rollback();
        assertThat(metrics().lines().filter(line -> !line.startsWith("#")))
                .allMatch(line -> line.startsWith("cloakroom_"));
        assertThat(names(metrics())).containsAll(names(Files.readString(RULES.resolve("alerts.yml"))));
        assertThat(names(Files.readString(PackagedProduct.CHECKOUT.resolve("docs/how-to/monitoring.md"))))
                .containsExactlyInAnyOrderElementsOf(names(metrics().replaceAll("(step_seconds)_\\w+", "$1")));
        node.shell("curl -fsS $CLOAKROOM_URL/metrics | promtool check metrics").ok();
        PackagedProduct.exec(
                        RULES,
                        Map.of(),
                        List.of(
                                "sh",
                                "-c",
                                "promtool check config prometheus.yml && promtool test rules alerts.test.yml"))
                .ok();

        node.client.terminateAll(Selection.all().outlet("archive"));
        assertThat(metrics()).doesNotContain("file-exists");
    }

    @ParameterizedTest
    @CsvSource({
        "plain, " + TRACE + ", " + TRACE,
        "form, " + TRACE + ", " + TRACE,
        "tus, " + TRACE + ", " + TRACE,
        "plain, 01-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01-more, " + TRACE,
        "plain, " + TRACE + "-more,",
        "plain, 00-00000000000000000000000000000000-00f067aa0ba902b7-01,"
    })
    void onlyAWellFormedTraceparentIsPropagated(String way, String sent, String expected) throws Exception {
        int before = partner.requests.size();
        switch (way) {
            case "tus" ->
                node.client.send(
                        "traced",
                        Parcel.of(new ByteArrayInputStream(new byte[2 << 20])).traceparent(sent));
            case "form" ->
                node.shell("curl -fsS -H 'traceparent: " + sent
                                + "' -F f=@cloakroom.yaml $CLOAKROOM_URL/v1/inboxes/traced")
                        .ok();
            default -> node.request("PUT", "/v1/inboxes/traced/x", new byte[1], "traceparent", sent);
        }

        try (JMSContext jms = node.broker().createContext()) {
            jakarta.jms.Message placeholder =
                    jms.createConsumer(jms.createQueue("tracers")).receive(60_000);
            assertThat(Json.read(placeholder.getBody(String.class), Placeholder.class)
                            .traceparent())
                    .isEqualTo(expected);
            assertThat(placeholder.getStringProperty("traceparent")).isEqualTo(expected);
        }
        await().until(() -> partner.requests.size() > before);
        assertThat(partner.requests.get(before).headers().getFirst("traceparent"))
                .isEqualTo(expected);
    }

    @Test
    void aCommandTakesAnyUnambiguousPartOfAnId() throws Exception {
        String id = node.send("held", "one", new byte[1]).id().toString();
        node.send("held", "two", new byte[1]);

        assertThat(node.run("show", id.substring(24, 32).toUpperCase(Locale.ROOT))
                        .ok())
                .contains(id);
        assertThat(node.run("terminate", id.substring(24), id.substring(29)))
                .matches(run -> run.status() == 2 && run.err().contains("cannot be undone"));
        assertThat(node.run("retry", id.substring(24), id.substring(0, 4)))
                .matches(run -> run.status() == 2 && run.err().contains("More than one message"));
        assertThat(node.client.message(UUID.fromString(id)).staged()).isTrue();
        assertThat(node.run("retry", "ffffffffff"))
                .matches(run -> run.status() == 1 && run.err().contains("No message has"));
    }

    @Test
    void theOpenApiDocumentHasEveryRouteAndEveryErrorCode() throws Exception {
        OpenApiChecker api = new OpenApiChecker(node);

        assertThat(api.operations().stream()
                        .map(one -> one.replaceFirst("\\{inbox}.*", "*"))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(Pattern.compile("Route (.*)")
                        .matcher(node.log())
                        .results()
                        .map(route -> route.group(1))
                        .toList());
        assertThat(api.document
                        .at("/components/schemas/Problem/properties/code/examples")
                        .valueStream()
                        .map(JsonNode::asText))
                .containsExactlyElementsOf(
                        Stream.of(ErrorCode.values()).map(ErrorCode::code).toList());
    }

    @Test
    void everyRouteRespondsAsDocumented() throws Exception {
        OpenApiChecker api = new OpenApiChecker(node);
        callUploadRoutes(api);
        callTransactionRoutes(api);
        callMessageRoutes(api);
        callReferenceRoutes(api);
        callBackupRoutes(api);
        api.call("POST", "/v1/erasures", "{\"sender\": \"nobody\"}");
        api.call("POST", "/v1/events", "{\"text\": \"Hello\", \"counts\": {\"rows\": 1}}");
        for (String operation : List.copyOf(api.uncalledOperations)) {
            String[] parts = operation
                    .replace("{outlet}", "tourists")
                    .replace("{file}", "main.js")
                    .replace("{name}", "ops")
                    .split(" ", -1);
            String query = parts[1].matches(".*suspended.*") ? "?code=none" : "";
            api.call(parts[0], parts[1] + query, "");
        }
        assertThat(api.uncalledOperations).isEmpty();
    }

    private static void callUploadRoutes(OpenApiChecker api) throws Exception {
        for (String url : List.of("/v1/inboxes/held", "/v1/inboxes/held/name")) {
            for (String method : List.of("PUT", "POST", "OPTIONS")) {
                api.call(method, url, "bytes", "Idempotency-Key", url);
            }
        }
        api.call(
                "POST",
                "/v1/inboxes/held",
                "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\n\r\n--b--",
                "Content-Type",
                "multipart/form-data; boundary=b");
        String upload = URI.create(node.request(
                                "POST", "/v1/inboxes/held", new byte[0], "Tus-Resumable", "1.0.0", "Upload-Length", "9")
                        .headers()
                        .firstValue("Location")
                        .orElseThrow())
                .getPath();
        for (String method : List.of("GET", "PUT", "POST")) {
            api.call(method, upload, "", "Tus-Resumable", "1.0.0", "X-HTTP-Method-Override", "HEAD");
        }
        for (String method : List.of("HEAD", "OPTIONS", "PATCH", "DELETE")) {
            api.call(
                    method,
                    upload,
                    "",
                    "Tus-Resumable",
                    "1.0.0",
                    "Upload-Offset",
                    "0",
                    "Content-Type",
                    "application/offset+octet-stream");
        }
    }

    private static void callBackupRoutes(OpenApiChecker api) throws Exception {
        Message held = node.send("held", "backed-up", new byte[1]);
        String backup =
                "/v1/backups/" + api.call("POST", "/v1/backups", "").get("id").asText();
        api.call("GET", backup + "/catalog", "");
        api.call("GET", backup + "/payloads/" + held.id() + "?size=1&crc32c=" + held.crc32c(), "");
        api.call("POST", backup + "/finish", "");
        api.call("POST", backup + "/cancel", "");
    }

    private static void callTransactionRoutes(OpenApiChecker api) throws Exception {
        for (String end : List.of("commit", "rollback")) {
            String id = api.call("POST", "/v1/transactions", "{\"xid\": \"tour\"}")
                    .get("id")
                    .asText();
            api.call("PUT", "/v1/inboxes/held/name", "bytes", "Cloakroom-Transaction", id);
            api.call("POST", "/v1/transactions/" + id + "/prepare", "");
            api.call("POST", "/v1/transactions/" + id + "/" + end, "");
            api.call("GET", "/v1/transactions/" + id, "");
        }
    }

    private static void callReferenceRoutes(OpenApiChecker api) throws Exception {
        OpenTransaction upload = node.client.begin();
        upload.send("held", Parcel.of(new ByteArrayInputStream(new byte[1])));
        String reference = "/v1/references/" + UUID.randomUUID();
        String receipt = "?receipt=" + UUID.randomUUID();
        api.call(
                "POST",
                reference + "?upload=" + upload.id(),
                "{\"destination\": \"orders\", \"lifetimeMillis\": 600000}");
        assertThat(api.call("GET", "/v1/references", "").get("items")).hasSize(1);
        api.call("GET", reference, "");
        api.call("GET", reference + "/payload", "");
        for (String step : List.of(
                "confirm",
                "cancel",
                "receive" + receipt,
                "return" + receipt,
                "release" + receipt,
                "keep",
                "terminate")) {
            api.call("POST", reference + "/" + step, "");
        }
    }

    private static void callMessageRoutes(OpenApiChecker api) throws Exception {
        String message = "/v1/messages/"
                + api.call("PUT", "/v1/inboxes/toured/name", "bytes").get("id").asText();
        Placeholder placeholder;
        try (JMSContext jms = node.broker().createContext()) {
            placeholder = Json.read(
                    jms.createConsumer(jms.createQueue("tourists")).receiveBody(String.class, 60_000),
                    Placeholder.class);
        }
        for (String method : List.of("GET", "HEAD")) {
            api.call(method, message + "/payload", "", "Range", "bytes=1-");
            api.call(method, placeholder.dataref().getPath(), "");
        }
        api.call("POST", placeholder.nackurl().getPath(), "{\"category\": \"permanent\"}");
        assertThat(api.call("GET", message, "").get("state").asText()).isEqualTo("suspended");
        assertThat(api.call("GET", "/v1/status", "").get("suspended")).isNotEmpty();
        api.call("POST", message + "/redirect?to=archive&dryRun", "");
        api.call("POST", "/v1/suspended/redirect?to=archive&dryRun", "");
        api.call("POST", message + "/retry", "");
        api.call("POST", placeholder.ackurl().getPath(), "");
        api.call("POST", message + "/resend", "");
        api.call("GET", message + "/terminate/preview", "");
        api.call("POST", message + "/terminate", "");
    }

    private static String metrics() throws Exception {
        return new String(node.get("/metrics").body(), UTF_8);
    }

    private static Set<String> names(String text) {
        return Pattern.compile("cloakroom_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }
}
