package dev.cloakroom.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.cloakroom.e2e.Chromium.button;
import static dev.cloakroom.e2e.Chromium.checkLayout;
import static dev.cloakroom.e2e.Chromium.link;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.Cookie;
import com.microsoft.playwright.options.FilePayload;
import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.LogEntry;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WhenTheConsoleIsUsedIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static NodeProcess node;
    private static Chromium chromium;
    private static Cloakroom admin;

    @BeforeAll
    static void start() throws Exception {
        chromium = new Chromium();
        node = NodeProcess.started("""
                inboxes:
                  orders: { maxSize: 64MiB, origins: "http://127.0.0.1:1" }
                  reports: {}
                  jms: { publish: false }
                outlets:
                  archive: { type: folder, path: archive, filter: "TRUE" }
                  mirror: { type: folder, path: mirror, filter: "inbox = 'reports'", retry: { attempts: 2, delay: 50ms } }
                tokens:
                  acme: { secrets: [acme-0123456789abcdef], allow: ["send:orders"] }
                  reader: { secrets: [reader-0123456789abcdef], allow: [read] }
                  admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
                """);
        admin = node.client.withToken("admin-0123456789abcdef");
        PathUtils.deleteDirectory(node.home.resolve("mirror"));

        Page page = logIn("admin", "/");
        assertThat(page.locator("pre")).containsText("curl -T FILE");
        checkLayout(page, "overview-empty");
        link(page, "Messages").click();
        assertThat(page.locator("pre")).hasText("cloakroom send FILE");
        page.close();
    }

    @AfterAll
    static void stop() throws Exception {
        try (Chromium unused = chromium) {
            if (node != null) {
                node.close();
            }
        }
    }

    @Test
    void theConsoleAsksForATokenAndOffersOnlyWhatThatPermits() throws Exception {
        Message stuck = stuck("for-readers.csv");
        try (Page page = chromium.open(node, "/#/messages/" + stuck.id())) {
            enter(page, "wrong");
            assertThat(page.locator("[role=alert]")).containsText("has no token");
            checkLayout(page, "login");
            enter(page, "reader");

            assertThat(page.locator("h1")).hasText("for-readers.csv");
            assertThat(page).hasTitle("for-readers.csv · Cloakroom");
            assertThat(page.locator("nav a")).hasText(new String[] {"Overview", "Messages", "Journal", "Unfinished"});
            assertThat(page.locator("main button, main [download]")).hasCount(0);
            link(page, "Overview").click();
            assertThat(page.locator(".group")).containsText("folder-missing");
            assertThat(page.locator("main button")).hasCount(0);

            try (OpenTransaction unused = admin.begin()) {
                link(page, "Unfinished").click();
                assertThat(page.locator("tbody")).containsText("Only its sender or an admin token can settle it.");
                checkLayout(page, "unfinished-reader");
            }

            page.route("**/logout", Route::abort);
            button(page, "Log out").click();
            assertThat(page.locator(".toast")).containsText("You may still be logged in.");
            page.unroute("**/logout");
            button(page, "Log out").click();
            enter(page, "acme");
            assertThat(page.locator("nav a")).hasText(new String[] {"Messages", "Send", "Unfinished"});
        }
        admin.terminate(stuck.id(), Selection.all());
    }

    @Test
    void theCookieIsRejectedFromAnotherOriginOrIfItIsForged() throws Exception {
        Cookie cookie;
        try (Page page = logIn("admin", "/")) {
            cookie = page.context().cookies().get(0);
        }
        String genuine = cookie.name + "=" + cookie.value;

        assertThat(cookie.httpOnly).isTrue();
        assertThat(node.get("/v1/check", "Cookie", genuine, "X-Requested-With", "console")
                        .statusCode())
                .isEqualTo(200);
        assertThat(node.get("/v1/check", "Cookie", genuine).statusCode())
                .as("through a link on another site")
                .isEqualTo(401);
        assertThat(node.get("/", "Cookie", genuine.replace("=", "=9")).statusCode())
                .isEqualTo(401);
        assertThat(node.request(
                                "POST",
                                "/v1/suspended/terminate",
                                new byte[0],
                                "Cookie",
                                genuine,
                                "Origin",
                                "http://127.0.0.1:1")
                        .statusCode())
                .isEqualTo(403);
        assertThat(node.request(
                                "POST",
                                "/v1/inboxes/orders",
                                new byte[1],
                                "Cookie",
                                genuine,
                                "Origin",
                                "http://127.0.0.1:1")
                        .statusCode())
                .isEqualTo(401);
        assertThat(node.get("/", "Cookie", genuine)
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void aMessageIsFoundShownAndRetriedWithTheKeyboard() throws Exception {
        Message stuck = stuck("Q4 " + MARKUP + ".csv");
        admin.await(
                admin.send(
                                "orders",
                                Parcel.of(new ByteArrayInputStream(new byte[900]))
                                        .name("order-1041.xml"))
                        .id(),
                Duration.ofMinutes(1));
        try (Page page = logIn("admin", "/#/messages")) {
            assertThat(page.locator("tbody")).containsText("order-1041.xml");
            checkLayout(page, "messages");
            page.getByLabel("Until").fill("2020-01-01T00:00");
            page.getByLabel("Name, property or id").press("Enter");
            assertThat(page.locator(".empty")).containsText("No message matches");
            page.goBack();
            assertThat(page.getByLabel("Until")).isEmpty();
            page.getByLabel("State").selectOption("suspended");
            page.getByLabel("Name, property or id").fill("q4 <IMG");
            page.keyboard().press("Enter");
            assertThat(page).hasURL(Pattern.compile("state=suspended.*text=q4"));
            page.reload();
            assertThat(page.locator("tbody tr")).hasCount(1);
            link(page, stuck.name()).press("Enter");

            assertThat(page.locator("h1")).hasText(stuck.name());
            assertThat(page.locator(".facts")).containsText("region" + MARKUP);
            assertThat(page.locator(".timeline h3"))
                    .containsText(new String[] {"received", "attempt failed", "attempt failed", "suspended"});
            assertThat(page.locator(".timeline li").first()).containsText("took ");
            assertThat(page.locator("main img")).hasCount(0);
            checkLayout(page, "message");
            assertThat(page.waitForDownload(() -> link(page, "Download").press("Enter"))
                            .path())
                    .hasBinaryContent(PackagedProduct.bytes(2_000));

            button(page, "Terminate…").press("Enter");
            assertThat(page.locator("dialog")).containsText("This destroys 1 payload, 2 KiB");
            page.keyboard().press("Enter");
            assertThat(page.locator("dialog")).hasCount(0);
            Files.createDirectory(node.home.resolve("mirror"));
            button(page, "Retry at mirror").press("Enter");
            assertThat(page.locator(".timeline h3").last()).hasText("deleted");
            assertThat(admin.message(stuck.id()).state()).isEqualTo(State.DELIVERED);
        } finally {
            FileUtils.deleteDirectory(node.home.resolve("mirror").toFile());
        }
    }

    @Test
    void terminateCountsOnlyPayloadsThatNothingElseClaims() throws Exception {
        Message alone = stuck("alone.csv");
        try (Page page = logIn("admin", "/")) {
            button(page, "Test archive").click();
            assertThat(page.locator(".toast")).containsText("Outlet archive has passed its test.");
            button(page, "Test mirror").click();
            assertThat(page.locator(".toast")).containsText("Outlet mirror has failed its test.");
            button(page, "Pause archive").click();
            assertThat(button(page, "Resume archive")).isVisible();
            // A consumer of the route may still take one message in the receive call that the pause finds running.
            await().until(() -> !admin.await(
                            admin.send("orders", Parcel.of(InputStream.nullInputStream()))
                                    .id(),
                            Duration.ofSeconds(1))
                    .state()
                    .equals(State.DELIVERED));
            Message shared = admin.send(
                    "reports", Parcel.of(new ByteArrayInputStream(new byte[5])).name("shared.csv"));
            assertThat(page.locator(".group strong")).hasText("2");

            button(page, "Terminate all at mirror").click();
            assertThat(page.locator("dialog")).containsText("This destroys 1 payload, 2 KiB in total");
            button(page, "Destroy 1 payload").click();
            assertThat(page.locator(".group")).hasCount(0);
            assertThat(List.of(admin.message(alone.id()), admin.message(shared.id())))
                    .extracting(Message::staged)
                    .containsExactly(false, true);

            page.navigate(node.url("/#/messages/" + shared.id()).toString());
            button(page, "Retry at archive").click();
            assertThat(page.locator(".toast")).containsText("It waits, because outlet archive is paused.");

            link(page, "Overview").click();
            button(page, "Resume archive").click();
            await().until(() -> Files.exists(node.home.resolve("archive/shared.csv")));
        }
    }

    @Test
    void filesAreSentTogetherThroughAnOutageOrNotAtAll() throws Exception {
        byte[] scan = PackagedProduct.bytes(3 << 20);
        Path huge = node.home.resolve("huge.bin");
        try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
            sparse.setLength(65 << 20);
        }
        try (Page page = logIn("acme", "/#/send")) {
            page.locator("input[type=file]")
                    .setInputFiles(new Path[] {Files.write(node.home.resolve("lost.xml"), new byte[9]), huge});
            assertThat(page.getByLabel("Inbox")).hasValue("orders");
            page.getByLabel("All or none").check();
            button(page, "Send 2 files").click();
            assertThat(page.locator(".list li")).containsText(new String[] {"Another file failed", "takes at most"});
            assertThat(admin.messages(Query.all().name("lost.xml")).items()).isEmpty();

            page.route("**/v1/uploads/*", route -> route.abort());
            page.locator("input[type=file]").setInputFiles(new FilePayload[] {
                new FilePayload("empty.txt", "text/plain", new byte[0]),
                new FilePayload("Übersicht.tif", "image/tiff", scan)
            });
            button(page, "Send 2 files").click();
            assertThat(page.locator(".list .badge").nth(1)).hasText("reconnecting");
            checkLayout(page, "send");
            page.unroute("**/v1/uploads/*");

            assertThat(page.locator(".list .badge"))
                    .hasText(new String[] {"delivered", "delivered", "failed", "failed"});
            assertThat(node.home.resolve("archive/Übersicht.tif")).hasBinaryContent(scan);
            assertThat(admin.messages(Query.all().sender("acme")).items())
                    .hasSize(2)
                    .extracting(Message::batch)
                    .containsOnly(admin.messages(Query.all().name("empty.txt"))
                            .items()
                            .get(0)
                            .batch());
        }
    }

    @Test
    void aCommitWhoseResponseIsLostIsNotShownAsFailed() throws IOException {
        try (Page page = logIn("admin", "/#/send")) {
            page.route("**/commit", route -> {
                route.fetch();
                route.fulfill(new Route.FulfillOptions().setStatus(524));
            });
            page.locator("input[type=file]")
                    .setInputFiles(new FilePayload("unanswered.txt", "text/plain", new byte[1]));
            page.getByLabel("All or none").check();
            button(page, "Send 1 file").click();

            assertThat(page.locator(".list .badge")).hasText("delivered");
        }
    }

    @Test
    void theJournalIsFollowedByTopicAndTracingIsSwitched() throws Exception {
        admin.journal()
                .log(LogEntry.of("Merged 1,204 invoices into the ledger.").topic("billing.nightly"));
        try (Page page = logIn("admin", "/#/journal")) {
            button(page, "Switch tracing on").click();
            assertThat(page.locator(".event").first()).containsText("Tracing is switched on by admin.");
            button(page, "Switch tracing off").click();
            assertThat(button(page, "Switch tracing on")).isVisible();
            checkLayout(page, "journal");

            page.getByLabel("Topic").fill("billing.*");
            page.keyboard().press("Enter");
            assertThat(page.locator(".event")).hasCount(1);
            assertThat(page.getByLabel("Topic")).isFocused();
            assertThat(page.locator(".event time")).hasText(Pattern.compile("\\d{4}-\\d\\d-\\d\\d .*"));
            admin.journal()
                    .log(List.of(
                            LogEntry.of("Not this").topic("other"),
                            LogEntry.of(MARKUP).topic("billing.export")));
            assertThat(page.locator(".event p"))
                    .containsText(new String[] {MARKUP, "Merged 1,204 invoices into the ledger."});

            button(page, "Pause").click();
            link(page, "billing.export").click();
            assertThat(page.locator(".event")).hasCount(1);
            page.getByLabel("Topic").fill("unused");
            page.getByLabel("Topic").press("Enter");
            assertThat(page.locator("pre")).containsText("Authorization: Bearer");
        }
    }

    @Test
    void anUnfinishedReferenceIsListedAndTerminated() throws Exception {
        Reference reference = admin.references()
                .add(
                        UUID.randomUUID(),
                        "jms",
                        Parcel.of(new ByteArrayInputStream(new byte[3])),
                        new NewReference(MARKUP, null, false, false, null));
        try (Page page = logIn("admin", "/#/unfinished")) {
            assertThat(page.locator("tbody")).containsText(MARKUP);
            checkLayout(page, "unfinished-references");

            button(page, "Terminate…").click();
            assertThat(page.locator("dialog")).containsText("has no message with cloakroomReference");
            page.locator("dialog .danger").click();

            assertThat(page.locator(".toast")).containsText("The reference is terminated.");
            assertThat(admin.message(reference.messageId()).staged()).isFalse();
        }
    }

    @Test
    void whatIsUnfinishedIsListedAndSettled() throws Exception {
        OpenTransaction transaction = admin.begin("erp-batch-2291");
        UUID id = transaction.send(
                "orders", Parcel.of(new ByteArrayInputStream(new byte[3])).name("prepared.xml"));
        String token = "Bearer admin-0123456789abcdef";
        node.request("POST", "/v1/transactions/" + transaction.id() + "/prepare", new byte[0], "Authorization", token);
        node.request(
                "POST",
                "/v1/inboxes/orders/backup.tar",
                new byte[3 << 20],
                "Authorization",
                token,
                "Tus-Resumable",
                "1.0.0",
                "Upload-Length",
                Integer.toString(8 << 20),
                "Content-Type",
                "application/offset+octet-stream");
        try (Page page = logIn("admin", "/#/unfinished")) {
            assertThat(page.locator("tbody")).containsText("prepared");
            assertThat(page.locator(".list")).containsText("3 MiB of 8 MiB");
            checkLayout(page, "unfinished");

            button(page, "Commit…").click();
            page.locator("dialog .danger").click();
            button(page, "Abort…").click();
            page.locator("dialog .danger").click();
            assertThat(page.locator(".empty")).hasCount(2);
            assertThat(admin.await(id, Duration.ofMinutes(1)).state()).isEqualTo(State.DELIVERED);
        }
    }

    /** Sends a message, and waits until it is delivered to the archive and suspended at the mirror. */
    private static Message stuck(String name) throws IOException {
        Message sent = admin.send(
                "reports",
                Parcel.of(new ByteArrayInputStream(PackagedProduct.bytes(2_000)))
                        .name(name)
                        .property("region", MARKUP));
        await().until(() -> admin.message(sent.id()).deliveries().stream()
                .noneMatch(delivery -> delivery.state() == State.PENDING));
        return sent;
    }

    private static Page logIn(String token, String path) {
        Page page = chromium.open(node, path);
        enter(page, token);
        assertThat(button(page, "Log out")).isVisible();
        return page;
    }

    private static void enter(Page page, String token) {
        page.getByLabel("secret").fill(token + "-0123456789abcdef");
        page.getByLabel("secret").press("Enter");
    }
}
