package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.camel.component.exec.ExecComponent;
import org.apache.commons.exec.Executor;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Camel sources and outlets, against a folder and real FTP servers. */
class WhenCamelMovesFilesIT {
    private static final byte[] BINARY = {0, '\r', '\n', (byte) 0xff, '\n', '\r', '\r', '\n'};
    private static final String QUICK = "readLockMinAge=1&delay=100&initialDelay=0";
    private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2020-02-02T12:00:00Z"));

    private static NodeProcess node;
    private static LocalFtpServer ftp;
    private static LocalFtpServer ftps;
    private static LocalSftpServer sftp;
    private static String settings;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("");
        node.shell("mkdir -p local kept bank/out; keytool -genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1"
                        + " -keystore tls.p12 -storepass " + LocalFtpServer.PASSWORD)
                .ok();
        ftp = new LocalFtpServer(node.home.resolve("ftp"), null);
        ftps = new LocalFtpServer(node.home.resolve("ftps"), node.home.resolve("tls.p12"));
        sftp = new LocalSftpServer(node.home);
        Files.createDirectories(node.home.resolve("hourly"));
        putFile("hourly/hourly-report", BINARY);
        String tls = ftps.uri("out").replace("ftp:", "ftps:") + "&securityProtocol=TLSv1.2";
        String trusting =
                tls + "&ftpClient.trustStore.file=tls.p12&ftpClient.trustStore.password=" + LocalFtpServer.PASSWORD;
        Map<String, String> outlets = Map.of(
                "toFtp",
                ftp.uri("out"),
                "toFile",
                "file:out",
                "toSftp",
                sftp.url() + "?knownHostsFile=known_hosts&useUserKnownHostsFile=false&password="
                        + LocalSftpServer.PASSWORD,
                "toUnique",
                "file:unique?fileName=$simple{header.Cloakroom-Message-Id}-$simple{file:name}",
                "toTrusted",
                trusting,
                "toUntrusted",
                tls,
                "toOtherHost",
                trusting.replace("127.0.0.1", "localhost"),
                "toFailingProgram",
                "exec:sh?args=RAW(-c \"cat >/dev/null; exit 3\")");
        settings = """
                inboxes:
                  ftp: { from: '%2$s&%1$s' }
                  moving: { maxSize: 1kB, from: '%3$s&%1$s&move=done&moveFailed=failed' }
                  wrongPassword: { from: '%4$s-not' }
                  sftp: { from: '%7$s&%1$s' }
                  local: { from: 'file:local?%1$s' }
                  hourly: { from: 'file:hourly?readLockMinAge=1&delay=3600000' }
                  kept: { from: 'file:kept?noop=true&%1$s' }
                  unkept: { from: 'file:unkept?%1$s' }
                %5$s
                outlets:
                  rest: { type: folder, path: rest, ifExists: rename, filter: "inbox NOT LIKE 'to%%'" }
                %6$s
                """.formatted(
                        QUICK,
                        ftp.uri("in"),
                        ftp.uri("moving"),
                        ftps.uri("none"),
                        outlets.keySet().stream().map("  %s: {}\n"::formatted).collect(Collectors.joining()),
                        outlets.entrySet().stream()
                                .map(outlet ->
                                        "  %1$s: { type: camel, uri: '%2$s', filter: \"inbox = '%1$s'\", retry: { attempts: 1 } }\n"
                                                .formatted(outlet.getKey(), outlet.getValue()))
                                .collect(Collectors.joining()),
                        sftp.url().replaceFirst("in$", "out") + "?knownHostsFile=known_hosts&password="
                                + LocalSftpServer.PASSWORD);
        node.configure(settings);
        node.environment.put(
                "CLOAKROOM_CLASSPATH",
                PackagedProduct.jarOf(ExecComponent.class) + ":" + PackagedProduct.jarOf(Executor.class));
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
        ftp.close();
        ftps.close();
        sftp.close();
    }

    @AfterEach
    void allowEverything() {
        ftp.allows = command -> true;
    }

    @ParameterizedTest
    @CsvSource({"toFtp, ftp/out", "toTrusted, ftps/out"})
    void anFtpOutletKeepsTheBytesAndTheName(String outlet, String folder) throws Exception {
        assertThat(node.awaitDelivery(node.send(outlet, "報告.bin", BINARY)).error())
                .isNull();

        assertThat(node.home.resolve(folder).resolve("報告.bin")).hasBinaryContent(BINARY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"toUntrusted", "toOtherHost", "toFailingProgram"})
    void nothingCountsAsDeliveredToTheWrongServerOrAFailedProgram(String outlet) throws Exception {
        assertThat(node.awaitDelivery(node.send(outlet, outlet, BINARY)).state())
                .isEqualTo(State.SUSPENDED);
    }

    @ParameterizedTest
    @CsvSource({"toFtp, ftp/out", "toFile, out", "toSftp, bank/in"})
    void anOutletAcceptsItsOwnEarlierFileAndReplacesNoOther(String outlet, String folder) throws Exception {
        byte[] first = PackagedProduct.bytes(300_000);
        assertThat(node.awaitDelivery(node.send(outlet, "same", first)).error()).isNull();
        assertThat(node.awaitDelivery(node.send(outlet, "same", first)).error()).isNull();
        Delivery other = node.awaitDelivery(node.send(outlet, "same", BINARY));

        assertThat(other.state()).isEqualTo(State.SUSPENDED);
        assertThat(other.error().code()).isEqualTo("file-exists");
        assertThat(node.home.resolve(folder).resolve("same")).hasBinaryContent(first);
        assertThat(PackagedProduct.fileNames(node.home.resolve(folder))).noneMatch(name -> name.endsWith(".part"));
    }

    @Test
    void aFileNameWithTheMessageIdKeepsFilesOfOneNameApart() throws Exception {
        Message message = node.send("toUnique", "a.csv", BINARY);

        assertThat(node.awaitDelivery(message).error()).isNull();
        assertThat(node.home.resolve("unique/" + message.id() + "-a.csv")).hasBinaryContent(BINARY);
    }

    @ParameterizedTest
    @CsvSource({"ftp/in, größe 報告.bin", "bank/out, größe 報告.dat"})
    void aFetchedFileKeepsItsBytesAndItsName(String folder, String name) throws Exception {
        putFile(folder + "/" + name, BINARY);

        soon().until(() -> Files.exists(node.home.resolve("rest/" + name)));
        assertThat(node.home.resolve("rest/" + name)).hasBinaryContent(BINARY);
        awaitEmpty(folder);
    }

    /** The new file has the same size and time, and arrives just before the command that deletes the old one. */
    @ParameterizedTest
    @ValueSource(strings = {"in", "moving"})
    void aFileThatIsReplacedAtTheLastMomentIsFetchedToo(String folder) throws Exception {
        String name = "replaced-" + folder;
        AtomicBoolean isReplaced = new AtomicBoolean();
        ftp.allows = command -> {
            if (command.matches("(DELE|RNFR) " + folder + "/" + name) && isReplaced.compareAndSet(false, true)) {
                putFile("ftp/" + folder + "/" + name, "new".getBytes(UTF_8));
            }
            return true;
        };
        putFile("ftp/" + folder + "/" + name, "old".getBytes(UTF_8));

        soon().untilAsserted(() -> assertThat(delivered(name)).containsExactlyInAnyOrder("old", "new"));
        soon().untilAsserted(() ->
                assertThat(PackagedProduct.fileNames(ftp.root.resolve(folder))).isSubsetOf("done", "failed"));
    }

    @Test
    void aFileThatCannotBeRemovedIsReportedAndFetchedOnce() throws Exception {
        AtomicInteger deniedDeletes = new AtomicInteger();
        ftp.allows = command -> !command.startsWith("DELE") || deniedDeletes.incrementAndGet() < 0;
        putFile("ftp/in/undeletable", BINARY);

        soon().until(() -> deniedDeletes.get() >= 3 && status().contains("cannot remove it"));
        ftp.allows = command -> true;
        awaitEmpty("ftp/in");
        assertThat(node.messagesNamed("undeletable")).hasSize(1);
    }

    @Test
    void onlyARejectedFileIsMovedToMoveFailedAndItReplacesNoOther() throws Exception {
        Path folder = ftp.root.resolve("moving");
        Path file = folder.resolve("shrinking");
        AtomicBoolean hasShrunk = new AtomicBoolean();
        ftp.allows = command -> {
            if (command.equals("RETR moving/shrinking") && hasShrunk.compareAndSet(false, true)) {
                putFile("ftp/moving/shrinking", "short".getBytes(UTF_8));
            }
            return true;
        };
        putFile("ftp/moving/shrinking", "longer than that".getBytes(UTF_8));
        soon().until(() -> Files.exists(folder.resolve("done/shrinking")));
        assertThat(file).doesNotExist();

        for (int size : List.of(2_000, 3_000_000)) {
            putFile("ftp/moving/large", new byte[size]);
            soon().until(() -> !Files.exists(folder.resolve("large")));
        }
        assertThat(PackagedProduct.fileNames(folder.resolve("failed")))
                .extracting(
                        name -> folder.resolve("failed").resolve(name).toFile().length())
                .containsExactly(2_000L, 3_000_000L);
    }

    @Test
    void aSourceWithALongDelayFetchesAFileInThePollThatFindsIt() {
        soon().until(() -> !node.messagesNamed("hourly-report").isEmpty());
    }

    @Test
    void aFailedLoginShowsInTheStatus() {
        soon().untilAsserted(() -> assertThat(status())
                .contains("Inbox wrongPassword cannot poll")
                .doesNotContain(LocalFtpServer.PASSWORD));
    }

    @Test
    void aLocalFileThatCannotBeKeptIsFetchedOnce() throws Exception {
        Files.createFile(Files.createDirectories(node.home.resolve("unkept")).resolve(".cloakroom"));
        putFile("unkept/only-once", BINARY);

        soon().until(() -> !Files.exists(node.home.resolve("unkept/only-once")));
        assertThat(node.messagesNamed("only-once")).hasSize(1);
    }

    @Test
    void aLocalFileIsLeftWhileItsWriterHasItOpen() throws Exception {
        try (OutputStream writer = Files.newOutputStream(node.home.resolve("local/slow"))) {
            writer.write("one ".getBytes(UTF_8));
            soon().until(() -> status().contains("open for writing")
                    || !node.messagesNamed("slow").isEmpty());
            writer.write("two".getBytes(UTF_8));
        }

        soon().untilAsserted(() -> assertThat(delivered("slow")).containsExactly("one two"));
        awaitEmpty("local");
    }

    @Test
    @Tag("long")
    void withNoopEachVersionOfAFileIsFetchedOnceAcrossRestarts() throws Exception {
        putFile("kept/a-stays", "one".getBytes(UTF_8));
        soon().until(() -> delivered("a-stays").size() == 1);
        node.stop();
        node.start();
        putFile("kept/later", BINARY);
        soon().until(() -> !node.messagesNamed("later").isEmpty());
        putFile("kept/latest", BINARY);
        soon().until(() -> !node.messagesNamed("latest").isEmpty());
        assertThat(node.messagesNamed("a-stays")).hasSize(1);

        putFile("kept/a-stays", "another".getBytes(UTF_8));
        soon().untilAsserted(() -> assertThat(delivered("a-stays")).containsExactlyInAnyOrder("one", "another"));
    }

    @Test
    @Tag("long")
    void removingAHungSourceDoesNotBlockANewOne() throws Exception {
        AtomicBoolean hangs = new AtomicBoolean();
        ftp.allows = command -> {
            if (command.equals("RETR in/hanging") && hangs.compareAndSet(false, true)) {
                await().atMost(Duration.ofMinutes(2)).until(() -> !hangs.get());
            }
            return true;
        };
        try {
            putFile("ftp/in/hanging", BINARY);
            soon().untilTrue(hangs);
            String without = settings.replaceFirst("  ftp: .*\n", "  added: { from: 'file:added?" + QUICK + "' }\n");
            node.configure(without);
            node.signal("HUP");
            Files.createDirectories(node.home.resolve("added"));
            putFile("added/meanwhile", BINARY);

            soon().until(() -> !node.messagesNamed("meanwhile").isEmpty());
        } finally {
            ftp.allows = command -> true;
            hangs.set(false);
            node.configure(settings);
            node.signal("HUP");
        }
        awaitEmpty("ftp/in");
        assertThat(node.messagesNamed("hanging")).extracting(Message::size).containsExactly((long) BINARY.length);
    }

    @Test
    @Tag("long")
    void aFileOutletWhoseSyncFailsDeliversNothing() throws Exception {
        try (NodeProcess other =
                new NodeProcess("outlets: { out: { type: camel, uri: 'file:synced', retry: { attempts: 1 } } }")) {
            other.environment.put("JAVA_OPTS", PackagedProduct.byteman(other.home, """
                    RULE fail
                    CLASS dev.cloakroom.spi.io.DurableFiles
                    METHOD sync
                    IF $1.toString().startsWith("synced/.")
                    DO throw new java.io.IOException("The disk has failed")
                    ENDRULE
                    """));
            other.start();

            assertThat(other.awaitDelivery(other.send("default", "a", BINARY)).error())
                    .asString()
                    .contains("The disk has failed");
            assertThat(other.home.resolve("synced/a")).doesNotExist();
        }
    }

    @Test
    @Tag("long")
    void aFileThatMayLackItsDoneFileIsNotCountedAsDelivered() throws Exception {
        try (NodeProcess other = NodeProcess.started(
                "outlets: { out: { type: camel, uri: 'file:out?doneFileName=ready', retry: { attempts: 1 } } }")) {
            Files.write(Files.createDirectories(other.home.resolve("out")).resolve("a"), BINARY);

            assertThat(other.awaitDelivery(other.send("default", "a", BINARY)).error())
                    .asString()
                    .contains("may lack its done file");
        }
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(25));
    }

    private static String status() throws Exception {
        return new String(node.get("/v1/status").body(), UTF_8);
    }

    private static void awaitEmpty(String folder) {
        soon().untilAsserted(() ->
                assertThat(PackagedProduct.fileNames(node.home.resolve(folder))).isEmpty());
    }

    private static List<String> delivered(String name) {
        Path rest = node.home.resolve("rest");
        return PackagedProduct.fileNames(rest).stream()
                .filter(file -> file.startsWith(name))
                .map(file -> contentOf(rest.resolve(file).toFile(), UTF_8))
                .toList();
    }

    /** Creates a file. All get the same time, so that a listing cannot distinguish two files of the same size. */
    private static void putFile(String path, byte[] bytes) {
        try {
            Path fresh = Files.write(Files.createTempFile(node.home, "fresh", ""), bytes);
            Files.move(
                    Files.setLastModifiedTime(fresh, LONG_AGO),
                    node.home.resolve(path),
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
