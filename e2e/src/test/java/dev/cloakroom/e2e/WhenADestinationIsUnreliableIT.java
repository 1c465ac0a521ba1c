package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.sql.Catalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Late and repeated deliveries, and SFTP accounts with few permissions. Each outlet suspends a delivery at its first
 * failure.
 */
class WhenADestinationIsUnreliableIT {
    private static NodeProcess node;
    private static LocalSftpServer bank;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("");
        bank = new LocalSftpServer(node.home);
        String server = "type: sftp, url: '" + bank.url() + "', knownHosts: known_hosts, ";
        String sftp = server + "key: id, ";
        Map<String, String> outlets = Map.of(
                "folder", "type: folder, path: folder, ifExists: overwrite",
                "overwrite", sftp + "ifExists: overwrite",
                "fail", sftp + "ifExists: fail",
                "rename", sftp + "ifExists: rename",
                "careless", sftp + "ifExists: fail",
                "norename", sftp + "ifExists: fail",
                "direct", sftp + "tempFile: false",
                "locked", server + "password: outdated",
                "queue", "type: queue");
        StringBuilder yaml = new StringBuilder(
                NodeProcess.BROKER + "inboxes: { " + String.join(", ", outlets.keySet()) + " }\noutlets:\n");
        outlets.forEach((name, keys) -> yaml.append(
                "  %s: { %s, filter: inbox = '%s', retry: { attempts: 1 } }\n".formatted(name, keys, name)));
        node.configure(yaml.toString());
        node.start();
    }

    @AfterEach
    void restorePermissions() {
        bank.denied.clear();
        bank.renameReplaces = false;
    }

    @AfterAll
    static void stop() throws Exception {
        bank.close();
        node.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "overwrite"})
    void aLateOlderVersionDoesNotReplaceTheNewerOne(String outlet) throws Exception {
        Message older = suspended(outlet, "late", "one");
        Message newer = delivered(outlet, "late", "two");

        assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
        assertThat(folder(outlet).resolve("late")).hasContent("two");
        assertThat(steps(older, "superseded"))
                .singleElement()
                .asString()
                .contains(newer.id().toString());

        delivered(outlet, "late", "three");
        assertThat(folder(outlet).resolve("late")).hasContent("three");
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "overwrite"})
    void anOlderVersionIsWrittenIfTheNewerOneWasTakenAway(String outlet) throws Exception {
        Message older = suspended(outlet, "taken", "one");
        delivered(outlet, "taken", "two");
        Files.delete(folder(outlet).resolve("taken"));

        assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
        assertThat(folder(outlet).resolve("taken")).hasContent("one");
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "overwrite"})
    void aVersionThatWasTakenAwaySupersedesNoOther(String outlet) throws Exception {
        Message first = suspended(outlet, "between", "one");
        Message second = suspended(outlet, "between", "two");
        delivered(outlet, "between", "three");
        Files.delete(folder(outlet).resolve("between"));

        assertThat(retry(first).state()).isEqualTo(State.DELIVERED);
        assertThat(retry(second).state()).isEqualTo(State.DELIVERED);
        assertThat(folder(outlet).resolve("between")).hasContent("two");
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "overwrite"})
    void aVersionFromBeforeTheUpgradeReplacesNoFileOfUnknownAge(String outlet) throws Exception {
        Message older = suspended(outlet, "upgraded", "one");
        Message newer = delivered(outlet, "upgraded", "two");
        // The migration leaves two messages of release 0.1.0 in this state.
        node.database().useHandle(handle -> {
            handle.execute("UPDATE cloakroom.message SET sequence_number = -1 WHERE id = ?", older.id());
            handle.execute("DELETE FROM cloakroom.delivered_file WHERE message = ?", newer.id());
        });

        assertThat(retry(older).error().description()).contains("may be newer than this message");
        assertThat(folder(outlet).resolve("upgraded")).hasContent("two");

        Files.delete(folder(outlet).resolve("upgraded"));
        assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
        assertThat(folder(outlet).resolve("upgraded")).hasContent("one");
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "overwrite"})
    void ofConcurrentVersionsTheLastSentStays(String outlet) throws Exception {
        node.client.pause(outlet);
        List<Message> versions = new ArrayList<>();
        for (int megabytes : List.of(1, 1, 1, 1, 8, 4, 2)) {
            versions.add(node.send(outlet, "race", new byte[megabytes << 20]));
        }
        versions.add(send(outlet, "race", "last"));
        node.client.resume(outlet);

        for (Message version : versions) {
            assertThat(node.awaitDelivery(version).error()).isNull();
        }
        assertThat(folder(outlet).resolve("race")).hasSize(4).hasContent("last");
    }

    @Test
    void theOrderDoesNotDependOnTheClockOfTheNodeThatReceived() throws Exception {
        Message older = suspended("folder", "skew", "one");
        node.database()
                .useHandle(handle -> handle.execute(
                        "UPDATE cloakroom.message SET received_at = now() + interval '1 hour' WHERE id = ?",
                        older.id()));
        delivered("folder", "skew", "two");

        assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
        assertThat(folder("folder").resolve("skew")).hasContent("two");
    }

    @Test
    void ofSeveralVersionsInOneFormTheLastStays() throws Exception {
        node.shell("for i in 1 2 3 4 5 6; do printf $i >v$i; files+=(-F \"file=@v$i;filename=form\"); done; "
                        + "curl -fsS \"${files[@]}\" $CLOAKROOM_URL/v1/inboxes/folder")
                .ok();

        assertThat(node.messagesNamed("form"))
                .hasSize(6)
                .allSatisfy(version ->
                        assertThat(node.awaitDelivery(version).error()).isNull());
        assertThat(folder("folder").resolve("form")).hasContent("6");
    }

    @Test
    void theRecordOfAFileIsKeptWhileAnOlderMessageWaits() throws Exception {
        // Any older payload keeps the records, so end the deliveries that other tests have left.
        for (Message pending :
                node.client.messages(Query.all().state(State.PENDING)).items()) {
            node.client.terminate(pending.id(), Selection.all());
        }
        node.client.terminateAll(Selection.all());
        Message older = suspended("folder", "purged", "one");
        Message newer = delivered("folder", "purged", "two");
        try (Handle database = node.database().open()) {
            PGSimpleDataSource connection = new PGSimpleDataSource();
            connection.setUrl(database.getConnection().getMetaData().getURL());
            connection.setUser("cloakroom");
            connection.setPassword(
                    Files.readString(node.data("postgres/password")).strip());
            Runnable purge = () -> Catalog.open(connection, connection, "test")
                    .deliveredFiles()
                    .purge(Instant.now());
            await().until(() -> !node.client.message(newer.id()).staged());
            purge.run();

            assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
            assertThat(folder("folder").resolve("purged")).hasContent("two");
            await().untilAsserted(() -> {
                purge.run();
                assertThat(database.select("SELECT name FROM cloakroom.delivered_file")
                                .mapTo(String.class)
                                .list())
                        .isEmpty();
            });
        }
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"after log", "after commit folder"})
    void aCrashInTheNewerVersionsCommitDoesNotLetTheOlderOneReplaceIt(String step) throws Exception {
        try (NodeProcess own = new NodeProcess(
                "outlets: { out: { type: folder, path: out, ifExists: overwrite, retry: { attempts: 1 } } }")) {
            CrashPoint.install(own);
            own.start();
            Path away = Files.move(own.home.resolve("out"), own.home.resolve("away"));
            Message older = own.awaitSettled(own.send("default", "a", "one".getBytes(UTF_8)));
            Files.move(away, own.home.resolve("out"));
            own.client.pause("out");
            own.send("default", "a", "two".getBytes(UTF_8));
            CrashPoint.arm(own, "send " + step);
            own.client.resume("out");
            assertThat(own.awaitExit()).isEqualTo(CrashTrigger.STATUS);
            own.start();

            assertThat(own.awaitDelivery(own.client.retry(older.id(), Selection.all()))
                            .state())
                    .isEqualTo(State.DELIVERED);
            assertThat(own.home.resolve("out/a")).hasContent("two");
        }
    }

    @Test
    void anOlderVersionWaitsWhileTheNewerOnesRenameIsUnconfirmed() throws Exception {
        Message older = suspended("overwrite", "doubt", "one");
        Message newer = interrupted("overwrite", "doubt", "two");

        assertThat(retry(older).error())
                .asString()
                .contains("file-exists", newer.id().toString());
        assertThat(bank.folder.resolve("doubt")).hasContent("two");
        assertThat(retry(newer).state()).isEqualTo(State.DELIVERED);
        assertThat(retry(older).state()).isEqualTo(State.DELIVERED);
        assertThat(bank.folder.resolve("doubt")).hasContent("two");
    }

    @ParameterizedTest
    @ValueSource(strings = {"fail", "rename"})
    void aRepeatRecognisesItsOwnFile(String outlet) throws Exception {
        String name = "own-" + outlet;
        Message message = interrupted(outlet, name, "mine");

        assertThat(retry(message).state()).isEqualTo(State.DELIVERED);
        assertThat(PackagedProduct.fileNames(bank.folder))
                .filteredOn(file -> file.startsWith(name))
                .containsExactly(name);
    }

    @Test
    void aRepeatDoesNotMistakeAnotherFileOfTheSameSizeForItsOwn() throws Exception {
        Message message = interrupted("rename", "swapped", "mine");
        Files.writeString(bank.folder.resolve("swapped"), "your");

        assertThat(retry(message).state()).isEqualTo(State.DELIVERED);
        assertThat(bank.folder.resolve("swapped")).hasContent("your");
        assertThat(bank.folder.resolve("swapped-" + message.id())).hasContent("mine");
        assertThat(steps(message, "renamed")).singleElement().asString().contains("swapped-" + message.id());
    }

    @Test
    @Tag("long")
    void aRepeatAfterACrashRecognisesItsOwnFile() throws Exception {
        Semaphore killed = new Semaphore(0);
        bank.afterRename.set(session -> killed.acquireUninterruptibly());
        Message message = send("fail", "crash", "mine");
        await().until(() -> Files.exists(bank.folder.resolve("crash")));
        node.kill();
        killed.release();
        node.start();

        assertThat(node.awaitDelivery(message).state()).isEqualTo(State.DELIVERED);
        assertThat(bank.folder.resolve("crash")).hasContent("mine");
    }

    @Test
    void aServerThatForbidsReopeningAFileGetsTheFile() throws Exception {
        bank.denied.add("reopen");
        delivered("fail", "once", "one");

        assertThat(bank.folder.resolve("once")).hasContent("one");
    }

    @Test
    void anAccountWithoutStatDeliversAndReplacesNothing() throws Exception {
        bank.denied.addAll(List.of("stat", "read"));
        delivered("fail", "blind", "one");

        assertThat(node.awaitDelivery(send("fail", "blind", "two")).error().code())
                .isEqualTo("file-exists");
        Message renamed = delivered("rename", "blind", "three");
        assertThat(bank.folder.resolve("blind")).hasContent("one");
        assertThat(bank.folder.resolve("blind-" + renamed.id())).hasContent("three");
        delivered("overwrite", "blind", "four");
        assertThat(bank.folder.resolve("blind")).hasContent("four");
    }

    @Test
    void aFailedWriteIsNoticedWithoutStat() throws Exception {
        bank.denied.addAll(List.of("stat", "write"));

        assertThat(node.awaitDelivery(send("fail", "unwritten", "one")).error().code())
                .isEqualTo("io-error");
        assertThat(bank.folder.resolve("unwritten")).doesNotExist();
    }

    @Test
    void nothingIsSentToAServerThatWouldSilentlyReplaceAFile() throws Exception {
        Files.writeString(bank.folder.resolve("theirs"), "theirs");
        bank.denied.add("stat");
        bank.renameReplaces = true;

        assertThat(node.awaitDelivery(send("careless", "theirs", "ours")).error())
                .asString()
                .contains("would replace");
        assertThat(bank.folder.resolve("theirs")).hasContent("theirs");
    }

    @Test
    void aDeniedRenameCostsOneTransferAndIsExplained() throws Exception {
        bank.denied.addAll(List.of("rename", "remove"));
        Message message = send("norename", "denied", "one");
        assertThat(node.awaitDelivery(message).error()).asString().contains("may not rename", "tempFile");
        long written = bank.bytesWritten.get();

        assertThat(retry(message).error()).asString().contains("rename", "tempFile");
        assertThat(bank.bytesWritten).hasValue(written);

        bank.denied.clear();
        assertThat(retry(message).state()).isEqualTo(State.DELIVERED);
    }

    @Test
    void withoutATempFileOnlyTheRightToCreateIsNeeded() throws Exception {
        bank.denied.addAll(List.of("stat", "read", "reopen", "hidden", "rename", "remove"));
        delivered("direct", "dropped", "one");

        assertThat(node.awaitDelivery(send("direct", "dropped", "two")).error().code())
                .isEqualTo("file-exists");
        assertThat(bank.folder.resolve("dropped")).hasContent("one");
    }

    @Test
    void aBacklogDoesNotRepeatARefusedLogin() throws Exception {
        node.client.pause("locked");
        List<Message> backlog = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            backlog.add(send("locked", "locked" + i, "x"));
        }
        node.client.resume("locked");

        for (Message message : backlog) {
            assertThat(node.awaitDelivery(message).error()).asString().contains("unreachable", "refuses the login");
        }
        // One login offers the password by two methods.
        assertThat(bank.passwordsReceived).hasSizeBetween(1, 2);
    }

    @Test
    void aPlaceholderHasTheCloudEventsContentType() throws Exception {
        PackagedProduct.requirePython("proton");
        PackagedProduct.requirePython("stomp");
        send("queue", "a", "x");
        send("queue", "b", "x");

        String printed = PackagedProduct.exec(
                        node.home,
                        Map.of(),
                        List.of(PackagedProduct.PYTHON, "-c", """
                import queue, stomp, sys
                from proton.utils import BlockingConnection
                amqp = BlockingConnection("127.0.0.1:" + sys.argv[1], timeout=30)
                receiver = amqp.create_receiver("queue")
                print(receiver.receive(timeout=30).content_type)
                receiver.accept()
                receiver.close()
                amqp.close()
                heard = queue.Queue()
                class Listener(stomp.ConnectionListener):
                    def on_message(self, frame): heard.put(frame.headers.get("content-type"))
                connection = stomp.Connection12([("127.0.0.1", int(sys.argv[1]))])
                connection.set_listener("", Listener())
                connection.connect(wait=True)
                connection.subscribe("queue://queue", id="1")
                print(heard.get(timeout=30))
                """, Integer.toString(node.brokerPort)))
                .ok();

        assertThat(printed.lines()).hasSize(2).allMatch(type -> type.startsWith("application/cloudevents+json"));
    }

    private static Path folder(String outlet) {
        return outlet.equals("folder") ? node.home.resolve("folder") : bank.folder;
    }

    private static Message send(String outlet, String name, String text) throws IOException {
        return node.send(outlet, name, text.getBytes(UTF_8));
    }

    private static Message delivered(String outlet, String name, String text) throws IOException {
        Message message = send(outlet, name, text);
        assertThat(node.awaitDelivery(message))
                .extracting(Delivery::state, Delivery::error)
                .containsExactly(State.DELIVERED, null);
        return message;
    }

    /** Sends a message while the outlet's folder is missing. */
    private static Message suspended(String outlet, String name, String text) throws IOException {
        Path away = Files.move(folder(outlet), node.home.resolve("away"));
        Message message = send(outlet, name, text);
        State state = node.awaitDelivery(message).state();
        Files.move(away, folder(outlet));
        assertThat(state).isEqualTo(State.SUSPENDED);
        return message;
    }

    /** Sends a message, and closes the connection between the rename and its response. */
    private static Message interrupted(String outlet, String name, String text) throws IOException {
        bank.afterRename.set(session -> session.getIoSession().close(true));
        Message message = send(outlet, name, text);
        assertThat(node.awaitDelivery(message).state()).isEqualTo(State.SUSPENDED);
        assertThat(bank.folder.resolve(name)).hasContent(text);
        return message;
    }

    private static Delivery retry(Message message) throws IOException {
        return node.awaitDelivery(node.client.retry(message.id(), Selection.all()));
    }

    private static List<String> steps(Message message, String step) throws IOException {
        return node.client.journal().history(message.id()).stream()
                .filter(event -> step.equals(event.step()))
                .map(Event::text)
                .toList();
    }
}
