package dev.cloakroom.bench;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.backup.RunningBackup;
import dev.cloakroom.testkit.FaultyProxy;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/** Measures how fast one node deletes payloads from an S3 store, on a local MinIO whose requests are delayed. */
public final class DeletionBenchmark {
    private static final int PAYLOADS = 2_000;
    private static final int SENDERS = 8;
    private static final Duration DELAY = Duration.ofMillis(20);

    private DeletionBenchmark() {}

    /** The argument is a folder with 2 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "2 GiB");
        try (LocalS3 s3 = new LocalS3(home.resolve("s3"));
                FaultyProxy proxy = new FaultyProxy(s3.endpoint().getPort());
                BenchNode node = BenchNode.start(
                        home,
                        "stores: { s3: "
                                + s3.yaml()
                                        .replace("type: s3", "type: s3, inline: false")
                                        .replace(
                                                s3.endpoint().toString(),
                                                proxy.url().toString())
                                + " }\n"
                                + "outlets: { none: { type: folder, path: out, filter: 'FALSE' } }")) {
            new InterleavedRun()
                    .addMetered(DELAY.toMillis() + " ms for each request", () -> measure(node, s3, proxy))
                    .run(1, 3)
                    .print("deleting " + PAYLOADS + " payloads", "%,.0f", "a second");
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private static Sample measure(BenchNode node, LocalS3 s3, FaultyProxy proxy) throws Exception {
        upload(node);
        // A running backup holds the deletions back, so that they all begin at once.
        RunningBackup backup = Json.read(
                BenchSupport.run("curl", "-fsS", "-X", "POST", node.url() + "/v1/backups"), RunningBackup.class);
        node.client().terminateAll(Selection.all());
        Message last = node.client().send("default", Parcel.of(node.home().resolve("small")));
        if (s3.keys().size() < PAYLOADS) {
            throw new IOException("The payloads are not in the bucket");
        }
        proxy.requestDelay = DELAY;
        try (Connection database = new Psql(node.home()).connect()) {
            Sample time = node.meter().measure(() -> {
                node.client().admin().cancelBackup(backup.id());
                // This wakes the deletion task, which otherwise looks once a second.
                node.client().terminate(last.id(), Selection.all());
                awaitNoPayload(database);
            });
            if (!s3.keys().isEmpty()) {
                throw new IOException("The bucket is not empty");
            }
            return time.withValue(PAYLOADS / time.value());
        } finally {
            proxy.requestDelay = Duration.ZERO;
        }
    }

    private static void upload(BenchNode node) throws Exception {
        Path file = Files.write(node.home().resolve("small"), new byte[4096]);
        BenchSupport.run(
                "curl",
                "-fsS",
                "--no-progress-meter",
                "-H",
                "Expect:",
                "--parallel",
                "--parallel-max",
                Integer.toString(SENDERS),
                "-T",
                file.toString(),
                node.url() + "/v1/inboxes/default/[1-" + PAYLOADS + "]");
    }

    private static void awaitNoPayload(Connection database) throws SQLException, InterruptedException {
        try (Statement query = database.createStatement()) {
            while (query.executeQuery("SELECT FROM cloakroom.payload LIMIT 1").next()) {
                Thread.sleep(10);
            }
        }
    }
}
