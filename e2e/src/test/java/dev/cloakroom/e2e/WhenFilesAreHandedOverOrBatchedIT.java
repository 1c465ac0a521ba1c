package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Handover of staged files, and deliveries that share a transaction. */
class WhenFilesAreHandedOverOrBatchedIT {
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                stores: { disk: { type: folder, path: cloakroom-data/staging }, files: { type: folder, path: files, inline: false } }
                inboxes: { default: {}, files: { store: files }, kept: { keep: 1h }, twice: {}, copied: {} }
                outlets:
                  out: { type: folder, path: out, ifExists: rename, filter: "inbox <> 'copied'" }
                  copies: { type: folder, path: copies, handover: false, filter: "inbox IN ('twice', 'copied')" }
                """);
    }

    @AfterAll
    static void stop() throws Exception {
        String log = node.log();
        node.close();
        assertThat(log).doesNotContain("deadlock");
    }

    @Test
    void theLastClaimGetsTheStagedFileItselfAndTheStoreKeepsNoLinkToIt() throws IOException {
        Message message = pausedSend("default");
        Object staged = identity(node.data("staging/" + message.id()));
        node.client.resume("out");

        assertThat(node.awaitSettled(message))
                .extracting(Message::state, Message::staged)
                .containsExactly(State.DELIVERED, false);
        assertThat(identity(node.home.resolve("out/default"))).isEqualTo(staged);
        node.awaitEmptyStores();
        assertThat(Files.getAttribute(node.home.resolve("out/default"), "unix:nlink"))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kept", "twice"})
    void aReceiverCannotChangeAPayloadThatIsStillClaimed(String inbox) throws IOException {
        node.client.pause("copies");
        Message message = node.send(inbox, inbox, PackagedProduct.bytes(40_000));
        await().until(() -> Files.exists(node.home.resolve("out/" + inbox)));
        Files.writeString(node.home.resolve("out/" + inbox), "changed");

        assertThat(node.client.payload(message)).hasBinaryContent(PackagedProduct.bytes(40_000));
        node.client.terminate(message.id(), Selection.all());
        node.client.resume("copies");
        node.awaitEmptyStores();
    }

    @Test
    void aLargePayloadIsHandedOverOnlyIfItIsIntact() throws IOException {
        node.client.pause("out");
        Message message = node.send("default", "damaged", PackagedProduct.bytes(9_000_000));
        try (RandomAccessFile staged =
                new RandomAccessFile(node.data("staging/" + message.id()).toFile(), "rw")) {
            staged.seek(7_000_000);
            staged.writeLong(0);
        } finally {
            node.client.resume("out");
        }

        assertThat(node.awaitDelivery(message).error().code()).isEqualTo("payload-corrupt");
        node.client.terminate(message.id(), Selection.all());
        Message intact = node.awaitSettled(node.send("default", "intact", PackagedProduct.bytes(9_000_000)));
        assertThat(intact).extracting(Message::state, Message::staged).containsExactly(State.DELIVERED, false);
        assertThat(node.home.resolve("out/intact")).hasBinaryContent(PackagedProduct.bytes(9_000_000));
        node.awaitEmptyStores();
    }

    @Test
    void aSmallPayloadHasNoFileUnlessItsStoreTurnsThatOff() throws IOException {
        node.client.pause("out");
        Message inline = node.send("default", "inline", PackagedProduct.bytes(100));
        Message file = node.send("files", "file", PackagedProduct.bytes(100));
        assertThat(node.data("staging/" + inline.id())).doesNotExist();
        Object staged = identity(node.home.resolve("files/" + file.id()));

        node.client.resume("out");
        node.awaitEmptyStores();

        assertThat(node.home.resolve("out/inline")).hasBinaryContent(PackagedProduct.bytes(100));
        assertThat(identity(node.home.resolve("out/file"))).isEqualTo(staged);
    }

    @Test
    void anOutletCanAskForCopies() throws IOException {
        node.client.pause("copies");
        Message message = node.send("copied", "copied", new byte[40_000]);
        Path staged = Files.createLink(node.home.resolve("witness"), node.data("staging/" + message.id()));
        node.client.resume("copies");
        node.awaitEmptyStores();

        assertThat(identity(node.home.resolve("copies/copied"))).isNotEqualTo(identity(staged));
    }

    @Test
    void smallDeliveriesShareTransactionsButFailSeparatelyAndALargeOneHasItsOwn() throws Exception {
        node.client.pause("out");
        Path out = node.home.resolve("out");
        int before = PackagedProduct.fileNames(out).size();
        List<Message> sent = PackagedProduct.inParallel(
                16,
                IntStream.range(0, 200)
                        .<Callable<Message>>mapToObj(i -> () ->
                                node.send("default", "same" + i % 3, PackagedProduct.bytes(i == 100 ? 300_000 : i + 1)))
                        .toList());
        node.database()
                .useHandle(handle -> handle.execute(
                        "UPDATE cloakroom.inline_payload SET bytes = ? WHERE id = ?",
                        new byte[51],
                        sent.get(50).id()));
        node.client.resume("out");

        for (Message message : sent) {
            assertThat(node.awaitDelivery(message))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(message.size() == 51 ? State.SUSPENDED : State.DELIVERED, 1);
        }
        assertThat(PackagedProduct.fileNames(out)).hasSize(before + 199);
        List<String> groups = node.database()
                .withHandle(handle -> handle.select("""
                SELECT string_agg(CAST(size AS text), ' ') FROM cloakroom.delivery d JOIN cloakroom.message m ON m.id = d.message
                WHERE name LIKE 'same_' GROUP BY delivered_by""").mapTo(String.class).list());
        assertThat(groups).hasSizeLessThan(100).contains("300000");
        node.client.terminateAll(Selection.all());
        node.awaitEmptyStores();
    }

    @Test
    void namesThatDifferInCaseDoNotFailEachOtherInAGroup() throws Exception {
        node.client.pause("copies");
        List<Message> sent = new ArrayList<>();
        for (String name : List.of("A1", "a1", "A2", "a2", "A3", "a3", "A4", "a4")) {
            sent.add(node.send("copied", name, new byte[1]));
        }
        node.client.resume("copies");

        for (Message message : sent) {
            assertThat(node.awaitDelivery(message))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 1);
        }
    }

    @Test
    void aPayloadIsDeletedEvenIfItsLogRecordCannotBeRemoved() throws Exception {
        node.database().useHandle(handle -> handle.execute("""
                CREATE FUNCTION public.keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER keep BEFORE DELETE ON cloakroom.transaction_log FOR EACH ROW EXECUTE FUNCTION public.keep()"""));
        try {
            Message message = node.send("copied", "undeletable", new byte[1]);
            await().until(() -> !node.client.message(message.id()).staged());
        } finally {
            node.database().useHandle(handle -> handle.execute("DROP FUNCTION public.keep CASCADE"));
        }
        node.awaitEmptyStores();
    }

    @Test
    void aRangeThatIsOpenDuringAHandoverIsCutOff() throws Exception {
        node.client.pause("out");
        Message message = node.send("default", "ranged", new byte[40 << 20]);
        URLConnection download =
                node.url("/v1/messages/" + message.id() + "/payload").toURL().openConnection();
        download.setRequestProperty("Range", "bytes=1-");
        try (InputStream bytes = download.getInputStream()) {
            node.client.resume("out");
            node.awaitSettled(message);

            assertThat(bytes.readAllBytes().length).isLessThan(download.getContentLength());
        }
    }

    private static Message pausedSend(String inbox) throws IOException {
        node.client.pause("out");
        return node.send(inbox, inbox, PackagedProduct.bytes(1_000_000));
    }

    private static Object identity(Path file) throws IOException {
        return Files.getAttribute(file, "fileKey");
    }
}
