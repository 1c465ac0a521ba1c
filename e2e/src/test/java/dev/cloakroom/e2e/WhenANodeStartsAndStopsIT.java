package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.security.auth.module.UnixSystem;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WhenANodeStartsAndStopsIT {
    @Test
    @Tag("long")
    void aSecondNodeFailsWithOneLineAndTheFirstLogsLittle() throws Exception {
        try (NodeProcess node = new NodeProcess("")) {
            node.environment.put("JAVA_OPTS", "-Xmx128m -Dcloakroom.log=INFO");
            node.start(List.of("sh", "-c", "exec \"$0\" \"$@\" --log-format json", PackagedProduct.LAUNCHER));
            node.awaitSettled(node.send("default", "unremarkable", new byte[1]));
            PackagedProduct.Result sameData = node.run("serve", "--listen", "127.0.0.1:0");
            PackagedProduct.Result samePort =
                    node.run("serve", "--data", "other", "--listen", "127.0.0.1:" + node.port);

            assertThat(List.of(sameData.status(), samePort.status())).containsOnly(1);
            assertThat(sameData.err())
                    .startsWith("Another Cloakroom is using the data folder")
                    .hasLineCount(1);
            assertThat(samePort.err())
                    .startsWith("Cloakroom cannot listen on 127.0.0.1:" + node.port)
                    .hasLineCount(1);
            assertThat(node.get("/readyz").statusCode()).isEqualTo(200);

            ProcessHandle postgres = node.postgres().orElseThrow();
            assertThat(node.stop()).isZero();
            await().until(() ->
                    node.postgres().isEmpty() && postgres.info().command().isEmpty());
            assertThat(node.log()
                            .lines()
                            .filter(line -> !line.startsWith("Cloakroom is ready"))
                            .map(line -> Json.read(line, JsonNode.class)))
                    .as("all that it has logged")
                    .extracting(line -> line.get("level").asText() + " "
                            + line.get("message").asText().replaceFirst(" /.*", ""))
                    .containsExactly("INFO PostgreSQL runs from", "INFO The node is stopping");
        }
    }

    @Test
    @Tag("long")
    void aFailingDeliverySurvivesAKillAndIsRetried() throws Exception {
        try (NodeProcess node =
                NodeProcess.started("outlets: { out: { type: folder, path: out, fileName: '{inbox}/{name}' } }")) {
            Path out = node.home.resolve("out");
            PathUtils.deleteDirectory(out);
            UUID id = node.send("default", "a", new byte[7]).id();
            await().until(() -> !node.client
                    .messages(Query.all().code("folder-missing"))
                    .items()
                    .isEmpty());
            assertThat(out).doesNotExist();

            node.kill();
            assertThat(node.postgres()).isPresent();
            Path file = Files.writeString(
                    Files.createDirectories(out.resolve("default")).resolve("a"), "theirs");
            node.start();
            await().until(() -> !node.client
                    .messages(Query.all().code("file-exists"))
                    .items()
                    .isEmpty());
            assertThat(file).hasContent("theirs");
            assertThat(node.run("show", id.toString()).ok()).contains("pending", "already exists", "next attempt");

            Files.delete(file);
            node.awaitEmptyStores();
            assertThat(file).hasBinaryContent(new byte[7]);
        }
    }

    @Test
    void aDatabaseThatIsDownIsNamedWithoutItsSecret() throws Exception {
        String address = "127.0.0.1:" + NodeProcess.freePort();
        try (NodeProcess node =
                new NodeProcess("database: { url: 'jdbc:postgresql://" + address + "/x?password=hush' }")) {
            PackagedProduct.Result failedStart = node.startAndAwaitExit();

            assertThat(failedStart.status()).isOne();
            assertThat(failedStart.err()).contains("The database at " + address).doesNotContain("hush");
        }
    }

    @Test
    @Tag("long")
    void aStoreThatHoldsPayloadsCannotBeRemovedOrReplaced() throws Exception {
        try (NodeProcess node = NodeProcess.started(
                "inboxes: { default: { keep: forever } }\noutlets: { o: { type: folder, path: o, ifExists: overwrite } }")) {
            node.awaitSettled(node.send("default", "a", new byte[1]));
            Message kept = node.awaitSettled(node.send("default", "a", new byte[2]));
            assertThat(node.home.resolve("o/a")).hasSize(2);
            node.stop();

            for (String stores : List.of(
                    "stores: { db: { type: postgres } }", "stores: { disk: { type: folder, path: unmounted } }")) {
                node.configure(stores);
                PackagedProduct.Result failedStart = node.startAndAwaitExit();
                assertThat(failedStart.status()).isEqualTo(2);
                assertThat(failedStart.err())
                        .contains(
                                "Store disk holds payloads",
                                stores.contains("unmounted")
                                        ? "unmounted has no .cloakroom folder"
                                        : "cannot be removed");
                assertThat(node.postgres()).isEmpty();
            }
            node.configure("");
            try (InputStream payload = node.start().client.payload(kept)) {
                assertThat(payload.readAllBytes()).hasSize(2);
            }
        }
    }

    @Test
    @Tag("long")
    void anOrdinaryUserCanRunItOnTheBundledPostgres() throws Exception {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "Binaries are bundled for Linux only");
        try (NodeProcess node = new NodeProcess("outlets: { out: { type: folder, path: out, ifExists: overwrite } }")) {
            node.environment.put("CLOAKROOM_POSTGRES", "bundled");
            List<String> command = new ArrayList<>();
            PackagedProduct.exec(
                            PackagedProduct.CHECKOUT.resolve("cli/target"),
                            Map.of(),
                            List.of("cp", "-r", "cloakroom.jar", "lib", node.home.toString()))
                    .ok();
            if (new UnixSystem().getUid() == 0) {
                node.shell("chown -R 65534:65534 .; mkdir -m 1777 out; touch out/theirs")
                        .ok();
                command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
            }
            command.addAll(List.of(PackagedProduct.JAVA, "-jar", "cloakroom.jar"));
            node.start(command);

            assertThat(node.log()).contains("bundled-18");
            assertThat(node.awaitSettled(node.send("default", "a", new byte[1])).state())
                    .isEqualTo(State.DELIVERED);
            if (Files.exists(node.home.resolve("out/theirs"))) {
                UUID id = node.send("default", "theirs", new byte[1]).id();
                await().untilAsserted(() -> assertThat(
                                node.client.message(id).deliveries().get(0).error())
                        .asString()
                        .contains("theirs: Permission denied"));
            }
        }
    }

    @Test
    @Tag("long")
    void theDemoShowsEachStepAndLeavesNothingBehind() throws Exception {
        Path home = PackagedProduct.newHome();
        Path modules = Path.of(System.getProperty("java.home"), "lib/modules");
        PackagedProduct.Result demo = PackagedProduct.run(
                home, Map.of("JAVA_OPTS", "-Xmx128m -Djava.io.tmpdir=" + home), "demo", modules.toString());
        String sum =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(modules)));

        assertThat(demo.ok()).containsSubsequence("received", "placeholder", "delivered", "ACK", "deleted", sum, sum);
        assertThat(demo.err()).isEmpty();
        assertThat(home).isEmptyDirectory();
        assertThat(ProcessHandle.allProcesses()).noneMatch(process -> worksIn(process, home));
        Files.delete(home);
    }

    private static boolean worksIn(ProcessHandle process, Path folder) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .startsWith(folder);
        } catch (IOException e) {
            return false;
        }
    }
}
