package dev.cloakroom.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.cloakroom.e2e.Chromium.button;
import static dev.cloakroom.e2e.Chromium.checkLayout;
import static dev.cloakroom.e2e.Chromium.link;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WhenAnOperatorLooksForAFileIT {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";

    private static NodeProcess node;
    private static LimitedPartner partner;
    private static LimitedPartner monitoring;

    @BeforeAll
    static void start() throws Exception {
        partner = new LimitedPartner();
        monitoring = new LimitedPartner();
        node = new NodeProcess("""
            stores: { disk: { type: folder, path: staging }, small: { type: postgres, quota: 1000 } }
            inboxes:
              orders: { expect: [{ name: hourly, every: 1h }] }
              invoices: { store: small, expect: [{ name: acme-daily, filter: "sender = 'acme'", every: 1s }] }
              replies: {}
            outlets:
              api:
                type: http
                url: "%s/{name}"
                headers: { X-Api-Key: hunter2hunter2 }
                filter: "inbox = 'orders'"
                orderBy: prop_customer
                rate: { deliveries: 10/s }
              bank: { type: folder, path: bank, filter: "inbox = 'invoices'", window: { days: [%s] } }
              archive: { type: folder, path: archive, filter: "inbox <> 'invoices'", ifExists: rename, rate: { bytes: 1MiB/s } }
              fallback: { type: folder, path: fallback, filter: "FALSE" }
            alerts:
              ops: { webhook: "%s/hook", on: [store-nearly-full] }
            """.formatted(
                        partner.url(), LocalDate.now(ZoneOffset.UTC).plusDays(3).getDayOfWeek(), monitoring.url()));
        node.environment.putAll(
                Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", monitoring.url(), "OTEL_BSP_SCHEDULE_DELAY", "200"));
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
        partner.close();
        monitoring.close();
    }

    @Test
    void theConsoleTellsTheWholeStoryOfAnOrder() throws Exception {
        Message wrong = order("first.xml", "wrong", "4711", "acme");
        Message blocked = order("second.xml", "right", "4712", "acme");
        node.client.send(
                "replies",
                Parcel.of(new ByteArrayInputStream(new byte[1]))
                        .name("reply.xml")
                        .parent(blocked.id()));
        node.send("invoices", "invoice.pdf", new byte[950]);

        try (Chromium chromium = new Chromium();
                Page page = chromium.open(node, "/")) {
            assertThat(page.locator(".alerts")).containsText("acme-daily has not arrived");
            assertThat(page.locator(".alerts")).containsText("suspended at outlet api with http-422");
            assertThat(page.locator(".alerts")).containsText("Store small is 95% full");
            assertThat(page.locator("section:has(h2:text('Expected files')) .badge"))
                    .hasText(new String[] {"arrived", "late"});
            assertThat(page.locator(".routes li:has-text('invoices → bank')")).containsText("1 waiting: window closed");
            assertThat(page.locator("section:has(h2:text('Blocking'))"))
                    .containsText("first.xml has failed at api with http-422, and blocks 1 later message");
            checkLayout(page, "overview-flow");

            link(page, "Messages").click();
            page.getByLabel("Name, property or id").fill("4712");
            page.getByLabel("Name, property or id").press("Enter");
            assertThat(page.locator("tbody tr")).hasCount(1);
            link(page, "second.xml").click();
            assertThat(page.locator("section:has(h2:text('Related'))")).containsText("Made from this messagereply.xml");
            checkLayout(page, "message-waiting");
            link(page, "first.xml").click();
            assertThat(page.locator(".answer")).containsText("<b>confirmation</b> C-");
            assertThat(page.locator(".answer")).containsText("for key [hidden]");
            button(page, "Redirect from api").click();
            page.getByLabel("To outlet").selectOption("fallback");
            page.locator("dialog .primary").click();
            assertThat(page.locator("main")).containsText("redirected to fallback");
            checkLayout(page, "message-redirected");
        }

        assertThat(node.awaitSettled(wrong).state()).isEqualTo(State.DELIVERED);
        assertThat(node.awaitSettled(blocked).state()).isEqualTo(State.DELIVERED);
        assertThat(node.home.resolve("fallback/first.xml")).hasContent("wrong");
        await().until(() ->
                monitoring.requests.stream().anyMatch(request -> request.body().contains("store-nearly-full")));
    }

    @Test
    void theCommandFindsExplainsAndRedirects() throws Exception {
        Message wrong = order("third.xml", "wrong", "5000", "globex");
        Message blocked = order("fourth.xml", "right", "5001", "globex");
        await().until(() -> node.client.message(wrong.id()).state() == State.SUSPENDED);

        assertThat(node.run("list", "--property", "Order=5001").ok())
                .contains("fourth.xml")
                .doesNotContain("third.xml");
        assertThat(node.run("show", blocked.id().toString()).ok())
                .containsPattern("waiting for +an earlier message")
                .containsPattern("blocked by +" + wrong.id());
        assertThat(node.run("redirect", wrong.id().toString(), "--to", "fallback")
                        .ok())
                .contains("redirected from api");
        assertThat(node.awaitSettled(blocked).deliveries().get(0).answer()).startsWith("<b>confirmation</b> C-");
        assertThat(node.run("alerts", "test", "ops").ok()).contains("has passed");
        assertThat(monitoring.requests).anyMatch(request -> request.body().contains("This is a test"));
    }

    @Test
    void spansAreExportedAndTheTraceStateIsPassedOn() throws Exception {
        node.awaitSettled(node.client.send(
                "orders",
                Parcel.of(new ByteArrayInputStream(new byte[1]))
                        .name("traced")
                        .traceparent("00-" + TRACE + "-00f067aa0ba902b7-01")
                        .tracestate("acme=a b, other=2")));

        Map<String, List<String>> headers = partner.requests.stream()
                .filter(request -> request.path().equals("/traced"))
                .findFirst()
                .orElseThrow()
                .headers();
        assertThat(headers.get("tracestate")).containsExactly("acme=a b,other=2");
        String traceparent = headers.get("traceparent").get(0);
        assertThat(traceparent).startsWith("00-" + TRACE).doesNotContain("00f067aa0ba902b7");
        String attemptSpan = new String(HexFormat.of().parseHex(traceparent.substring(36, 52)), ISO_8859_1);
        await().until(() -> monitoring.requests.stream()
                .anyMatch(request -> request.path().equals("/v1/traces")
                        && request.body().contains(attemptSpan)
                        && request.body().contains("cloakroom")));
        assertThat(monitoring.requests).extracting(LimitedPartner.Request::path).isSubsetOf("/v1/traces", "/hook");
    }

    @Test
    void aTransferIsNoFasterThanItsRate() throws Exception {
        Instant start = Instant.now();

        node.awaitSettled(node.send("replies", "large", new byte[2 << 20]));

        assertThat(node.home.resolve("archive/large")).hasSize(2 << 20);
        assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(1_800));
    }

    private static Message order(String name, String content, String order, String customer) throws IOException {
        return node.client.send(
                "orders",
                Parcel.of(new ByteArrayInputStream(content.getBytes(UTF_8)))
                        .name(name)
                        .property("order", order)
                        .property("customer", customer));
    }
}
