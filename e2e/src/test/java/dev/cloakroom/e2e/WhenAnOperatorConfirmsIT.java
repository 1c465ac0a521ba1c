package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.EventQuery;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.TerminationPreview;
import dev.cloakroom.protocol.Transaction;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The node does exactly what an operator has confirmed, and a command's exit status reports the result. */
class WhenAnOperatorConfirmsIT {
    private static final String ADMIN = "admin-0123456789abcdef";
    private static final String ACME = "acme-0123456789abcdef";
    private static final Selection AT_DOWN = Selection.all().outlet("down");

    private static NodeProcess node;
    private static Cloakroom admin;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                inboxes: { both: {}, down: {}, kept: { keep: 1h }, nowhere: {}, paused: {} }
                outlets:
                  down: { type: folder, path: down, retry: { attempts: 1 }, filter: "inbox IN ('both', 'down', 'kept')" }
                  slow: { type: folder, path: slow, retry: { delay: 1h }, filter: inbox = 'both' }
                  paused: { type: folder, path: paused, filter: inbox = 'paused' }
                tokens:
                  acme: { secrets: [%s], allow: ["send:nowhere"] }
                  admin: { secrets: [%s], allow: [admin] }
                """.formatted(ACME, ADMIN));
        admin = node.client.withToken(ADMIN);
        admin.pause("paused");
        PathUtils.deleteDirectory(node.home.resolve("down"));
        PathUtils.deleteDirectory(node.home.resolve("slow"));
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void terminateWhatIsSuspended() throws IOException {
        admin.terminateAll(Selection.all());
    }

    @Test
    void aTerminationIsRefusedIfItWouldNowDeleteAPayloadThatThePreviewKept() throws Exception {
        suspended("down");
        suspended("kept");
        Message shared = suspended("both");
        TerminationPreview all = admin.previewTerminateAll(AT_DOWN);
        TerminationPreview one = admin.previewTerminate(shared.id(), AT_DOWN);
        assertThat(List.of(all, one))
                .extracting(TerminationPreview::count, TerminationPreview::deletedPayloads)
                .containsExactly(tuple(3L, 1L), tuple(1L, 0L));

        admin.terminate(shared.id(), Selection.all().outlet("slow"));

        assertStale(() -> admin.terminateAll(AT_DOWN.confirm(all.confirmation())));
        assertStale(() -> admin.terminate(shared.id(), AT_DOWN.confirm(one.confirmation())));
        assertThat(admin.status().outlets().get("down").suspended()).isEqualTo(3);
        assertThat(admin.previewTerminateAll(AT_DOWN).deletedPayloads()).isEqualTo(2);
    }

    @Test
    void aConfirmationCoversEveryPageAndNothingThatIsSuspendedLater() throws Exception {
        String form = "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\nx\r\n".repeat(250) + "--b--";
        node.request(
                "POST",
                "/v1/inboxes/nowhere",
                form.getBytes(StandardCharsets.UTF_8),
                "Content-Type",
                "multipart/form-data; boundary=b",
                "Authorization",
                "Bearer " + ADMIN);
        PackagedProduct.Result preview = run("terminate --all");
        assertThat(preview.status()).isEqualTo(2);
        assertThat(preview.out()).contains("250 suspended deliveries", "deletes 250 payloads");
        Message late = admin.send("nowhere", parcel());

        String code = preview.err().strip().replaceFirst(".* ", "");
        assertThat(run("terminate --all --confirm " + code).ok()).startsWith("Terminated 250 ");
        assertThat(admin.message(late.id()).staged()).isTrue();
    }

    @Test
    void aCommitOrRollbackIsRefusedIfAnotherUploadHasJoined() throws Exception {
        OpenTransaction open = node.client.withToken(ACME).begin();
        UUID id = open.id();
        open.send("nowhere", parcel());
        String listed = run("transactions").ok().strip().replaceFirst("(?s).* ", "");
        open.send("nowhere", parcel());

        assertThat(run("transactions commit " + id + " --confirm " + listed))
                .matches(result -> result.status() == 1 && result.err().contains("is open and has 2 uploads"));
        assertStale(() -> admin.rollback(id, listed));

        String current = admin.transaction(id).confirmation();
        assertThat(admin.commit(id, current).state()).isEqualTo(Transaction.Phase.COMMITTED);
        assertThat(admin.commit(id, current).messages()).as("a repeat").hasSize(2);
        assertStale(() -> admin.commit(id, listed));
    }

    @Test
    @Tag("long")
    void atATerminalARollbackAsksFirst() throws Exception {
        OpenTransaction open = admin.begin("nightly");
        open.send("nowhere", parcel());
        String command =
                " | script -qec '$CLOAKROOM transactions rollback " + open.id() + " --token " + ADMIN + "' /dev/null";

        assertThat(node.shell("echo n" + command).out())
                .contains("This deletes 1 upload of the open transaction nightly.", "Nothing was done.");
        assertThat(node.shell("echo y" + command).ok()).contains("is rolled-back");
    }

    @Test
    void theJournalNamesAnAdminWhoSettlesAnothersTransaction() throws Exception {
        Cloakroom acme = node.client.withToken(ACME);
        UUID committed = acme.begin().id();
        UUID rolledBack = acme.begin().id();
        UUID own = acme.begin().commit().id();
        admin.commit(committed);
        admin.commit(committed);
        admin.rollback(rolledBack);

        List<Event> events = admin.journal()
                .events(EventQuery.all().topic("cloakroom.node").fromStart())
                .items();
        assertThat(events)
                .filteredOn(event -> event.text().matches(".*(" + committed + "|" + rolledBack + "|" + own + ").*"))
                .extracting(Event::step, Event::actor)
                .containsExactly(tuple("transaction-committed", "admin"), tuple("transaction-rolled-back", "admin"));
    }

    @Test
    void aRetryFailsForAMessageThatStillHasNoOutlet() throws Exception {
        Message unwanted = admin.send("nowhere", parcel());
        suspended("down");

        assertThat(run("retry " + unwanted.id()))
                .matches(result -> result.status() == 1 && result.err().contains("No outlet's filter takes it"));
        PackagedProduct.Result all = run("retry --all");
        assertThat(all.status()).isOne();
        assertThat(all.out()).startsWith("Retried 1 suspended delivery");
        assertThat(all.err()).startsWith("1 stays suspended with no outlet");
        await().until(() -> admin.status().outlets().get("down").suspended() == 1);
    }

    @Test
    @Tag("long")
    void aResendThatSkipsASuspendedDeliveryFails() throws Exception {
        Message message = suspended("both");
        admin.terminate(message.id(), Selection.all().outlet("slow"));

        assertThat(run("resend " + message.id()))
                .matches(result -> result.status() == 1 && result.err().contains("suspended at outlet down"));
        assertThat(admin.journal().history(message.id()))
                .extracting(Event::step)
                .contains("resent");
        admin.terminate(message.id(), Selection.all());
    }

    @Test
    void aPausedOutletIsNamedToReadersOnly() throws Exception {
        // A consumer of the route may still take one message in the receive call that the pause finds running.
        Message message = await().until(
                        () -> admin.await(admin.send("paused", parcel()).id(), Duration.ofSeconds(1)),
                        sent -> sent.state() == State.PENDING);

        assertThat(node.get("/console/self", "Authorization", "Bearer " + ACME).body())
                .asString()
                .contains("\"paused\":[]");
        assertThat(run("show " + message.id()).ok()).contains("pending (the outlet is paused)");
        assertThat(run("retry " + message.id()).err()).contains("waits, because outlet paused is paused");
    }

    @Test
    void aMisspeltNameIsAnErrorAndNotAnEmptyList() throws Exception {
        assertThat(run("list --outlet dwon"))
                .matches(result -> result.status() == 1 && result.err().contains("no outlet named \"dwon\""));
        assertThat(run("list --inbox bth").status()).isOne();
        assertThat(run("list --outlet down --name none").ok()).hasLineCount(1);
    }

    @Test
    @Tag("long")
    void aResultThatCannotBeWrittenIsAFailure() throws Exception {
        assertThat(node.shell("$CLOAKROOM list --json --token " + ADMIN + " > /dev/full")
                        .status())
                .isOne();
        node.shell("$CLOAKROOM list --token " + ADMIN + " | true").ok();
    }

    @Test
    void aRetryThatFailsAgainDoesNotResetWhenTheProblemBegan() throws Exception {
        Message message = suspended("down");
        String began = stuckSince();

        for (int retry = 0; retry < 2; retry++) {
            admin.retry(message.id(), Selection.all());
            admin.await(message.id(), Duration.ofMinutes(1));
            assertThat(stuckSince()).isEqualTo(began);
        }
    }

    private static String stuckSince() throws Exception {
        return NodeProcess.json(node.get("/console/overview", "Authorization", "Bearer " + ADMIN), JsonNode.class)
                .requiredAt("/stuck/0/stuck/since")
                .asText();
    }

    /** Sends a message, and waits until it is suspended at the outlet {@code down}. */
    private static Message suspended(String inbox) throws IOException {
        UUID id = admin.send(inbox, parcel()).id();
        return await().until(() -> admin.message(id), message -> message.state() == State.SUSPENDED);
    }

    private static Parcel parcel() {
        return Parcel.of(new ByteArrayInputStream(new byte[3]));
    }

    private static PackagedProduct.Result run(String command) throws Exception {
        return node.run((command + " --token " + ADMIN).split(" ", -1));
    }

    private static void assertStale(ThrowingCallable request) {
        assertThatThrownBy(request)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        error -> assertThat(error.problem().code()).isEqualTo("stale-confirmation"));
    }
}
