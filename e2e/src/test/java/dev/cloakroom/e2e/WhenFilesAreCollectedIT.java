package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Watched folders, and Camel consumers. */
class WhenFilesAreCollectedIT {
    private static final byte[] BYTES = PackagedProduct.bytes(200_000);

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
    void aFileThatMatchesIncludeIsDeliveredUnderItsName() throws Exception {
        node.shell("cd patient; touch other.txt; : >EMPTY.CSV; seq 16 >größe.csv")
                .ok();

        await().until(() -> Files.exists(out.resolve("größe.csv")) && Files.exists(out.resolve("EMPTY.CSV")));
        assertThat(Files.readAllLines(out.resolve("größe.csv"))).hasSize(16);
        assertThat(PackagedProduct.fileNames(node.home.resolve("patient"))).containsExactly("other.txt");
    }

    @ParameterizedTest
    @CsvSource({"large, 1000001, too-large", "$'a\\tb', 1, invalid-name", "$'caf\\xe9', 1, not UTF-8"})
    void aRejectedFileIsMovedToRefusedWithTheReason(String name, int size, String reason) throws Exception {
        node.shell("rm -rf in/refused; head -c " + size + " /dev/zero >in/.new; mv in/.new in/" + name)
                .ok();

        await().untilAsserted(() -> assertThat(node.shell("cat in/refused/*/* | wc -c; cat in/refused/*.txt")
                        .ok())
                .startsWith(size + "\n")
                .contains(reason));
    }

    @Test
    void aFileInASubfolderShowsInTheStatusAndTheLog() throws Exception {
        Path subfolder = Files.createDirectories(node.home.resolve("patient/2026/12"));
        try {
            Files.createFile(subfolder.resolve("astray.csv"));
            await().atMost(Duration.ofSeconds(20)).until(() -> status().contains("subfolders only with recursive"));
            assertThat(node.log()).contains("subfolders only with recursive");
        } finally {
            PathUtils.deleteDirectory(subfolder.getParent());
        }
        await().until(() -> !status().contains("astray.csv"));
    }

    @Test
    void reloadsDoNotResetTheSettleTime() throws Exception {
        Files.createFile(node.home.resolve("patient/reloaded.csv"));

        await().atMost(Duration.ofSeconds(20))
                .pollInterval(Duration.ofMillis(700))
                .until(() -> {
                    node.signal("HUP");
                    return !node.messagesNamed("reloaded.csv").isEmpty();
                });
    }

    @Test
    @Tag("long")
    void anOriginalAndItsKeyAreDeletedAfterKeepOriginals() throws Exception {
        try (NodeProcess other =
                NodeProcess.started("inboxes: { a: { keepOriginals: 1s, watch: { path: in, settle: 50ms } } }")) {
            other.shell("echo one >in/brief").ok();

            await().until(() -> !other.messagesNamed("brief").isEmpty());
            await().untilAsserted(() ->
                    assertThat(other.shell("find in -name '*.taken*'").out()).isEmpty());
            await().until(() -> other.database()
                    .withHandle(handle -> handle.select("SELECT FROM cloakroom.upload")
                            .mapToMap()
                            .list()
                            .isEmpty()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'watch: { path: in, settle: 50ms }', in/refused/*/poison",
        "'from: \"file:in?readLockMinAge=1&delay=100&moveFailed=failed\"', in/failed/poison"
    })
    @Tag("long")
    void aFileThatEndsTheNodeAgainAndAgainIsSetAside(String source, String setAside) throws Exception {
        try (NodeProcess other = new NodeProcess("inboxes: { a: { " + source + " } }")) {
            other.environment.put("JAVA_OPTS", PackagedProduct.byteman(other.home, """
                    RULE poison
                    CLASS dev.cloakroom.routes.receive.SingleRequestUpload
                    METHOD write(IncomingFile, UploadOptions)
                    IF $1.metadata().toString().contains("poison")
                    DO killJVM(99)
                    ENDRULE
                    """));
            other.shell("mkdir in; echo one >in/poison").ok();
            for (int crash = 0; crash < 4; crash++) {
                assertThat(other.startAndAwaitExit().status()).isEqualTo(99);
            }
            assertThat(other.log()).contains("tries a file alone");
            other.shell("echo two >in/healthy").ok();
            other.start();

            await().untilAsserted(() -> other.shell("ls " + setAside).ok());
            await().until(() -> other.messagesNamed("healthy").size() == 1);
        }
    }

    @Test
    @Tag("long")
    void crashesInCommitsSetNoFileAside() throws Exception {
        try (NodeProcess other = new NodeProcess("inboxes: { a: { watch: { path: in, settle: 50ms } } }")) {
            other.environment.put(
                    "JAVA_OPTS",
                    PackagedProduct.haltAt(
                            other.home, "dev.cloakroom.routes.receive.SingleRequestUpload", "record", "EXIT"));
            other.shell("mkdir in; echo one >in/innocent").ok();
            for (int crash = 0; crash < 4; crash++) {
                assertThat(other.startAndAwaitExit().status()).isEqualTo(99);
            }
            other.environment.put("JAVA_OPTS", "-Xmx128m");
            other.start();

            await().until(() -> other.messagesNamed("innocent").size() == 1);
        }
    }

    @Test
    @Tag("long")
    void aFolderThatHangsStopsNeitherTheStartNorAnotherFolder() throws Exception {
        try (NodeProcess other = new NodeProcess(
                "inboxes: { a: { watch: { path: hung } }, b: { watch: { path: in, settle: 50ms } } }")) {
            other.environment.put("JAVA_OPTS", PackagedProduct.byteman(other.home, """
                    RULE hang
                    CLASS dev.cloakroom.spi.io.DurableFiles
                    METHOD createFolders
                    IF $1.toString().endsWith("/hung")
                    DO waitFor("ever")
                    ENDRULE
                    """));
            other.start();
            other.shell("echo one >in/healthy").ok();

            await().until(() -> other.messagesNamed("healthy").size() == 1);
        }
    }

    /** One dies before the decision, one after it, and one after the commit but before the file is removed. */
    @ParameterizedTest
    @CsvSource({
        "dev.cloakroom.xa.TransactionLog, write, ENTRY",
        "dev.cloakroom.xa.TransactionLog, write, EXIT",
        "dev.cloakroom.routes.receive.UploadService, receive, EXIT"
    })
    @Tag("long")
    void aFileThatIsReplacedWhileItsNodeIsDeadArrivesBesideItsSuccessor(String type, String method, String moment)
            throws Exception {
        String name = method + moment;
        node.stop();
        node.environment.put("JAVA_OPTS", PackagedProduct.haltAt(node.home, type, method, moment));
        node.start();
        drop(name, BYTES);
        assertThat(node.awaitExit()).isEqualTo(99);
        drop(name, new byte[7]);
        node.environment.put("JAVA_OPTS", "-Xmx128m");
        node.start();

        awaitAllTaken();
        assertThat(node.messagesNamed(name)).extracting(Message::size).containsExactlyInAnyOrder(200_000L, 7L);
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
        PackagedProduct.inParallel(2, List.of(dropper, killer));

        awaitAllTaken();
        node.awaitEmptyStores();
        assertThat(PackagedProduct.fileNames(out).stream()
                        .filter(name -> name.startsWith("reused-"))
                        .map(name -> out.resolve(name).toFile().length()))
                .containsExactlyInAnyOrderElementsOf(dropped);
    }

    @Test
    @Tag("long")
    void filesComeFromAnSftpServerWhichKeepsThoseThatAreRefused() throws Exception {
        try (NodeProcess other = new NodeProcess("");
                LocalSftpServer bank = new LocalSftpServer(other.home)) {
            other.configure("""
                    inboxes:
                      bank:
                        maxSize: 200MB
                        from: "%s?password=%s&knownHostsFile=known_hosts&readLockMinAge=100&delay=200"
                      unknown:
                        from: "%s?password=never-told&knownHostsFile=none"
                    """.formatted(bank.url(), LocalSftpServer.PASSWORD, bank.url()));
            other.shell(
                            "cd bank/in; touch empty ../../none; truncate -s 201MB large; head -c 150000000 /dev/urandom | tee ../../copy >'größe ${x}'")
                    .ok();
            other.start();

            await().atMost(Duration.ofMinutes(4))
                    .until(() -> PackagedProduct.fileNames(bank.folder).equals(List.of("large")));
            other.awaitEmptyStores();
            assertThat(Files.mismatch(other.home.resolve("copy"), other.data("out/größe ${x}")))
                    .isEqualTo(-1);
            assertThat(other.data("out/empty")).isEmptyFile();
            assertThat(bank.passwordsReceived).containsOnly(LocalSftpServer.PASSWORD);
            await().untilAsserted(() -> assertThat(other.log())
                    .contains("leaves \"large\" at its source")
                    .doesNotContain(LocalSftpServer.PASSWORD, "never-told"));
        }
    }

    private static String status() throws Exception {
        return new String(node.get("/v1/status").body(), UTF_8);
    }

    private static void drop(String name, byte[] bytes) throws IOException {
        Files.move(Files.write(in.resolve(name + ".part"), bytes), in.resolve(name));
    }

    private static void awaitAllTaken() {
        await().untilAsserted(() -> {
            assertThat(PackagedProduct.fileNames(in)).isSubsetOf("refused");
            assertThat(PackagedProduct.fileNames(in.resolve(".cloakroom"))).isSubsetOf("received");
        });
    }
}
