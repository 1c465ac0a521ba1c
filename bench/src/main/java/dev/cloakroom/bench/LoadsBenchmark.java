package dev.cloakroom.bench;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.SplittableRandom;

/** Loads syslog files into the table of the syslog example, and compares the times with {@code psql \copy}. */
public final class LoadsBenchmark {
    private static final int ROWS_PER_HOUR = 1_500_000;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);

    private final BenchNode node;
    private final Psql psql;
    private final Path file;

    private LoadsBenchmark(BenchNode node, Path home) {
        this.node = node;
        this.psql = new Psql(home);
        this.file = home.resolve("capture.txt");
    }

    /** The argument is a folder with 12 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "12 GiB");
        Files.copy(Path.of("examples/syslog/syslog.sql"), home.resolve("syslog.sql"));
        try (BenchNode node = BenchNode.start(home, Files.readString(Path.of("examples/syslog/cloakroom.yaml")))) {
            LoadsBenchmark bench = new LoadsBenchmark(node, home);
            bench.generate(ROWS_PER_HOUR);
            bench.load(new Measurements(), new Measurements());
            System.out.println(
                    "| rows | `psql \\copy` | load | ratio | with its upload | peak RSS |\n| --- | --- | --- | --- | --- | --- |");
            bench.measure(ROWS_PER_HOUR, 3);
            bench.generate(10 * ROWS_PER_HOUR);
            bench.measure(10 * ROWS_PER_HOUR, 1);
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private void measure(int rows, int rounds) throws Exception {
        Measurements copy = new Measurements();
        Measurements load = new Measurements();
        Measurements withUpload = new Measurements();
        for (int round = 0; round < rounds; round++) {
            empty();
            copy.add(Measurements.seconds(() -> psql.run("\\copy syslog FROM '" + file + "'")));
            empty();
            load(load, withUpload);
            if (!psql.run("SELECT count(*) FROM syslog").equals(Integer.toString(rows))) {
                throw new IOException("Not every row was loaded");
            }
        }
        System.out.printf(
                Locale.ROOT,
                "| %,d | %s | %s | %s | %s | %d MiB |%n",
                rows,
                copy.summary("%.1f", "s"),
                load.summary("%.1f", "s"),
                load.ratioTo(copy),
                withUpload.summary("%.1f", "s"),
                node.peakResidentBytes() >> 20);
    }

    private void load(Measurements load, Measurements withUpload) throws Exception {
        long start = System.nanoTime();
        Message message = Json.read(
                BenchSupport.run("curl", "-fsS", "-T", file.toString(), node.url() + "/v1/inboxes/captures/"),
                Message.class);
        load.add(Measurements.seconds(() -> node.awaitDelivery(message)));
        withUpload.add((System.nanoTime() - start) / 1e9);
        node.awaitEmptyStores();
    }

    private void empty() throws Exception {
        psql.run("TRUNCATE syslog");
        psql.run("CHECKPOINT");
        BenchSupport.run("sync");
    }

    /** Writes the rows of one hour. They contain no backslash, which {@code \copy} would treat as an escape. */
    private void generate(int rows) throws IOException {
        Instant start = LocalDate.now(ZoneOffset.UTC)
                .atStartOfDay(ZoneOffset.UTC)
                .toInstant()
                .plus(Duration.ofHours(12));
        SplittableRandom random = new SplittableRandom(1);
        try (Writer out = Files.newBufferedWriter(file)) {
            for (long row = 0; row < rows; row++) {
                out.write(TIME.format(start.plusSeconds(row * 3_600 / rows)) + "\tLocal4.Info\t10.1.0."
                        + random.nextInt(250)
                        + "\tBuilt outbound TCP connection " + row + " for outside:192.0.2." + random.nextInt(250)
                        + "/443 to inside:10.2.0." + random.nextInt(250) + "/" + random.nextInt(65_000) + "\r\n");
            }
        }
    }
}
