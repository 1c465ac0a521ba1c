package dev.cloakroom.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.cloakroom.e2e.Chromium.button;
import static dev.cloakroom.e2e.Chromium.checkLayout;
import static dev.cloakroom.e2e.Chromium.link;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The page is reloaded, the node stops responding, or something changes while a confirmation dialog is open. */
@Tag("long")
class WhenTheConsoleIsInterruptedIT {
    private static final String UPLOADS = "**/v1/uploads/*";

    private static NodeProcess node;
    private static Chromium chromium;

    @BeforeAll
    static void start() throws Exception {
        chromium = new Chromium();
        node = NodeProcess.started("""
                inboxes: { files: {}, both: {} }
                outlets:
                  out: { type: folder, path: out, ifExists: rename, filter: inbox = 'files' }
                  down: { type: folder, path: down, retry: { attempts: 1 }, filter: inbox = 'both' }
                  slow: { type: folder, path: slow, retry: { delay: 1h }, filter: inbox = 'both' }
                """);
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
    void filesThatAreChosenAgainAfterAReloadAreDeliveredOnce() throws Exception {
        Path[] files = files("a1", "a2", "a3");
        try (Page page = chromium.open(node, "/#/send?inbox=files")) {
            reloadDuringTheSecond(page, files);
            send(page, files);

            assertThat(page.locator(".list .badge")).hasText(new String[] {"delivered", "delivered", "delivered"});
            assertThat(messagesOf(files)).hasSize(3);
            assertThat(page.locator(".list li").first()).containsText("was not sent twice");
            checkLayout(page, "send-continued");

            button(page, "Send a1 again").click();
            await().until(() -> node.messagesNamed("a1").size() == 2);
        }
    }

    @Test
    void anAllOrNoneSendContinuesItsTransactionAfterAReload() throws Exception {
        Path[] files = files("b1", "b2", "b3");
        try (Page page = chromium.open(node, "/#/send?inbox=files")) {
            page.getByLabel("All or none").check();
            reloadDuringTheSecond(page, files);
            UUID transaction = node.client.unsettledTransactions().get(0).id();
            assertThat(page.getByLabel("All or none")).isChecked();

            page.getByLabel("All or none").uncheck();
            page.locator("input[type=file]").setInputFiles(files[2]);
            assertThat(button(page, "Send 1 file")).isDisabled();
            checkLayout(page, "send-interrupted");
            page.locator("input[type=file]").setInputFiles(new Path[] {files[1], files[0]});
            button(page, "Send 3 files").click();

            assertThat(page.locator(".list .badge")).hasText(new String[] {"delivered", "delivered", "delivered"});
            assertThat(messagesOf(files)).hasSize(3).extracting(Message::batch).containsOnly(transaction);
            assertThat(node.client.unsettledTransactions()).isEmpty();
        }
    }

    @Test
    void aFileWithOtherBytesIsSentThoughItsNameSizeAndTimeAreTheSame() throws Exception {
        Path[] files = files("c1", "c2");
        try (Page page = chromium.open(node, "/#/send?inbox=files")) {
            reloadDuringTheSecond(page, files);
            FileTime modified = Files.getLastModifiedTime(files[0]);
            Files.setLastModifiedTime(Files.writeString(files[0], "xx"), modified);
            send(page, files);

            assertThat(page.locator(".list .badge")).hasText(new String[] {"delivered", "delivered"});
            assertThat(node.messagesNamed("c1"))
                    .extracting(Message::crc32c)
                    .hasSize(2)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aWaitingFileIsCancelledAtOnceAndCanBeSentAgain() throws Exception {
        try (Page page = chromium.open(node, "/#/send?inbox=files")) {
            page.route(UPLOADS, Route::abort);
            send(page, files("d1", "d2"));
            button(page, "Cancel d2").click();
            assertThat(page.locator(".list .badge")).hasText(new String[] {"reconnecting", "cancelled"});

            button(page, "Send d2 again").click();
            page.unroute(UPLOADS);
            assertThat(page.locator(".list .badge")).hasText(new String[] {"delivered", "delivered"});
            assertThat(node.messagesNamed("d2")).hasSize(1);
        }
    }

    @Test
    void terminateAsksAgainIfItWouldNowDestroyThePayload() throws Exception {
        Files.writeString(node.home.resolve("down/shared"), "in the way");
        Files.writeString(node.home.resolve("slow/shared"), "in the way");
        Message message = node.send("both", "shared", new byte[1]);
        await().until(() ->
                node.client.message(message.id()).deliveries().stream().allMatch(delivery -> delivery.attempts() == 1));
        try (Page page = chromium.open(node, "/")) {
            button(page, "Terminate all at down").click();
            assertThat(page.locator("dialog")).containsText("destroys no payload");
            Files.delete(node.home.resolve("slow/shared"));
            node.client.retry(message.id(), Selection.all().outlet("slow"));
            await().until(() ->
                    node.client.message(message.id()).deliveries().get(1).state() == State.DELIVERED);
            page.locator("dialog .danger").click();

            assertThat(page.locator("dialog")).containsText("This destroys 1 payload");
            assertThat(node.client.message(message.id()).staged()).isTrue();
            checkLayout(page, "terminate-again");
            page.locator("dialog .danger").click();
            assertThat(page.locator(".toast")).containsText("Terminated 1 delivery.");
        }
    }

    @Test
    void commitAsksAgainIfAnotherUploadHasJoined() throws Exception {
        try (OpenTransaction transaction = node.client.begin();
                Page page = chromium.open(node, "/#/unfinished")) {
            transaction.send("files", Parcel.of(new ByteArrayInputStream(new byte[1])));
            button(page, "Commit…").click();
            assertThat(page.locator("dialog")).containsText("the 1 upload");
            transaction.send("files", Parcel.of(new ByteArrayInputStream(new byte[1])));
            page.locator("dialog .danger").click();

            assertThat(page.locator("dialog")).containsText("the 2 uploads");
            assertThat(node.client.unsettledTransactions()).hasSize(1);
        }
    }

    @Test
    void abortAsksAgainIfTheSenderHasContinued() throws Exception {
        byte[] bytes = new byte[9];
        TusUpload upload = TusUpload.of(node, "files", "resumed", bytes.length).append(bytes, 0, 2);
        try (Page page = chromium.open(node, "/#/unfinished")) {
            button(page, "Abort…").first().click();
            assertThat(page.locator("dialog")).containsText("The 2 B");
            upload.append(bytes, 2, 5);
            page.locator("dialog .danger").click();

            assertThat(page.locator("dialog")).containsText("still sending. The 5 B");
            assertThat(upload.offset()).isEqualTo(5);
            page.locator("dialog .danger").click();
            assertThat(page.locator(".toast")).containsText("The upload was aborted.");
        }
    }

    @Test
    void anInterruptedAllOrNoneSendCanBeDiscarded() throws Exception {
        Path[] files = files("e1", "e2");
        try (Page page = chromium.open(node, "/#/send?inbox=files")) {
            page.getByLabel("All or none").check();
            reloadDuringTheSecond(page, files);
            button(page, "Discard").click();

            assertThat(page.locator(".toast")).containsText("is discarded");
            assertThat(node.client.unsettledTransactions()).isEmpty();
            assertThat(messagesOf(files)).isEmpty();
        }
    }

    @Test
    void aSearchFindsPartOfASenderUntilTheEndOfAMinute() throws Exception {
        Message message = node.client.send(
                "files",
                Parcel.of(new ByteArrayInputStream(new byte[1])).name("found").sender("Acme Trading"));
        String minute = LocalDateTime.ofInstant(message.receivedAt(), ZoneId.systemDefault())
                .truncatedTo(ChronoUnit.MINUTES)
                .toString();
        try (Page page = chromium.open(node, "/#/messages")) {
            page.getByLabel("Until").fill(minute);
            page.getByLabel("Sender").fill("trading");
            page.getByLabel("Sender").press("Enter");

            assertThat(page).hasURL(Pattern.compile("until="));
            assertThat(page.locator(".whole:not(.stale) tbody a")).hasText(new String[] {"found"});
            assertThat(page.getByLabel("Until")).hasValue(minute);
        }
    }

    @Test
    void aFrozenNodeIsNotShownAsHealthyAndTheViewsRecover() throws Exception {
        try (Page page = chromium.open(node, "/")) {
            assertThat(page.locator("h1")).hasText("All is well.");
            node.signal("STOP");
            try {
                button(page, "Pause slow").click();
                assertThat(page.locator("main [role=alert]")).containsText("cannot be reached");
                assertThat(page.locator("main")).not().containsText("All is well");
                assertThat(page.locator(".toast")).containsText("not known whether this was done");
                checkLayout(page, "overview-unreachable");
                link(page, "Journal").click();
                assertThat(page.locator("main .badge")).hasText("not live");
            } finally {
                node.signal("CONT");
            }
            assertThat(page.locator("main .badge").first()).hasText("live");
            assertThat(page.locator("main [role=alert], .toast p")).hasCount(0);
        } finally {
            node.client.resume("slow");
        }
    }

    @Test
    void theOverviewShowsTheWarningsOfEveryNode() throws Exception {
        // This row simulates a second node that does not time out during the test.
        node.database().useHandle(handle -> handle.execute("""
                INSERT INTO cloakroom.node (life, name, seen_at, warnings)
                VALUES ('other', 'other', now() + INTERVAL '1 hour', ARRAY['The folder /in has a subfolder.'])"""));
        try (Page page = chromium.open(node, "/")) {
            assertThat(page.locator("h1")).hasText("There is 1 warning.");
            assertThat(page.locator(".warnings")).hasText("Node other: The folder /in has a subfolder.");
            checkLayout(page, "overview-warning");
        } finally {
            node.database().useHandle(handle -> handle.execute("DELETE FROM cloakroom.node WHERE life = 'other'"));
        }
    }

    /** Lets the first file finish, interrupts the second, and reloads the page. */
    private static void reloadDuringTheSecond(Page page, Path[] files) {
        AtomicInteger patches = new AtomicInteger();
        page.route(UPLOADS, route -> {
            if (route.request().method().equals("PATCH") && patches.incrementAndGet() > 1) {
                route.abort();
            } else {
                route.resume();
            }
        });
        send(page, files);
        assertThat(page.locator(".list .badge").nth(1)).hasText("reconnecting");
        page.reload();
        page.unroute(UPLOADS);
    }

    private static void send(Page page, Path[] files) {
        page.locator("input[type=file]").setInputFiles(files);
        button(page, "Send " + files.length + " files").click();
    }

    private static Path[] files(String... names) throws IOException {
        Path[] files = new Path[names.length];
        for (int i = 0; i < names.length; i++) {
            files[i] = Files.writeString(node.home.resolve(names[i]), names[i]);
        }
        return files;
    }

    private static List<Message> messagesOf(Path[] files) throws IOException {
        List<Message> messages = new ArrayList<>();
        for (Path file : files) {
            messages.addAll(node.messagesNamed(file.getFileName().toString()));
        }
        return messages;
    }
}
