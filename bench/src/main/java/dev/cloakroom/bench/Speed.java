package dev.cloakroom.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the packaged product and the baselines alternately on the same data, and prints medians, ranges and ratios. */
public final class Speed {
    private static final List<String> PARTS =
            List.of("upload", "whole", "postgres", "together", "huge", "small", "start");
    private static final int GIB = 1024;
    private static final int ROUNDS = 5;
    private static final String SECONDS = "%.2f";

    private final Path home;

    private Speed(Path home) {
        this.home = home;
    }

    /**
     * The arguments are a folder with 35 GiB free and the parts to run, by default all. Run this from the root of the
     * repository.
     */
    public static void main(String[] arguments) throws Exception {
        // By default, the JDK keeps only five connections open, and there are 32 senders.
        System.setProperty("http.maxConnections", "64");
        Path home = Programs.newHome(arguments, "35 GiB");
        try {
            for (String part : arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : PARTS) {
                new Speed(Files.createDirectory(home.resolve(part))).measure(part);
                Programs.run("rm", "-r", home.resolve(part).toString());
            }
        } finally {
            Programs.run("rm", "-r", home.toString());
        }
    }

    private void measure(String part) throws Exception {
        if (part.equals("start")) {
            starts();
            return;
        }
        try (SmallNode node = SmallNode.start(home, Transfers.YAML);
                Sample sample = Sample.of(home.resolve("sample"), GIB);
                Rivals baselines = new Rivals(home, sample)) {
            Transfers transfers = new Transfers(node, home, sample);
            switch (part) {
                case "upload" -> upload(transfers, baselines);
                case "whole" -> whole(transfers, baselines);
                case "postgres" ->
                    new Race()
                            .add("large objects", () -> baselines.largeObject(new Psql(home)))
                            .add("the PostgreSQL store", () -> transfers.byCurl("db"))
                            .run(1, 3)
                            .print("1 GiB into PostgreSQL", SECONDS, "s");
                case "together" -> together(transfers);
                case "huge" -> huge(transfers);
                case "small" -> small(node);
                default -> throw new IllegalArgumentException("The parts are " + PARTS);
            }
        }
    }

    private static void upload(Transfers transfers, Rivals baselines) throws Exception {
        new Race()
                .add("dd", baselines::dd)
                .add("Cloakroom, by curl", () -> transfers.byCurl("staged"))
                .add("Cloakroom, by tus", transfers::byTus)
                .add("Cloakroom, by `send`", transfers::bySend)
                .add("nginx", baselines.nginx())
                .add("@tus/server", baselines.tusServer())
                .add("a Camel route, in a heap of 4 GiB", baselines.camel())
                .run(1, ROUNDS)
                .print("upload of 1 GiB, `sha256: false`", SECONDS, "s");
    }

    private static void whole(Transfers transfers, Rivals baselines) throws Exception {
        new Race()
                .add("dd", baselines::dd)
                .add("SHA-256 alone", baselines::sha256)
                .add("Cloakroom, handed over, `sha256: false`", () -> transfers.toFolder("handed"))
                .add("Cloakroom, copied, `sha256: false`", () -> transfers.toFolder("copied"))
                .add("Cloakroom, default settings", () -> transfers.toFolder("default"))
                .add("Artemis's large messages", baselines.artemis())
                .run(1, ROUNDS)
                .print("1 GiB from sender to folder", SECONDS, "s");
    }

    private void together(Transfers transfers) throws Exception {
        try (Sample part = Sample.of(home.resolve("part"), 10)) {
            new Race()
                    .add("one", () -> GIB / transfers.byCurl("staged"))
                    .add(
                            "100 of 10 MiB at once",
                            () -> 1_000 / new Transfers(transfers.node(), home, part).together(100))
                    // The JIT compiles the request path only after several hundred requests.
                    .run(6, ROUNDS)
                    .print("uploads", "%,.0f", "MiB/s");
        }
    }

    private void huge(Transfers transfers) throws Exception {
        new Race().add("warm-up", () -> transfers.toFolder("handed")).run(ROUNDS, 0);
        long before = transfers.node().peakResidentBytes();
        try (Sample sample = Sample.of(home.resolve("huge"), 10 * GIB);
                Rivals baselines = new Rivals(home, sample)) {
            Transfers huge = new Transfers(transfers.node(), home, sample);
            new Race()
                    .add("dd", baselines::dd)
                    .add("upload, by curl", () -> huge.byCurl("staged"))
                    .add("to the folder, handed over", () -> huge.toFolder("handed"))
                    .run(0, 3)
                    .print("10 GiB, `sha256: false`", "%.1f", "s");
            System.out.printf(
                    "%nThe JVM's peak RSS is %d MiB after 1 GiB, and %d MiB after 10 GiB.%n",
                    before >> 20, transfers.node().peakResidentBytes() >> 20);
            System.out.printf(
                    "While 10 GiB are being copied, the slowest 4 KiB through the same outlet take %.0f ms.%n",
                    new SmallMessages(transfers.node(), home).slowestBeside(huge));
        }
    }

    private void small(SmallNode node) throws Exception {
        SmallMessages messages = new SmallMessages(node, home);
        try (BareTransactions bare = new BareTransactions(home)) {
            new Race()
                    .add("a bare transaction", () -> messages.rate(bare))
                    .add("Cloakroom, from upload to deletion", messages::rate)
                    .run(4, ROUNDS)
                    .print("4 KiB, 32 senders", "%,.0f", "a second");
            new Race()
                    .add("a bare transaction", () -> messages.latency(bare))
                    .add("Cloakroom, to the folder", messages::latency)
                    .run(1, ROUNDS)
                    .print("4 KiB, one sender", "%.1f", "ms");
        }
    }

    private void starts() throws Exception {
        Figures restart = new Figures();
        Figures status = new Figures();
        SmallNode.start(home, "").close();
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            try (SmallNode node = SmallNode.start(home, "")) {
                restart.add((System.nanoTime() - start) / 1e9);
                node.client().status();
                // Wait until the node's JIT compiler is idle.
                Thread.sleep(3_000);
                status.add(Figures.seconds(() -> Programs.run(
                        "./cloakroom", "status", "--url", node.url().toString())));
            }
        }
        System.out.println("\nA restart to ready takes " + restart.summary("%.1f", "s") + ", and `status` "
                + status.summary(SECONDS, "s") + ".");
    }
}
