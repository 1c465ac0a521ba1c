package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Watched folders, and Camel consumers. */
class WhenFilesAreCollectedIT {
    private static final byte[] BYTES = Product.bytes(200_000);

    private static NodeProcess node;
    private static Path in;
    private static Path out;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("""
                inboxes:
                  quick: { maxSize: 1MB, watch: { path: in, settle: 50ms } }
                  patient: { store: db, watch: { path: patient, settle: 2s, include: "*.csv" } }
                """);
        in = node.home.resolve("in");
        out = node.data("out");
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void noByteIsLeft() {
        node.awaitEmptyStores();
    }

    @Test
    void aFileIsTakenOnlyOnceItHasStoppedChanging() throws Exception {
        node.shell("""
                cd patient; : >EMPTY.CSV; touch other.txt .hidden.csv; mkdir folder.csv; ln -s ../cloakroom.yaml link.csv
                for i in $(seq 16); do echo $i; touch -d 2001-01-01 größe.csv; sleep 0.25; done >größe.csv""").ok();

        await().until(() -> Files.exists(out.resolve("größe.csv")) && Files.exists(out.resolve("EMPTY.CSV")));
        assertThat(Files.readAllLines(out.resolve("größe.csv"))).hasSize(16);
        assertThat(Product.names(node.home.resolve("patient")))
                .containsExactly(".hidden.csv", "folder.csv", "link.csv", "other.txt");
    }

    @ParameterizedTest
    @CsvSource({"large, 1000001, too-large", "$'a\\tb', 1, invalid-name", "$'caf\\xe9', 1, not UTF-8"})
    void oneThatIsRefusedIsSetAsideWithTheReason(String name, int size, String reason) throws Exception {
        node.shell("rm -rf in/refused; head -c " + size + " /dev/zero >in/.new; mv in/.new in/" + name)
                .ok();

        await().untilAsserted(() -> assertThat(node.shell("cat in/refused/*/* | wc -c; cat in/refused/*.txt")
                        .ok())
                .startsWith(size + "\n")
                .contains(reason));
    }

    /** One dies before the decision, one after it, and one after the commit but before the file is removed. */
    @ParameterizedTest
    @CsvSource({
        "dev.cloakroom.xa.TransactionLog, write, ENTRY",
        "dev.cloakroom.xa.TransactionLog, write, EXIT",
        "dev.cloakroom.routes.receive.Receiver, receive, EXIT"
    })
    @Tag("long")
    void aFileThatIsReplacedWhileItsNodeIsDeadArrivesBesideItsSuccessor(String type, String method, String moment)
            throws Exception {
        String name = method + moment;
        node.stop();
        node.environment.put("JAVA_OPTS", Product.halting(node.home, type, method, moment));
        node.start();
        drop(name, BYTES);
        assertThat(node.awaitExit()).isEqualTo(99);
        drop(name, new byte[7]);
        node.environment.put("JAVA_OPTS", "-Xmx128m");
        node.start();

        awaitAllTaken();
        assertThat(node.named(name)).extracting(Message::size).containsExactlyInAnyOrder(200_000L, 7L);
    }

    /** A hard link fails if the name is taken, so the dropper itself overwrites nothing. */
    @Test
    @Tag("long")
    void nothingIsLostOrRepeatedWhileNamesAreReusedAndTheNodeIsKilled() throws Exception {
        AtomicBoolean dropping = new AtomicBoolean(true);
        List<Long> dropped = new CopyOnWriteArrayList<>();
        Callable<Void> dropper = () -> {
            for (long size = 1; dropping.get(); size++) {
                Path fresh = Files.write(node.home.resolve("fresh"), new byte[(int) size]);
                Path name = in.resolve("reused-" + size % 5);
                await().pollInterval(Duration.ofMillis(5))
                        .ignoreException(FileAlreadyExistsException.class)
                        .until(() -> Files.createLink(name, fresh) != null);
                Files.delete(fresh);
                dropped.add(size);
            }
            return null;
        };
        Callable<Void> killer = () -> {
            try {
                Random random = new Random(4);
                for (int kill = 0; kill < 3; kill++) {
                    int target = dropped.size() + 20 + random.nextInt(20);
                    await().pollInterval(Duration.ofMillis(7)).until(() -> dropped.size() >= target);
                    node.kill();
                    node.start();
                }
                return null;
            } finally {
                dropping.set(false);
            }
        };
        Product.inParallel(2, List.of(dropper, killer));

        awaitAllTaken();
        node.awaitEmptyStores();
        assertThat(Product.names(out).stream()
                        .filter(name -> name.startsWith("reused-"))
                        .map(name -> out.resolve(name).toFile().length()))
                .containsExactlyInAnyOrderElementsOf(dropped);
    }

    @Test
    @Tag("long")
    void filesComeFromAnSftpServerWhichKeepsThoseThatAreRefused() throws Exception {
        try (NodeProcess other = new NodeProcess("");
                Bank bank = new Bank(other.home)) {
            other.configure("""
                    inboxes:
                      bank:
                        maxSize: 200MB
                        from: "%s?password=%s&knownHostsFile=known_hosts&readLockMinAge=100&delay=200"
                      unknown:
                        from: "%s?password=never-told&knownHostsFile=none"
                    """.formatted(bank.url(), Bank.PASSWORD, bank.url()));
            other.shell(
                            "cd bank/in; touch empty ../../none; truncate -s 201MB large; head -c 150000000 /dev/urandom | tee ../../copy >'größe ${x}'")
                    .ok();
            other.start();

            await().atMost(Duration.ofMinutes(2))
                    .until(() -> Product.names(bank.folder).equals(List.of("large")));
            other.awaitEmptyStores();
            assertThat(Files.mismatch(other.home.resolve("copy"), other.data("out/größe ${x}")))
                    .isEqualTo(-1);
            assertThat(other.data("out/empty")).isEmptyFile();
            assertThat(bank.passwordsHeard).containsOnly(Bank.PASSWORD);
            await().untilAsserted(() -> assertThat(other.log())
                    .contains("leaves \"large\" at its source")
                    .doesNotContain(Bank.PASSWORD, "never-told"));
        }
    }

    @Test
    @Tag("long")
    void aFileThatIsReplacedWhileCamelReadsItIsNotDeleted() throws Exception {
        try (NodeProcess other =
                NodeProcess.started("inboxes: { camel: { from: 'file:drop?readLockMinAge=1&delay=50' } }")) {
            other.shell(
                            "mkdir -p drop; truncate -s 200MB old; echo new >new; touch drop/unfinished.part; mv old drop/same")
                    .ok();
            await().pollInterval(Duration.ofMillis(5))
                    .until(() -> other.client.status().stores().get("disk").drafts() > 0);
            Files.move(other.home.resolve("new"), other.home.resolve("drop/same"), StandardCopyOption.ATOMIC_MOVE);

            await().until(() -> Product.names(other.home.resolve("drop")).equals(List.of("unfinished.part")));
            assertThat(other.named("same")).extracting(Message::size).containsExactly(4L, 200_000_000L);
        }
    }

    private static void drop(String name, byte[] bytes) throws IOException {
        Files.move(Files.write(in.resolve(name + ".part"), bytes), in.resolve(name));
    }

    private static void awaitAllTaken() {
        await().untilAsserted(() -> {
            assertThat(Product.names(in)).isSubsetOf("refused");
            assertThat(in.resolve(".cloakroom")).isEmptyDirectory();
        });
    }
}
