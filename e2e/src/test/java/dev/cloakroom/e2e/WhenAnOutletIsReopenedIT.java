package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a restart or a reload does to an outlet's folder, its login and its threads. */
@Tag("long")
class WhenAnOutletIsReopenedIT {
    private static final Path OTHER_FILE_SYSTEM = Path.of("/dev/shm");

    /** A link to another file system simulates the mounted share, and an empty folder its mount point. */
    @Test
    void deliveriesWaitWhileTheShareIsNotMountedUntilTheOperatorAcceptsTheFolder() throws Exception {
        assumeTrue(Files.isWritable(OTHER_FILE_SYSTEM));
        Path share = Files.createTempDirectory(OTHER_FILE_SYSTEM, "cloakroom-test");
        try (NodeProcess node = new NodeProcess(
                "outlets: { out: { type: folder, path: mnt/out, retry: { delay: 1s, maxDelay: 1s } } }")) {
            Path mountPoint = Files.createSymbolicLink(node.home.resolve("mnt"), share);
            node.start().stop();
            Files.delete(mountPoint);
            Files.createDirectory(mountPoint);

            Message message = node.start().send("default", "a", new byte[7]);
            await().until(() -> node.client.status().stores().get("disk").payloads() == 0
                    || !node.client
                            .messages(Query.all().code("folder-missing"))
                            .items()
                            .isEmpty());

            assertThat(mountPoint).isEmptyDirectory();
            await().untilAsserted(
                            () -> assertThat(new String(node.get("/v1/status").body(), UTF_8))
                                    .contains("does not seem to be mounted", "mkdir -p"));

            Files.createDirectories(mountPoint.resolve("out/.cloakroom/accept"));
            assertThat(node.awaitDelivery(message).state()).isEqualTo(State.DELIVERED);
            assertThat(mountPoint.resolve("out/a")).hasSize(7);
        } finally {
            PathUtils.deleteDirectory(share);
        }
    }

    @Test
    void anOutletThatCannotBeOpenedLeaksNoThreadAndStopsNoOther() throws Exception {
        try (NodeProcess node = new NodeProcess("outlets: { first: { type: folder, path: first } }")) {
            String rule = PackagedProduct.rule(
                            "dev.cloakroom.routes.send.SendRouteManager",
                            "open",
                            "ENTRY",
                            "traceln(\"no route for bad\"); throw new IllegalStateException(\"refused\")")
                    .replace("IF TRUE", "IF $1.equals(\"bad\")");
            node.environment.put("JAVA_OPTS", "-Xmx128m " + PackagedProduct.byteman(node.home, rule));
            node.start().configure("""
                    outlets:
                      bad: { type: folder, path: bad, filter: "name = 'b'" }
                      good: { type: folder, path: good, filter: "name = 'a'" }
                    """);

            node.signal("HUP");
            await().until(() -> node.log().split("no route for bad", -1).length > 5);
            node.send("default", "a", new byte[7]);

            await().untilAsserted(() -> assertThat(node.home.resolve("good/a")).exists());
            node.signal("QUIT");
            await().until(() -> node.log().contains("JNI global refs"));
            assertThat(folderTaskThreads(node, "good")).isNotEmpty();
            assertThat(folderTaskThreads(node, "bad")).hasSizeLessThan(2);
        }
    }

    @Test
    void theLoginOfARemovedTableOutletIsDropped() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess node = new NodeProcess("")) {
            servers.database().useHandle(handle -> handle.execute("CREATE USER loader PASSWORD 'old'"));
            node.configure(servers.yaml()
                    + "outlets: { rows: { type: table, table: orders, format: csv, header: true, database: { url: '"
                    + servers.postgres.url() + "', user: loader, password: old } } }");
            node.start();
            await().until(() -> sessions(servers) > 0);

            node.configure(servers.yaml() + "outlets: { out: { type: folder, path: out } }");
            node.signal("HUP");

            await().untilAsserted(() -> assertThat(sessions(servers)).isZero());
        }
    }

    /** Returns the lines of the node's thread dump for the task that checks an outlet's folder. */
    private static List<String> folderTaskThreads(NodeProcess node, String outlet) throws Exception {
        return node.log()
                .lines()
                .filter(line -> line.startsWith("\"task the folder of outlet " + outlet + "\""))
                .toList();
    }

    private static long sessions(ExternalServers servers) throws Exception {
        return servers.database()
                .withHandle(handle -> handle.select("SELECT count(*) FROM pg_stat_activity WHERE usename = 'loader'")
                        .mapTo(Long.class)
                        .one());
    }
}
