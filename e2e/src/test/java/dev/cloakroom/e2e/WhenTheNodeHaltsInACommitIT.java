package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The crash matrix. Each case halts a real process, and the restarted node then serves the next case. A payload in the
 * folder store is handed over, and any other is copied. With {@code -Dencrypted}, all stores are encrypted.
 */
class WhenTheNodeHaltsInACommitIT {
    private static final Duration RECOVERY_TIMEOUT = Duration.ofSeconds(15);

    /** This is longer than the pause between two recovery scans. */
    private static final Duration QUIET_PERIOD = Duration.ofMillis(2_500);

    private static final String DECIDED = "after log";
    private static final String UNDECIDED = "after prepare broker";

    /** In place of a store: a payload of the folder store that is small enough to stay in the catalog. */
    private static final String INLINE = "inline";

    private static NodeProcess node;
    private static LocalS3 s3;
    private Ledger ledger;

    /** One case. Unless {@code again} is empty, the recovery that follows is also halted, at that step. */
    record Crash(String transaction, String store, String step, String again) {}

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("minio");
        node = new NodeProcess("");
        s3 = new LocalS3(node.home.resolve("s3"));
        String stores = Ledger.stores(s3, node, node);
        if (Boolean.getBoolean("encrypted")) {
            node.run("keys", "new", "keys.json").ok();
            stores = Ledger.encrypted(stores, node.home.resolve("keys.json"));
        }
        node.configure(NodeProcess.BROKER + stores + Ledger.YAML);
        CrashPoint.install(node);
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            node.stop();
            s3.close();
            node.close();
        }
    }

    static List<Crash> crashes() {
        List<Crash> all = new ArrayList<>();
        for (String store : List.of("disk", "db", "s3")) {
            for (String transaction : List.of("receive", "client", "send", "notifier")) {
                boolean hasFolder =
                        transaction.equals("send") || (store.equals("disk") && !transaction.equals("notifier"));
                wholeCommit(hasFolder ? "folder" : "")
                        .forEach(step -> all.add(new Crash(transaction, store, step, "")));
            }
        }
        wholeCommit("table").forEach(step -> all.add(new Crash("send", "rows", step, "")));
        for (List<String> first : List.of(
                List.of("receive", "disk", "folder"),
                List.of("send", "db", "folder"),
                List.of("send", "disk", "folder"),
                List.of("send", "rows", ""))) {
            Stream.of(steps("commit", first.get(2)), Stream.of("before forgetting"), steps("rollback", first.get(2)))
                    .flatMap(Function.identity())
                    .forEach(again -> all.add(new Crash(
                            first.get(0), first.get(1), again.contains("rollback") ? UNDECIDED : DECIDED, again)));
        }
        for (String transaction : List.of("send", "receive", "notifier")) {
            wholeCommit(transaction.equals("send") ? "folder" : "")
                    .forEach(step -> all.add(new Crash(transaction, INLINE, step, "")));
        }
        Stream.of(steps("commit", ""), Stream.of("before forgetting"), steps("rollback", ""))
                .flatMap(Function.identity())
                .forEach(again ->
                        all.add(new Crash("receive", INLINE, again.contains("rollback") ? UNDECIDED : DECIDED, again)));
        all.removeIf(crash -> !crash.store().matches(System.getProperty("stores", ".*"))
                || !crash.transaction().matches(System.getProperty("transactions", ".*")));
        return PackagedProduct.FULL_CRASH_RUN
                ? all
                : IntStream.range(0, all.size())
                        .filter(i -> i % 99 == 22)
                        .mapToObj(all::get)
                        .toList();
    }

    @ParameterizedTest
    @MethodSource("crashes")
    void theNextStartRecoversAndThenLogsNoWarning(Crash crash) throws Exception {
        ledger = Ledger.of(node).withBucket(s3);
        try {
            OpenTransaction transaction = crash.transaction().equals("client") ? node.client.begin() : null;
            if (transaction == null) {
                upload(crash);
            } else {
                commit(crash, transaction);
            }
            assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
            if (!crash.again().isEmpty()) {
                CrashPoint.arm(node, "recovery " + crash.again());
                assertThat(node.startAndAwaitExit().status()).isEqualTo(CrashTrigger.STATUS);
            }
        } finally {
            Files.deleteIfExists(node.home.resolve("tripwire"));
            node.kill();
            node.start();
        }
        for (Transaction undecided : node.client.unsettledTransactions()) {
            assertThat(isDecided(crash)).isFalse();
            node.client.commit(undecided.id());
        }

        ledger.awaitNoFaults(RECOVERY_TIMEOUT);
        String log = node.log();
        await().during(QUIET_PERIOD)
                .atMost(QUIET_PERIOD.multipliedBy(4))
                .until(() -> !node.log().substring(log.length()).matches("(?s).* (WARN|ERROR) .*"));
        assertThat(ledger.faults()).isEmpty();
        // The journal has exactly one event for each step that was committed, and none for any other.
        assertThat(node.database()
                        .<List<String>, RuntimeException>withHandle(
                                handle -> handle.select("""
        SELECT string_agg(step, ' ' ORDER BY time) FROM cloakroom.message m FULL JOIN cloakroom.log ON message_id = m.id
        GROUP BY m.id""").mapTo(String.class).list()))
                .allMatch("received delivered deleted"::equals);
    }

    /** The sender gets no response if its own commit halts, but the step determines whether the upload counts. */
    private void upload(Crash crash) throws Exception {
        boolean isInline = crash.store().equals(INLINE);
        String inbox = isInline ? "disk" : crash.store();
        Ledger.Entry entry = ledger.newEntry(inbox, isInline ? 4_096 : 300_000);
        CrashPoint.arm(node, crash.transaction() + " " + crash.step());
        ledger.put(inbox, entry);
        entry.result = crash.transaction().equals("receive") && !isDecided(crash)
                ? Ledger.UploadResult.REFUSED
                : Ledger.UploadResult.ACCEPTED;
    }

    private void commit(Crash crash, OpenTransaction transaction) throws Exception {
        for (Ledger.Entry entry : List.of(ledger.newEntry(300_000), ledger.newEntry(1_100_000))) {
            transaction.send(crash.store(), entry.parcel());
            entry.result = Ledger.UploadResult.ACCEPTED;
        }
        node.post("/v1/transactions/" + transaction.id() + "/prepare", "");
        CrashPoint.arm(node, "client " + crash.step());
        assertThatThrownBy(transaction::commit).isInstanceOf(IOException.class);
    }

    private static boolean isDecided(Crash crash) {
        return !crash.step().contains("prepare");
    }

    private static Stream<String> wholeCommit(String first) {
        return Stream.of(
                        steps("prepare", first),
                        Stream.of(DECIDED),
                        steps("commit", first),
                        Stream.of("before forgetting"))
                .flatMap(Function.identity());
    }

    /** Returns the steps of one phase. {@code first} is empty if only the database and the broker take part. */
    private static Stream<String> steps(String method, String first) {
        return Stream.of(first, "database", "broker")
                .skip(first.isEmpty() ? 1 : 0)
                .flatMap(branch -> Stream.of("before ", "after ").map(moment -> moment + method + " " + branch));
    }
}
