package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.Tally;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fan-out, rules and operator commands. The outlet {@code down} has no folder until a test creates it. */
class WhenDeliveriesAreStuckIT {
    private static final byte[] BYTES = PackagedProduct.bytes(300_000);
    private static final String YAML = NodeProcess.BROKER + """
            inboxes:
              both: {}
              down: {}
              later: {}
              ruled: {}
              sorted: {}
              kept: { keep: forever }
              held: { publish: false }
            rules:
              - { when: "inbox = 'ruled' AND retries < 2 AND category = 'transient'", then: retry }
              - { when: "name = 'hopeless' AND attempts = 3 AND outlet = 'down'", then: terminate }
              - { when: "name = 'tomorrow' AND code = 'folder-missing'", then: retry, after: 1d }
              - { when: "name = 'tomorrow'", then: terminate }
            outlets:
              up:
                type: folder
                path: up
                ifExists: rename
                filter: >
                  inbox IN ('both', 'kept', 'held')
                  OR (name LIKE '%.csv' AND size > 2 AND sender = 'acme' AND prop_region = 'eu')
              down: { type: folder, path: down, ifExists: rename, retry: { attempts: 1 }, filter: "inbox IN ('both', 'down', 'ruled')" }
              later: { type: folder, path: down, retry: { delay: 1h }, filter: inbox = 'later' }
            """;

    private static NodeProcess node;
    private static Path down;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(YAML);
        down = node.home.resolve("down");
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @BeforeEach
    void removeTheFolder() throws IOException {
        if (Files.exists(down)) {
            Files.move(down, node.home.resolve("down-" + UUID.randomUUID()));
        }
    }

    @AfterEach
    void nothingStaysStaged() throws IOException {
        node.client.terminateAll(Selection.all());
        node.awaitEmptyStores();
    }

    @Test
    void oneOutletDeliversWhileTheOtherWaitsForItsRetry() throws Exception {
        try (CloudEventConsumer nacks =
                CloudEventConsumer.notifications(node, "outcome = 'nack' AND name = 'shared'")) {
            Message message = node.send("both", "shared", BYTES);
            String id = message.id().toString();
            CloudEventConsumer.ReceivedEvent nack = nacks.receive();
            await().until(() ->
                    node.client.message(message.id()).deliveries().get(1).state() == State.DELIVERED);

            assertThat(nack.event().getType()).isEqualTo("dev.cloakroom.nack.v1");
            assertThat(nack.data().toString())
                    .contains(id, "\"outlet\":\"down\"", "\"attempts\":1", "folder-missing", "Mount it");
            assertThat(nack.message().getStringProperty("messageId")).isEqualTo(id);
            assertThat(node.home.resolve("up/shared")).hasBinaryContent(BYTES);
            assertThat(node.data("staging/" + id)).hasBinaryContent(BYTES);
            assertThat(node.run("status").ok()).containsPattern("down +folder-missing +1 +293.0 KiB");
            assertThat(node.run("show", id).ok())
                    .containsSubsequence(
                            "outlet down", "suspended", "folder-missing (transient)", "outlet up", "delivered");

            Files.createDirectory(down);
            node.run("retry", id).ok();
            node.awaitEmptyStores();
            assertThat(down.resolve("shared")).hasBinaryContent(BYTES);
            assertThat(PackagedProduct.fileNames(node.home.resolve("up")))
                    .filteredOn(name -> name.startsWith("shared"))
                    .hasSize(1);
            assertThat(node.run("retry", id))
                    .extracting(PackagedProduct.Result::status, PackagedProduct.Result::err)
                    .containsExactly(
                            1,
                            "There is nothing to retry. Message " + id
                                    + " is delivered at outlet down, delivered at outlet up, and its payload is deleted.\n");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "a.csv, 3, acme, eu, delivered",
        "a.txt, 3, acme, eu, suspended",
        "a.csv, 2, acme, eu, suspended",
        "a.csv, 3, other, eu, suspended",
        "a.csv, 3, acme, eu' OR TRUE, suspended"
    })
    void aMessageThatMatchesNoFilterIsSuspended(String name, int size, String sender, String region, String state)
            throws Exception {
        Message message = node.awaitSettled(node.client.send(
                "sorted",
                Parcel.of(new ByteArrayInputStream(new byte[size]))
                        .name(name)
                        .sender(sender)
                        .property("Region", region)));

        assertThat(message.state()).hasToString(state);
        assertThat(node.client.status().suspended())
                .isEqualTo(
                        state.equals("delivered")
                                ? List.of()
                                : List.of(new Status.Suspended(null, "no-outlet", 1, size)));
    }

    @Test
    void theFirstRuleThatMatchesDecides() throws Exception {
        Message unruled = node.send("ruled", "unruled", BYTES);
        Message hopeless = node.send("ruled", "hopeless", BYTES);
        Message tomorrow = node.send("down", "tomorrow", BYTES);

        await().untilAsserted(() -> assertThat(Stream.of(delivery(unruled), delivery(hopeless), delivery(tomorrow)))
                .extracting(Delivery::state, Delivery::attempts, Delivery::retries)
                .containsExactly(
                        tuple(State.SUSPENDED, 3, 2), tuple(State.TERMINATED, 3, 2), tuple(State.PENDING, 1, 1)));
        assertThat(delivery(tomorrow).nextAttemptAt()).isAfter(Instant.now().plus(Duration.ofHours(23)));
        assertThat(node.client.message(hopeless.id()).staged()).isFalse();

        node.client.retry(unruled.id(), Selection.all());
        await().untilAsserted(() -> assertThat(delivery(unruled))
                .extracting(Delivery::state, Delivery::attempts)
                .containsExactly(State.SUSPENDED, 6));
        node.client.terminate(tomorrow.id(), Selection.all());
    }

    @Test
    void retryStartsAScheduledAttemptAtOnce() throws Exception {
        Message message = node.send("later", "early", BYTES);
        await().until(() -> delivery(message).nextAttemptAt() != null);
        Files.createDirectory(down);

        assertThat(node.client.retryAll(Selection.all()).count()).isZero();
        assertThat(node.awaitDelivery(node.client.retry(message.id(), Selection.all())))
                .extracting(Delivery::state, Delivery::attempts)
                .containsExactly(State.DELIVERED, 2);
    }

    @Test
    void terminatingAllActsOnlyWhenConfirmedAndOnlyOnWhatMatches() throws Exception {
        Message lost = node.awaitSettled(node.send("down", "lost", BYTES));
        Message unwanted = node.send("sorted", "unwanted", new byte[5]);

        PackagedProduct.Result unconfirmed = node.run("terminate", "--all", "--json");
        assertThat(unconfirmed.status()).isEqualTo(2);
        assertThat(unconfirmed.out()).startsWith("{\"count\":2,\"bytes\":300005,\"deletedPayloads\":2,");
        assertThat(node.run("terminate", "--all", "--yes", "--dry-run").ok()).startsWith("Would terminate 2 ");
        assertThat(node.client.terminate(lost.id(), Selection.all().dryRun())).isEqualTo(lost);
        assertThat(node.client.retryAll(Selection.all().outlet("down").dryRun()))
                .isEqualTo(new Tally(1, 300_000));
        assertThat(node.client.terminateAll(Selection.all().outlet("up"))).isEqualTo(new Tally(0, 0));
        assertThat(node.client.message(lost.id())).isEqualTo(lost);

        assertThat(node.run("terminate", "--all", "--yes", "--code", "folder-missing")
                        .ok())
                .startsWith("Terminated 1 ");
        assertThat(node.client.message(lost.id()))
                .extracting(Message::state, Message::staged)
                .containsExactly(State.TERMINATED, false);
        assertThat(node.client.message(unwanted.id()).staged()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/suspended/terminate?outlet=dwon, '', not-found",
        "/v1/suspended/terminate?dryrun=true, '', bad-request",
        "/v1/suspended/terminate, dryRun=true, bad-request",
        "/v1/outlets/dwon/pause, '', not-found",
        "/v1/messages/ID/terminate?outlet=up, '', wrong-state",
        "/v1/messages/ID/resend, '', wrong-state",
        "/v1/messages/ID/resend?outlet=dwon, '', not-found"
    })
    void aMistypedRequestChangesNothing(String path, String body, String code) throws Exception {
        Message message = node.awaitSettled(node.send("down", "precious", BYTES));

        assertThat(NodeProcess.problem(node.post(path.replace("ID", message.id().toString()), body))
                        .code())
                .isEqualTo(code);
        assertThat(node.client.message(message.id())).isEqualTo(message);
    }

    @Test
    void aWebPageCannotOperateTheNode() throws Exception {
        Message message = node.awaitSettled(node.send("down", "precious", BYTES));

        assertThat(node.shell("for header in 'Origin: https://page.example' 'Origin: null' 'Host: page.example'; do"
                                + " curl -s -X POST -H \"$header\" $CLOAKROOM_URL/v1/suspended/terminate; done")
                        .ok()
                        .lines())
                .hasSize(3)
                .allMatch(answer -> answer.contains("\"forbidden\""));
        assertThat(node.client.message(message.id())).isEqualTo(message);
    }

    @Test
    void aKeptPayloadIsResentUnderANewIdUntilItIsFreed() throws Exception {
        Message message = node.awaitSettled(node.send("kept", "again", BYTES));
        String id = message.id().toString();
        Files.delete(node.home.resolve("up/again"));

        node.run("resend", id).ok();
        assertThat(node.awaitDelivery(message).id())
                .isNotEqualTo(message.deliveries().get(0).id());
        assertThat(node.home.resolve("up/again")).hasBinaryContent(BYTES);
        assertThat(node.awaitSettled(node.client.resend(message.id(), "down")).deliveries())
                .extracting(Delivery::state)
                .containsExactly(State.SUSPENDED, State.DELIVERED);
        assertThat(node.client
                        .terminate(message.id(), Selection.all().outlet("down"))
                        .staged())
                .isTrue();

        assertThat(node.run("terminate", id).ok()).contains("delivered at up, and its payload is deleted");
        assertThat(node.run("resend", id).err()).contains("nothing to resend", "payload is deleted");
    }

    @Test
    void aHeldMessageIsRoutedByRetryAndFreedByTerminate() throws Exception {
        Message routed = node.send("held", "routed", BYTES);
        Message freed = node.send("held", "freed", BYTES);

        assertThat(node.client.terminateAll(Selection.all()).count()).isZero();
        assertThat(node.awaitSettled(node.client.retry(routed.id(), Selection.all()))
                        .state())
                .isEqualTo(State.DELIVERED);
        assertThat(node.client.terminate(freed.id(), Selection.all()))
                .extracting(Message::state, Message::staged)
                .containsExactly(State.TERMINATED, false);
    }

    @Test
    @Tag("long")
    void aPauseAndAChangeOfOutletsSurviveARestart() throws Exception {
        node.run("pause", "up").ok();
        Message paused = node.send("both", "paused", BYTES);
        Message orphan = node.send("later", "orphan", BYTES);
        Message unwanted = node.send("sorted", "unwanted", BYTES);
        await().until(() -> delivery(orphan).attempts() == 1);
        node.kill();
        node.configure(YAML.replace("later: { type: folder, path: down", "fresh: { type: folder, path: fresh")
                .replace("= 'later'", "= 'sorted'"));
        node.start();

        assertThat(delivery(orphan).error().code()).isEqualTo("no-outlet");
        assertThat(node.run("retry", orphan.id().toString()).err()).contains("the removed outlet later");
        assertThat(node.client.retryAll(Selection.all().code("no-outlet")).count())
                .isOne();
        assertThat(node.awaitDelivery(unwanted))
                .extracting(Delivery::outlet, Delivery::state)
                .containsExactly("fresh", State.DELIVERED);
        assertThat(node.run("status").ok()).containsPattern("up +1 +0 .* paused");
        assertThat(node.home.resolve("up/paused")).doesNotExist();

        node.run("resume", "up").ok();
        await().until(() -> node.client.message(paused.id()).deliveries().get(1).state() == State.DELIVERED);
        node.stop();
        node.configure(YAML);
        node.start();
        assertThat(node.awaitSettled(node.client.retry(orphan.id(), Selection.all()))
                        .state())
                .isEqualTo(State.DELIVERED);
        assertThat(PackagedProduct.fileNames(down)).containsExactly("orphan");
    }

    @Test
    @Tag("long")
    void aDeferredRetryStaysOffTheBrokerUntilItIsDueAndSurvivesAKill() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess other = NodeProcess.started(
                        servers.yaml() + "outlets: { out: { type: folder, path: out, retry: { delay: 15s } } }")) {
            Files.writeString(other.home.resolve("out/taken"), "in the way");
            Message message = other.send("default", "taken", BYTES);
            await().until(() ->
                    other.client.message(message.id()).deliveries().get(0).attempts() == 1);

            await().atMost(Duration.ofSeconds(5))
                    .until(() ->
                            servers.broker.locateQueue("cloakroom.outlet.out").getMessageCount() == 0);
            other.kill();
            Files.delete(other.home.resolve("out/taken"));
            assertThat(other.start().awaitDelivery(message))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 2);
        }
    }

    @Test
    @Tag("long")
    void aStopInTheMiddleOfATransferLeavesItsPlaceholderOnAnExternalBroker(@TempDir Path folder) throws Exception {
        try (ExternalServers servers = new ExternalServers();
                LocalHttpReceiver partner = new LocalHttpReceiver(folder.resolve("partner"));
                NodeProcess other = NodeProcess.started(servers.yaml()
                        + "outlets: { out: { type: http, idleTimeout: 10m, url: '" + partner.url() + "/{name}' } }")) {
            partner.pausePerMib = Duration.ofMinutes(10);
            Message message = other.send("default", "stalled", BYTES);
            await().until(() -> !partner.requests.isEmpty());

            assertThat(other.stop()).isZero();
            partner.pausePerMib = Duration.ZERO;
            assertThat(other.start().awaitDelivery(message))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 1);
            assertThat(partner.folder.resolve("stalled")).hasBinaryContent(BYTES);
        }
    }

    private static Delivery delivery(Message message) throws IOException {
        return node.client.message(message.id()).deliveries().get(0);
    }

    @Test
    void aDeliveryThatIsSuspendedAfterThePreviewIsNotTerminated() throws Exception {
        Message early = node.awaitSettled(node.send("down", "asked-about", new byte[1]));
        Instant previewTime = Instant.now();
        await().until(() -> Instant.now().isAfter(previewTime.plusMillis(2)));
        node.awaitSettled(node.client.retry(early.id(), Selection.all()));

        node.post("/v1/suspended/terminate?code=folder-missing&before=" + previewTime, "");
        assertThat(node.client.message(early.id()).staged()).isTrue();
        node.client.terminate(early.id(), Selection.all());
    }
}
