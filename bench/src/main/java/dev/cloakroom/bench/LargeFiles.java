package dev.cloakroom.bench;

import static dev.cloakroom.bench.Programs.run;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** Sends one large file through each store with a small heap, and prints the rates beside that of {@code dd}. */
public final class LargeFiles {
    private static final int MIB = 1 << 20;
    private static final int ROUNDS = 3;

    private final Path home;

    private LargeFiles(Path home) {
        this.home = home;
    }

    /** Takes a folder with 20 GiB free, and is run from the top of a checkout. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        LargeFiles bench = new LargeFiles(Programs.newHome(arguments, "20 GiB"));
        try {
            System.out.println(
                    "| store | size | dd | upload, to 201 | upload to delivered | peak RSS |\n| --- | --- | --- | --- | --- | --- |");
            bench.measure("disk", 5 * 1024);
            bench.measure("db", 2 * 1024);
        } finally {
            run("rm", "-r", bench.home.toString());
        }
    }

    private void measure(String store, int mebibytes) throws IOException, InterruptedException {
        Path file = generate(mebibytes);
        List<Double> dd = new ArrayList<>();
        List<Double> upload = new ArrayList<>();
        List<Double> whole = new ArrayList<>();
        try (SmallNode node = SmallNode.start(home, "inboxes: { default: { store: " + store + " } }")) {
            for (int round = 0; round < ROUNDS; round++) {
                run("sync");
                long start = System.nanoTime();
                run("dd", "if=" + file, "of=" + home.resolve("copy"), "bs=1M", "conv=fsync", "status=none");
                dd.add(rate(mebibytes, start));
                Files.delete(home.resolve("copy"));

                run("sync");
                start = System.nanoTime();
                Message message = Json.read(
                        run("curl", "-fsS", "-T", file.toString(), node.url() + "/v1/inboxes/default/"), Message.class);
                upload.add(rate(mebibytes, start));
                node.awaitDelivery(message);
                whole.add(rate(mebibytes, start));

                Path delivered = home.resolve("cloakroom-data/out").resolve(message.name());
                if (Files.mismatch(file, delivered) >= 0) {
                    throw new IOException(delivered + " differs from what was sent");
                }
                Files.delete(delivered);
                node.awaitEmptyStores();
            }
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %d GiB | %s | %s | %s | %d MiB |%n",
                    store,
                    mebibytes / 1024,
                    summary(dd),
                    summary(upload),
                    summary(whole),
                    node.peakResidentBytes() / MIB);
        }
    }

    private Path generate(int mebibytes) throws IOException {
        Path file = home.resolve("source.bin");
        SplittableRandom random = new SplittableRandom(mebibytes);
        byte[] block = new byte[MIB];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < mebibytes; i++) {
                random.nextBytes(block);
                out.write(block);
            }
        }
        return file;
    }

    private static double rate(int mebibytes, long start) {
        return mebibytes * 1e9 / (System.nanoTime() - start);
    }

    private static String summary(List<Double> rates) {
        List<Double> sorted = rates.stream().sorted().toList();
        return String.format(
                Locale.ROOT,
                "%.0f MiB/s (%.0f to %.0f)",
                sorted.get(ROUNDS / 2),
                sorted.get(0),
                sorted.get(ROUNDS - 1));
    }
}
