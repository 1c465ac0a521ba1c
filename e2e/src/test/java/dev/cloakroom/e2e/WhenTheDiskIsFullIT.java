package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The data folder is a small tmpfs, mounted in a namespace that needs no privileges. */
@Tag("long")
class WhenTheDiskIsFullIT {
    private static final int MIB = 1 << 20;

    /** A payload of this size is kept in the catalog. */
    private static final int SMALL = 4096;

    private static NodeProcess node;
    private static Process mount;
    private static Path disk;

    private final Map<String, byte[]> accepted = new HashMap<>();

    @BeforeAll
    static void start() throws Exception {
        assumeTrue(
                PackagedProduct.exec(
                                        PackagedProduct.CHECKOUT,
                                        Map.of(),
                                        List.of("sh", "-c", "unshare -Urm mount -t tmpfs none /tmp"))
                                .status()
                        == 0,
                "This machine allows no user namespaces");
        node = new NodeProcess("""
                stores:
                  disk: { type: folder, path: cloakroom-data/staging, minFree: 120MiB }
                  db: { type: postgres, minFree: 120MiB }
                inboxes: { disk: { store: disk }, db: { store: db }, beside: {} }
                outlets:
                  out: { type: folder, path: out, retry: { delay: 100ms, maxDelay: 1s }, filter: "inbox <> 'beside'" }
                  beside: { type: folder, path: cloakroom-data/out, handover: false, retry: { attempts: 1 }, filter: "inbox = 'beside'" }
                """);
        Path data = Files.createDirectory(node.data(""));
        mount = new ProcessBuilder(
                        "unshare",
                        "-Urm",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o size=420m none \"$0\" && echo && cat",
                        data.toString())
                .start();
        assertThat(mount.getInputStream().read()).isEqualTo('\n');
        disk = Path.of("/proc/" + mount.pid() + "/root" + data);
        node.start(List.of(
                "nsenter",
                "-t",
                Long.toString(mount.pid()),
                "-U",
                "-m",
                "--preserve-credentials",
                "--wd=" + node.home,
                PackagedProduct.LAUNCHER));
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            // Only the node can see its database, which is inside the namespace.
            node.stop();
            node.close();
            mount.destroy();
        }
    }

    @BeforeEach
    void pause() throws IOException {
        node.client.pause("out");
    }

    @AfterEach
    void nothingAcceptedIsLost() throws IOException {
        await().ignoreExceptions().until(() -> !node.client.resume("out").paused());
        await().ignoreExceptions().untilAsserted(node::awaitEmptyStores);
        accepted.forEach((name, bytes) ->
                assertThat(node.home.resolve("out").resolve(name)).hasBinaryContent(bytes));
        Files.deleteIfExists(disk.resolve("filler"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void uploadsStopAtMinFreeAndTerminateFreesSpace(String inbox) throws Exception {
        Message first = node.send("disk", "first", new byte[40 * MIB]);
        assertThatThrownBy(() ->
                        IntStream.range(0, 100).forEach(i -> Uncheck.run(() -> send(inbox, inbox + i, 7 * MIB + i))))
                .hasMessageContaining("minFree");

        assertThat(disk.toFile().getUsableSpace()).isGreaterThan(60L * MIB);
        assertThat(node.shell(
                                "truncate -s 50M large; url=$CLOAKROOM_URL/v1/inboxes/" + inbox
                                        + "/large; curl -sS -w '%{http_code} after %{size_upload}\\n' -T large $url; curl -sS -T - $url <large")
                        .ok())
                .containsSubsequence("store-full", "507 after 0\n", "store-full");
        node.client.terminate(first.id(), Selection.all());
        await().ignoreException(ProblemException.class).untilAsserted(() -> send("disk", "after-" + inbox, MIB));
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void smallUploadsStopAtMinFreeAndResumeWhenThereIsSpace(String inbox) throws Exception {
        send(inbox, "small-before-" + inbox, SMALL);
        fillDiskUntilFree(100L * MIB);

        assertThatThrownBy(() -> send(inbox, "small-refused-" + inbox, SMALL)).hasMessageContaining("minFree");

        Files.delete(disk.resolve("filler"));
        await().ignoreException(ProblemException.class).untilAsserted(() -> send(inbox, "small-after-" + inbox, SMALL));
    }

    @Test
    void acksAndTerminateStillFreeSpaceAfterAnotherProgramFillsTheDisk() throws Exception {
        for (int i = 0; i < 6; i++) {
            send(i % 3 == 0 ? "db" : "disk", "before" + i, 5 * MIB + i);
            send(i % 3 == 0 ? "db" : "disk", "small-before" + i, SMALL + i);
        }
        Message unwanted = node.send("disk", "unwanted", new byte[5 * MIB]);
        // A running node could delete its ballast file before the other program has ended, which would take that space
        // too.
        node.signal("STOP");
        String error = node.shell("cat /dev/zero >" + disk.resolve("filler")).err();
        node.signal("CONT");
        assertThat(error).contains("No space left on device");

        assertThat(node.request("PUT", "/v1/inboxes/disk/late", new byte[1]).statusCode())
                .isEqualTo(507);
        await().ignoreExceptions()
                .until(() ->
                        !node.client.terminate(unwanted.id(), Selection.all()).staged());
        await().until(() -> Files.notExists(disk.resolve("staging/" + unwanted.id())));
    }

    @Test
    void aCopyForAnOutletOnTheSameDiskLeavesSpaceForTheDatabase() throws Exception {
        node.client.pause("beside");
        Message message = node.send("beside", "beside", new byte[20 * MIB]);
        fillDiskUntilFree(40L * MIB);
        node.client.resume("beside");

        assertThat(node.awaitDelivery(message).error().description()).contains("shares its disk with the node");
        Files.delete(disk.resolve("filler"));
        assertThat(node.awaitSettled(node.client.retry(message.id(), Selection.all()))
                        .state())
                .isEqualTo(State.DELIVERED);
        Files.delete(disk.resolve("out/beside"));
    }

    private static void fillDiskUntilFree(long bytes) throws Exception {
        node.shell("head -c " + (disk.toFile().getUsableSpace() - bytes) + " /dev/zero >" + disk.resolve("filler"))
                .ok();
    }

    private void send(String inbox, String name, int size) throws IOException {
        byte[] bytes = PackagedProduct.bytes(size);
        node.client.send(
                inbox, Parcel.of(Files.write(node.home.resolve("next"), bytes)).name(name));
        accepted.put(name, bytes);
    }
}
