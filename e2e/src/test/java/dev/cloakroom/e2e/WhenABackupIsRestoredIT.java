package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.AdminClient;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.protocol.backup.BackupFolder;
import dev.cloakroom.protocol.backup.BackupResult;
import dev.cloakroom.testkit.LocalS3;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The restore drill: back up under load, destroy everything, restore, and compare with what the senders and the receiver saw. */
class WhenABackupIsRestoredIT {
    private static final List<String> STORES = List.of("disk", "db", "s3");
    private static final String MARKER = "known plaintext of a payload ";
    private static final String ROUTING = """
            inboxes: { disk: { store: disk }, db: { store: db }, s3: { store: s3 }, queued: {} }
            outlets:
              out: { type: folder, path: out, rate: { deliveries: 3/s }, filter: "inbox <> 'queued'" }
              workers: { type: queue, queue: false, filter: "inbox = 'queued'" }
            """;

    @TempDir
    Path safe;

    /** The ledger of the senders: the id of each accepted message, by name. */
    private final Map<String, UUID> accepted = new ConcurrentHashMap<>();

    @Test
    void everyAcceptedMessageSurvivesTheLossOfEverything() throws Exception {
        PackagedProduct.requireProgram("minio");
        PackagedProduct.run(safe, Map.of(), "keys", "new", "keys.json").ok();
        Set<String> acceptedBefore;
        Set<String> deliveredByOriginal;
        UUID prepared;
        UUID open;
        try (NodeProcess original = new NodeProcess("");
                LocalS3 s3 = new LocalS3(original.home.resolve("s3"))) {
            original.configure(encryptedStores(s3) + ROUTING);
            original.start().client.pause("out");
            for (String store : STORES) {
                send(original, store, store + "-empty");
                byte[] resumed = bytes(store + "-resumed");
                accepted.put(
                        store + "-resumed",
                        TusUpload.of(original, store, store + "-resumed", resumed.length)
                                .append(resumed, 0, 77)
                                .append(resumed, 77, resumed.length)
                                .id());
                TusUpload.of(original, store, "partial", resumed.length).append(resumed, 0, 1_000);
            }
            prepared = sendInTransaction(original, "prepared");
            original.client.prepare(prepared);
            open = sendInTransaction(original, "open");
            original.send("queued", "forwarded", bytes("forwarded"));
            assertThat(backUp(original).copiedPayloads()).isEqualTo(10);
            PackagedProduct.run(safe, Map.of(), "keys", "rotate", "keys.json").ok();
            await().until(() -> original.client.check(false).keys().size() == 6);

            acceptedBefore = backUpUnderLoad(original);

            original.client.pause("out");
            original.shell("! grep -rlF '" + MARKER + "' cloakroom-data s3 '" + safe + "' && grep -rqF '" + MARKER
                            + "' out")
                    .ok();
            original.shell("! grep -rlF -f <(grep -o '\"value\":\"[^\"]*' '" + safe + "/keys.json' | cut -c10-) '"
                            + safe + "/backup'")
                    .ok();
            original.kill();
            deliveredByOriginal = Set.copyOf(PackagedProduct.fileNames(original.home.resolve("out")));
        }

        try (NodeProcess restored = new NodeProcess("");
                LocalS3 s3 = new LocalS3(restored.home.resolve("s3"))) {
            restored.configure(encryptedStores(s3) + ROUTING.replace("rate: { deliveries: 3/s }, ", ""));
            assertThat(restore(restored).ok())
                    .contains("will be delivered again", "wait for their commit or rollback again: 1.")
                    // Each store has a partial upload, and its sender may have been in another.
                    .containsPattern("must start again: [3-6]\\.");
            restored.start();

            assertThat(restored.client.names().pausedOutlets()).containsExactlyInAnyOrder("out", "workers");
            assertThat(restored.client.transaction(open).state()).isEqualTo(Transaction.Phase.ROLLED_BACK);
            List<String> unsettled = new ArrayList<>();
            for (String name : acceptedBefore) {
                if (restored.client.message(accepted.get(name)).state() == State.DELIVERED) {
                    assertThat(deliveredByOriginal).contains(name);
                } else {
                    unsettled.add(name);
                }
            }
            assertThat(unsettled)
                    .as("deliveries that the original made after the snapshot")
                    .containsAnyElementsOf(deliveredByOriginal);
            restored.client.commit(prepared);
            STORES.forEach(store -> unsettled.add(store + "-prepared"));
            restored.client.resume("out");
            restored.client.resume("workers");
            restored.run("consume", "workers", "--to", "consumed", "--count", "1")
                    .ok();
            restored.awaitEmptyStores();

            assertThat(restored.home.resolve("consumed/forwarded")).hasBinaryContent(bytes("forwarded"));
            assertThat(PackagedProduct.fileNames(restored.home.resolve("out")))
                    .containsAll(unsettled)
                    .noneMatch(name -> name.endsWith("-open"))
                    .allSatisfy(name -> assertThat(restored.home.resolve("out").resolve(name))
                            .hasBinaryContent(bytes(name)));
            assertThat(restored.client.admin().audit(Instant.EPOCH, null, null).items())
                    .extracting(Event::step)
                    .containsSubsequence("pause", "backup-started", "backup-finished", "restore", "resume");
            assertThat(restored.log()).doesNotContain(" WARN ", " ERROR ");
            assertThatThrownBy(() -> restored.client.admin().backUp(safe.resolve("backup"), backup -> {}))
                    .hasMessageContaining("another installation");
        }
    }

    @Test
    @Tag("long")
    void anInterruptedOrDamagedBackupNeverPassesForAWholeOne() throws Exception {
        try (NodeProcess node = NodeProcess.started("inboxes: { default: { publish: false } }");
                NodeProcess target = new NodeProcess("")) {
            Message first = node.send("default", "first", bytes("first"));
            interruptBackup(node);
            assertThat(restore(target).err()).contains("has no finished backup");
            backUp(node);
            Message second = node.send("default", "second", PackagedProduct.bytes(3_000_000));
            interruptBackup(node);
            assertThat(restore(target, "--dry-run").ok()).contains("with 1 payload", "is intact");

            damage(node.data("staging/" + second.id()));
            assertThat(node.run("backup", safe.resolve("backup").toString()))
                    .matches(run -> run.status() == 1 && run.err().contains(second.id() + " fails its checksum"));
            node.client.terminate(second.id(), Selection.all());
            assertThat(backUp(node))
                    .extracting(
                            BackupResult::copiedPayloads,
                            result -> result.backup().payloads())
                    .containsExactly(0L, 1L);

            damage(new BackupFolder(safe.resolve("backup")).payloadFile(first.id()));
            assertThat(restore(target))
                    .matches(run -> run.status() == 1 && run.err().contains(first.id() + " is damaged"));
            assertThat(target.data("")).doesNotExist();
            restore(target, "--skip-damaged").ok();
            assertThat(target.start().client.check(false).problems())
                    .extracting(CheckReport.Finding::kind)
                    .containsExactly("payload-missing");
        }
    }

    @Test
    @Tag("long")
    void aReceiverCannotChangeAPayloadThatARunningBackupNeeds() throws Exception {
        try (NodeProcess node = NodeProcess.started("")) {
            node.client.pause("out");
            Message message = node.send("default", "file", PackagedProduct.bytes(1_000_000));
            node.client
                    .admin()
                    .backUp(
                            safe.resolve("backup"),
                            backup -> Uncheck.run(() -> {
                                node.client.resume("out");
                                node.client.await(message.id(), Duration.ofMinutes(1));
                                // After a handover, this would be the staged file itself.
                                damage(node.data("out/file"));
                                assertThat(node.data("staging/" + message.id()))
                                        .hasBinaryContent(PackagedProduct.bytes(1_000_000));
                            }));
            node.awaitEmptyStores();
        }
    }

    @Test
    @Tag("long")
    void aRestoredCopyRefusesWhatTheOriginalUses() throws Exception {
        try (ExternalServers theirs = new ExternalServers();
                ExternalServers ours = new ExternalServers();
                NodeProcess original = NodeProcess.started(theirs.yaml());
                NodeProcess copy = new NodeProcess("")) {
            original.client.pause("out");
            Message message = original.send("default", "kept", bytes("kept"));
            backUp(original);
            List<String> their = theirs.yaml().lines().toList();
            List<String> our = ours.yaml().lines().toList();
            String theirStore = "stores: { disk: { type: folder, path: '" + original.data("staging") + "' } }\n";
            // The copy also moves its payloads to another type of store.
            String ourStore = "stores: { disk: { type: postgres } }\n";

            try (NodeProcess stranger = new NodeProcess(theirStore)) {
                assertThat(stranger.startAndAwaitExit())
                        .matches(
                                run -> run.status() == 2 && run.err().contains("the payloads of another installation"));
            }

            copy.configure(ourStore + theirs.yaml());
            assertThat(restore(copy).err()).contains("already has tables");
            copy.configure(theirStore + ours.yaml());
            assertThat(restore(copy).err()).contains("belongs to the original");
            copy.configure(ourStore + ours.yaml());
            restore(copy).ok();
            assertThat(restore(copy).err()).contains("has been used");
            for (Map.Entry<String, String> mistake : Map.of(
                            theirStore + ours.yaml(), "Store disk belongs to the installation",
                            ourStore + our.get(0) + "\n" + their.get(1), "its broker belongs to another one",
                            ourStore + their.get(0) + "\n" + our.get(1), "does not have the restored catalog")
                    .entrySet()) {
                copy.configure(mistake.getKey());
                assertThat(copy.startAndAwaitExit())
                        .matches(
                                run -> run.status() == 2 && run.err().contains(mistake.getValue()), mistake.getValue());
            }

            copy.configure(ourStore + ours.yaml());
            for (NodeProcess node : List.of(copy.start(), original)) {
                node.client.resume("out");
                node.awaitSettled(message);
                assertThat(node.data("out/kept")).hasBinaryContent(bytes("kept"));
                node.awaitEmptyStores();
            }
        }
    }

    @Test
    @Tag("long")
    void encryptionIsSwitchedOnAndAWrongKeyStopsTheStart() throws Exception {
        String plain = "stores: { disk: { type: folder, path: staging } }";
        String encrypted = plain.replace("staging", "staging, encryption: { keys: keys.json }");
        try (NodeProcess node = NodeProcess.started(plain)) {
            node.client.pause("out");
            node.send("default", "before", bytes("before"));
            node.stop();
            node.configure(encrypted);
            assertThat(node.startAndAwaitExit().err()).contains("keys.json does not exist");
            node.run("keys", "new", "keys.json").ok();
            node.start().send("default", "after", bytes("after"));
            assertThat(node.run("check").ok())
                    .contains("1 payload from before its encryption", "is the primary key, and encrypts 1 payload");
            node.shell("mv keys.json right.json; $CLOAKROOM keys new keys.json").ok();
            await().untilAsserted(() ->
                    assertThat(node.client.status().warnings().toString()).contains("does not have that key"));
            node.stop();

            assertThat(node.startAndAwaitExit())
                    .matches(run -> run.status() == 2 && run.err().contains("does not have that key"));
            node.configure(plain);
            assertThat(node.startAndAwaitExit())
                    .matches(run -> run.status() == 2 && run.err().contains("holds encrypted payloads"));
            node.configure(encrypted.replace("keys.json", "right.json"));
            node.start().client.resume("out");
            node.awaitEmptyStores();
            Stream.of("before", "after")
                    .forEach(name -> assertThat(node.home.resolve("cloakroom-data/out/" + name))
                            .hasBinaryContent(bytes(name)));
        }
    }

    /** Returns the names that had been accepted when the backup began. */
    private Set<String> backUpUnderLoad(NodeProcess node) throws Exception {
        AtomicBoolean isDone = new AtomicBoolean();
        AtomicReference<Set<String>> acceptedBefore = new AtomicReference<>();
        List<Callable<Boolean>> work = new ArrayList<>();
        for (String store : STORES) {
            work.add(() -> {
                for (int number = 0; !isDone.get(); number++) {
                    send(node, store, store + "-" + number);
                    Thread.sleep(300);
                }
                return true;
            });
        }
        work.add(() -> {
            try {
                await().until(() -> accepted.size() > 25);
                node.client.resume("out");
                await().until(() ->
                        PackagedProduct.fileNames(node.home.resolve("out")).size() > 2);
                acceptedBefore.set(Set.copyOf(accepted.keySet()));
                BackupResult second = backUp(node);
                assertThat(second.copiedPayloads())
                        .isPositive()
                        .isLessThan(second.backup().payloads());
                int delivered =
                        PackagedProduct.fileNames(node.home.resolve("out")).size();
                await().until(() ->
                        PackagedProduct.fileNames(node.home.resolve("out")).size() > delivered);
                return true;
            } finally {
                isDone.set(true);
            }
        });
        PackagedProduct.inParallel(work.size(), work);
        return acceptedBefore.get();
    }

    private void interruptBackup(NodeProcess node) {
        AdminClient admin = node.client.admin();
        assertThatThrownBy(() -> admin.backUp(safe.resolve("backup"), backup -> admin.cancelBackup(backup.id())))
                .hasMessageContaining("is not running");
    }

    private static void damage(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[0] ^= 1;
        Files.write(file, bytes);
    }

    private String encryptedStores(LocalS3 s3) {
        return Ledger.encrypted(
                "stores: { disk: { type: folder, path: cloakroom-data/staging }, db: { type: postgres }, s3: "
                        + s3.yaml() + " }\n",
                safe.resolve("keys.json"));
    }

    private BackupResult backUp(NodeProcess node) throws Exception {
        return Json.read(
                node.run("backup", safe.resolve("backup").toString(), "--json").ok(), BackupResult.class);
    }

    private PackagedProduct.Result restore(NodeProcess node, String... options) throws Exception {
        return node.run(TusUpload.with(
                new String[] {"restore", safe.resolve("backup").toString(), "--config", "cloakroom.yaml"}, options));
    }

    private void send(NodeProcess node, String inbox, String name) throws IOException {
        accepted.put(name, node.send(inbox, name, bytes(name)).id());
    }

    private static UUID sendInTransaction(NodeProcess node, String suffix) throws IOException {
        OpenTransaction transaction = node.client.begin();
        for (String store : STORES) {
            String name = store + "-" + suffix;
            transaction.send(
                    store, Parcel.of(new ByteArrayInputStream(bytes(name))).name(name));
        }
        return transaction.id();
    }

    private static byte[] bytes(String name) {
        return (MARKER + name)
                .repeat(name.endsWith("empty") ? 0 : 1_000 + Math.floorMod(name.hashCode(), 3_000))
                .getBytes(UTF_8);
    }
}
