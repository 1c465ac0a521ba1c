package dev.cloakroom.bench;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Measures the resources that one small message uses in the node, PostgreSQL and a standalone Artemis, from upload to
 * deletion.
 */
public final class CostsBenchmark {
    private static final int WARM_UPS = 5;
    private static final int ROUNDS = 5;

    private CostsBenchmark() {}

    /** A cumulative counter. */
    private interface Meter {
        double read() throws Exception;
    }

    /** The argument is a folder with 2 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "2 GiB");
        try (BaselineServer broker = BaselineServer.java("512m", ArtemisLargeMessages.class, home.resolve("broker"));
                BenchNode node = LargeFileTransfers.startNode(
                        home, "broker: { url: 'tcp://127.0.0.1:" + broker.port() + "' }")) {
            Psql psql = new Psql(home);
            ProcessHandle postgres = ProcessorMeter.postmasterOf(home.resolve("cloakroom-data/postgres"));
            Map<String, Meter> meters = new LinkedHashMap<>();
            meters.put(
                    "the node's processor time, in ms",
                    () -> millis(Stream.of(node.process().toHandle())));
            meters.put("PostgreSQL's processor time, in ms", () -> millis(postgres.children()));
            meters.put(
                    "Artemis's processor time, in ms",
                    () -> millis(Stream.of(broker.process().toHandle())));
            meters.put("write-ahead log, in KiB", () -> kib(psql, "pg_current_wal_lsn() - '0/0'"));
            meters.put("growth of the database, in KiB", () -> kib(psql, "pg_database_size(current_database())"));
            measure(new SmallMessagesBenchmark(node, home), meters);
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private static void measure(SmallMessagesBenchmark messages, Map<String, Meter> meters) throws Exception {
        new InterleavedRun().addMetered("warm-up", messages::rate).run(WARM_UPS, 0);
        Map<String, Double> before = new LinkedHashMap<>();
        for (Map.Entry<String, Meter> meter : meters.entrySet()) {
            before.put(meter.getKey(), meter.getValue().read());
        }
        Measurements rate = new InterleavedRun()
                .addMetered("rate", messages::rate)
                .run(0, ROUNDS)
                .resultOf("rate");
        System.out.println("| at " + rate.summary("%.0f", "a second") + " | for each message |\n| --- | --- |");
        for (Map.Entry<String, Meter> meter : meters.entrySet()) {
            double used = meter.getValue().read() - before.getOrDefault(meter.getKey(), 0.0);
            System.out.printf(
                    "| %s | %.2f |%n", meter.getKey(), used / (ROUNDS * SmallMessagesBenchmark.MESSAGES_PER_ROUND));
        }
    }

    private static double millis(Stream<ProcessHandle> processes) {
        return processes
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(time -> time.toMillis())
                .sum();
    }

    private static double kib(Psql psql, String bytes) throws Exception {
        return Double.parseDouble(psql.run("SELECT " + bytes)) / 1024;
    }
}
