package dev.cloakroom.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the packaged product and its peers in turn on the same data, and prints medians, ranges and ratios. */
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

    /** Takes a folder with 35 GiB free and the parts to run, by default all. It is run from the top of a checkout. */
    public static void main(String[] arguments) throws Exception {
        // The JDK would keep five connections for 32 senders.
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
                Rivals rivals = new Rivals(home, sample)) {
            Transfers ours = new Transfers(node, home, sample);
            switch (part) {
                case "upload" -> upload(ours, rivals);
                case "whole" -> whole(ours, rivals);
                case "postgres" ->
                    new Race()
                            .add("large objects", () -> rivals.largeObject(new Psql(home)))
                            .add("the PostgreSQL store", () -> ours.byCurl("db"))
                            .run(1, 3)
                            .print("1 GiB into PostgreSQL", SECONDS, "s");
                case "together" -> together(ours);
                case "huge" -> huge(ours);
                case "small" -> small(node);
                default -> throw new IllegalArgumentException("The parts are " + PARTS);
            }
        }
    }

    private static void upload(Transfers ours, Rivals rivals) throws Exception {
        new Race()
                .add("dd", rivals::dd)
                .add("Cloakroom, by curl", () -> ours.byCurl("staged"))
                .add("Cloakroom, by tus", ours::byTus)
                .add("Cloakroom, by `send`", ours::bySend)
                .add("nginx", rivals.nginx())
                .add("@tus/server", rivals.tusServer())
                .add("a Camel route, in a heap of 4 GiB", rivals.camel())
                .run(1, ROUNDS)
                .print("upload of 1 GiB, `sha256: false`", SECONDS, "s");
    }

    private static void whole(Transfers ours, Rivals rivals) throws Exception {
        new Race()
                .add("dd", rivals::dd)
                .add("SHA-256 alone", rivals::sha256)
                .add("Cloakroom, handed over, `sha256: false`", () -> ours.toFolder("handed"))
                .add("Cloakroom, copied, `sha256: false`", () -> ours.toFolder("copied"))
                .add("Cloakroom, default settings", () -> ours.toFolder("default"))
                .add("Artemis's large messages", rivals.artemis())
                .run(1, ROUNDS)
                .print("1 GiB from sender to folder", SECONDS, "s");
    }

    private void together(Transfers ours) throws Exception {
        try (Sample part = Sample.of(home.resolve("part"), 10)) {
            new Race()
                    .add("one", () -> GIB / ours.byCurl("staged"))
                    .add("100 of 10 MiB at once", () -> 1_000 / new Transfers(ours.node(), home, part).together(100))
                    // The code of a request is compiled only after some hundreds of them.
                    .run(6, ROUNDS)
                    .print("uploads", "%,.0f", "MiB/s");
        }
    }

    private void huge(Transfers ours) throws Exception {
        new Race().add("warm-up", () -> ours.toFolder("handed")).run(ROUNDS, 0);
        long before = ours.node().peakResidentBytes();
        try (Sample sample = Sample.of(home.resolve("huge"), 10 * GIB);
                Rivals rivals = new Rivals(home, sample)) {
            Transfers huge = new Transfers(ours.node(), home, sample);
            new Race()
                    .add("dd", rivals::dd)
                    .add("upload, by curl", () -> huge.byCurl("staged"))
                    .add("to the folder, handed over", () -> huge.toFolder("handed"))
                    .run(0, 3)
                    .print("10 GiB, `sha256: false`", "%.1f", "s");
            System.out.printf(
                    "%nThe JVM's peak RSS is %d MiB after 1 GiB, and %d MiB after 10 GiB.%n",
                    before >> 20, ours.node().peakResidentBytes() >> 20);
            System.out.printf(
                    "While 10 GiB are being copied, the slowest 4 KiB through the same outlet take %.0f ms.%n",
                    new SmallMessages(ours.node(), home).slowestBeside(huge));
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
                // Until the node's compiler has fallen quiet.
                Thread.sleep(3_000);
                status.add(Figures.seconds(() -> Programs.run(
                        "./cloakroom", "status", "--url", node.url().toString())));
            }
        }
        System.out.println("\nA restart to ready takes " + restart.summary("%.1f", "s") + ", and `status` "
                + status.summary(SECONDS, "s") + ".");
    }
}
