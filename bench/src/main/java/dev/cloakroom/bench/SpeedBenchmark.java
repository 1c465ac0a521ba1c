package dev.cloakroom.bench;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the packaged product and the baselines alternately on the same data, and prints medians, ranges and ratios. */
public final class SpeedBenchmark {
    private static final List<String> PARTS =
            List.of("upload", "whole", "others", "encrypted", "postgres", "together", "huge", "small", "start");
    private static final int GIB = 1024;
    private static final int ROUNDS = 5;
    private static final String SECONDS = "%.2f";

    private final Path home;

    private SpeedBenchmark(Path home) {
        this.home = home;
    }

    /**
     * The arguments are a folder with 35 GiB free and the parts to run, by default all. Run this from the root of the
     * repository.
     */
    public static void main(String[] arguments) throws Exception {
        // By default, the JDK keeps only five connections open, and there are 32 senders.
        System.setProperty("http.maxConnections", "64");
        Path home = BenchSupport.createWorkFolder(arguments, "35 GiB");
        try {
            for (String part : arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : PARTS) {
                new SpeedBenchmark(Files.createDirectory(home.resolve(part))).measure(part);
                BenchSupport.run("rm", "-r", home.resolve(part).toString());
            }
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private void measure(String part) throws Exception {
        if (part.equals("start")) {
            starts();
            return;
        }
        try (BenchNode node = LargeFileTransfers.startNode(home, "");
                SampleFile sample = SampleFile.of(home.resolve("sample"), GIB);
                Baselines baselines = new Baselines(home, sample)) {
            LargeFileTransfers transfers = new LargeFileTransfers(node, home, sample);
            switch (part) {
                case "upload" -> upload(transfers, baselines);
                case "whole" -> whole(transfers, baselines);
                case "others" -> others(transfers, baselines);
                case "encrypted" ->
                    new InterleavedRun()
                            .addMetered("plain", () -> transfers.toFolder("copied"))
                            .addMetered("encrypted", () -> transfers.toFolder("encrypted"))
                            .addMetered("plain, with SHA-256", () -> transfers.toFolder("hashed"))
                            .addMetered("encrypted, with SHA-256", () -> transfers.toFolder("encrypted-hashed"))
                            .run(1, ROUNDS)
                            .print("1 GiB from sender to folder, copied", SECONDS, "s");
                case "postgres" ->
                    new InterleavedRun()
                            .addMetered("large objects", () -> baselines.largeObject(new Psql(home)))
                            .addMetered("the PostgreSQL store", () -> transfers.byCurl("db"))
                            .run(1, 3)
                            .print("1 GiB into PostgreSQL", SECONDS, "s");
                case "together" -> together(transfers);
                case "huge" -> huge(transfers);
                case "small" -> small(node);
                default -> throw new IllegalArgumentException("The parts are " + PARTS);
            }
        }
    }

    private static void upload(LargeFileTransfers transfers, Baselines baselines) throws Exception {
        new InterleavedRun()
                .addMetered("nginx", baselines.nginx(false))
                .addMetered("dd", baselines::dd)
                .addMetered("Cloakroom, by curl", () -> transfers.byCurl("staged"))
                .addMetered("Cloakroom, by tus", transfers::byTus)
                .addMetered("Cloakroom, by `send`", transfers::bySend)
                .run(2, ROUNDS)
                .print("upload of 1 GiB, `sha256: false`", SECONDS, "s");
    }

    private static void whole(LargeFileTransfers transfers, Baselines baselines) throws Exception {
        new InterleavedRun()
                .addMetered("nginx's upload", baselines.nginx(false))
                .addMetered("nginx's upload and cp", baselines.nginx(true))
                .addMetered("SHA-256 alone", baselines::sha256)
                .addMetered("Cloakroom, handed over, `sha256: false`", () -> transfers.toFolder("handed"))
                .addMetered("Cloakroom, copied, `sha256: false`", () -> transfers.toFolder("copied"))
                .addMetered("Cloakroom, default settings", () -> transfers.toFolder("default"))
                .run(2, ROUNDS)
                .print("1 GiB from sender to folder", SECONDS, "s");
    }

    private static void others(LargeFileTransfers transfers, Baselines baselines) throws Exception {
        new InterleavedRun()
                .addMetered("Cloakroom", () -> transfers.byCurl("staged"))
                .addMetered("@tus/server", baselines.tusServer())
                .addMetered("a Camel route, in a heap of 4 GiB", baselines.camel())
                .run(1, ROUNDS)
                .print("upload of 1 GiB, `sha256: false`", SECONDS, "s");
        new InterleavedRun()
                .addMetered("Cloakroom, default settings", () -> transfers.toFolder("default"))
                .addMetered("Artemis's large messages", baselines.artemis())
                .run(1, ROUNDS)
                .print("1 GiB from sender to folder", SECONDS, "s");
    }

    private void together(LargeFileTransfers transfers) throws Exception {
        try (SampleFile part = SampleFile.of(home.resolve("part"), 10)) {
            new InterleavedRun()
                    .addMetered("one", () -> rate(GIB, transfers.byCurl("staged")))
                    .addMetered(
                            "100 of 10 MiB at once",
                            () -> rate(1_000, new LargeFileTransfers(transfers.node(), home, part).inParallel(100)))
                    // The JIT compiles the request path only after several hundred requests.
                    .run(6, ROUNDS)
                    .print("uploads", "%,.0f", "MiB/s");
        }
    }

    private static Sample rate(int mebibytes, Sample time) {
        return time.withValue(mebibytes / time.value());
    }

    private void huge(LargeFileTransfers transfers) throws Exception {
        new InterleavedRun()
                .addMetered("warm-up", () -> transfers.toFolder("handed"))
                .run(ROUNDS, 0);
        long before = transfers.node().peakResidentBytes();
        try (SampleFile sample = SampleFile.of(home.resolve("huge"), 10 * GIB);
                Baselines baselines = new Baselines(home, sample)) {
            LargeFileTransfers huge = new LargeFileTransfers(transfers.node(), home, sample);
            new InterleavedRun()
                    .addMetered("dd", baselines::dd)
                    .addMetered("upload, by curl", () -> huge.byCurl("staged"))
                    .addMetered("to the folder, handed over", () -> huge.toFolder("handed"))
                    .run(0, 3)
                    .print("10 GiB, `sha256: false`", "%.1f", "s");
            System.out.printf(
                    "%nThe JVM's peak RSS is %d MiB after 1 GiB, and %d MiB after 10 GiB.%n",
                    before >> 20, transfers.node().peakResidentBytes() >> 20);
            System.out.printf(
                    "While 10 GiB are being copied, the slowest 4 KiB through the same outlet take %.0f ms.%n",
                    new SmallMessagesBenchmark(transfers.node(), home).maxLatencyDuring(huge));
        }
    }

    private void small(BenchNode node) throws Exception {
        SmallMessagesBenchmark messages = new SmallMessagesBenchmark(node, home);
        try (BareTransactions bare = new BareTransactions(home, SmallMessagesBenchmark.SENDERS)) {
            new InterleavedRun()
                    .addMetered("a bare transaction", () -> messages.rate(bare))
                    .addMetered("Cloakroom, from upload to deletion", messages::rate)
                    .run(4, ROUNDS)
                    .print("4 KiB, 32 senders", "%,.0f", "a second");
            new InterleavedRun()
                    .add("a bare transaction", () -> messages.latency(bare))
                    .add("Cloakroom, to the folder", messages::latency)
                    .run(1, ROUNDS)
                    .print("4 KiB, one sender", "%.1f", "ms");
        }
        System.out.println(
                "\nOne message needs " + messages.syncs().summary("%.0f", "syncs") + " until its file exists.");
    }

    private void starts() throws Exception {
        Measurements restart = new Measurements();
        Measurements status = new Measurements();
        BenchNode.start(home, "").close();
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            try (BenchNode node = BenchNode.start(home, "")) {
                restart.add((System.nanoTime() - start) / 1e9);
                node.client().status();
                // Wait until the node's JIT compiler is idle.
                Thread.sleep(3_000);
                status.add(Measurements.seconds(() -> BenchSupport.run(
                        "./cloakroom", "status", "--url", node.url().toString())));
            }
        }
        System.out.println("\nA restart to ready takes " + restart.summary("%.1f", "s") + ", and `status` "
                + status.summary(SECONDS, "s") + ".");
    }
}
