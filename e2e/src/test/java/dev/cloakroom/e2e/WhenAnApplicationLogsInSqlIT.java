package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.postgres.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class WhenAnApplicationLogsInSqlIT {
    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void anInsertedEventReachesEveryReaderDespiteOutagesOfTheNodeAndOfRedis() throws Exception {
        PackagedProduct.requireProgram("redis-server");
        String redis = Integer.toString(NodeProcess.freePort());
        try (NodeProcess node = new NodeProcess("");
                EmbeddedPostgres postgres = EmbeddedPostgres.start(node.home.resolve("postgres"), System.getenv())) {
            node.configure("""
                    database: { url: "%s", user: cloakroom, password: "%s" }
                    journal: { files: logs, redis: "redis://:redis%%20secret@127.0.0.1:%s" }
                    """.formatted(postgres.url(), postgres.password(), redis));
            Process server = startRedis(node, redis);
            subscribe(node, redis, "first");
            node.start();
            Jdbi.create(postgres.url(), "cloakroom", postgres.password())
                    .useHandle(handle ->
                            handle.execute("CREATE USER app PASSWORD 'app'; GRANT INSERT ON cloakroom.log TO app"));
            Jdbi app = Jdbi.create(postgres.url(), "app", "app");
            started.add(node.spawn("tail", "tail", "--all", "--topic", "billing.*"));

            log(app, "one");
            app.useHandle(handle -> {
                handle.begin()
                        .execute("INSERT INTO cloakroom.log (topic, text) VALUES ('billing.nightly', 'rolled back')");
                handle.rollback();
            });
            awaitLines(node, "tail.out", "one");
            await().untilAsserted(() ->
                    assertThat(node.home.resolve("first")).content().contains("\"text\":\"one\"", "\"inserted\":12"));
            assertThatThrownBy(() -> app.useHandle(handle -> handle.execute("SELECT FROM cloakroom.message")))
                    .hasMessageContaining("permission denied");

            server.destroyForcibly().waitFor();
            node.kill();
            log(app, "two");
            node.start();
            awaitLines(node, "logs/db1/billing.log", "one", "two");
            awaitLines(node, "tail.out", "one", "two");
            await().until(() -> node.log().contains("does not accept events"));

            // Redis denies the node's PUBLISH until the subscriber is connected.
            startRedis(node, redis, "--user", "default", "on", ">redis secret", "allchannels", "+@all", "-publish");
            subscribe(node, redis, "second");
            node.shell("redis-cli -p " + redis + " -a 'redis secret' acl setuser default +publish")
                    .ok();
            await().untilAsserted(() ->
                    assertThat(node.home.resolve("second")).content().contains("\"text\":\"two\""));
            assertThat(node.log()).doesNotContain("secret");
            node.stop();
        }
    }

    private static void log(Jdbi app, String text) {
        app.useHandle(handle -> handle.execute(
                "INSERT INTO cloakroom.log (host, process, topic, text, inserted) VALUES ('db1', 'billing', 'billing.nightly', ?, 12)",
                text));
    }

    private static void awaitLines(NodeProcess node, String file, String... texts) {
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(Files.readAllLines(node.home.resolve(file)))
                        .extracting(line -> line.replaceFirst(
                                "\\S+ INFO db1 billing billing.nightly actor=app counts.inserted=12 \\| ", ""))
                        .containsExactly(texts));
    }

    private Process startRedis(NodeProcess node, String port, String... access) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""));
        command.addAll(access.length == 0 ? List.of("--requirepass", "redis secret") : List.of(access));
        return spawn(node, "redis.log", "Ready to accept", command);
    }

    private void subscribe(NodeProcess node, String port, String file) throws IOException {
        spawn(
                node,
                file,
                "billing.nightly",
                List.of("redis-cli", "-p", port, "-a", "redis secret", "subscribe", "billing.nightly"));
    }

    private Process spawn(NodeProcess node, String file, String readyText, List<String> command) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(node.home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(node.home.resolve(file).toFile())
                .start();
        started.add(process);
        await().untilAsserted(
                        () -> assertThat(node.home.resolve(file)).content().contains(readyText));
        return process;
    }
}
