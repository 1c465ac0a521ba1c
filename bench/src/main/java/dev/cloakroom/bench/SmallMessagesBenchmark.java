package dev.cloakroom.bench;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Sends payloads of 4 KiB to a folder outlet with default settings. The delivered files are not deleted, and neither
 * are the baseline's rows, because ext4 without a journal creates files slowly for a minute after many deletions.
 */
final class SmallMessagesBenchmark {
    static final int SENDERS = 32;
    static final int MESSAGES_PER_ROUND = 3_200;
    private static final int LATENCY_SAMPLES = 101;
    private static final int SYNC_SAMPLES = 21;

    private final BenchNode node;
    private final Path out;
    private final byte[] bytes = new byte[4096];
    private int round;

    SmallMessagesBenchmark(BenchNode node, Path home) {
        this.node = node;
        this.out = home.resolve("out");
        new SplittableRandom(1).nextBytes(bytes);
    }

    private interface Task {
        void run(int number) throws Exception;
    }

    /** Returns the messages per second, measured from the first upload to the last deletion. The processor time is in milliseconds for each message. */
    Sample rate() throws Exception {
        Sample result = node.meter().measure(() -> {
            inParallel(this::put);
            node.awaitEmptyStores();
        });
        check(MESSAGES_PER_ROUND);
        return perMessage(result);
    }

    /** Like {@link #rate()}, but only until the last file exists. It works while other payloads are staged. */
    double deliveryRate() throws Exception {
        double seconds = Measurements.seconds(() -> {
            inParallel(this::put);
            for (int number = 0; number < MESSAGES_PER_ROUND; number++) {
                awaitFile(number);
            }
        });
        check(MESSAGES_PER_ROUND);
        return MESSAGES_PER_ROUND / seconds;
    }

    Sample rate(BareTransactions bare) throws Exception {
        Sample result = bare.meter().measure(() -> inParallel(number -> bare.commit(bytes)));
        bare.drain(MESSAGES_PER_ROUND);
        return perMessage(result);
    }

    private static Sample perMessage(Sample round) {
        return round.withValue(MESSAGES_PER_ROUND / round.value()).withUsageTimes(1e3 / MESSAGES_PER_ROUND);
    }

    /** Returns the median time in milliseconds from the start of an upload until its file exists. */
    double latency() throws Exception {
        double millis = oneByOne(this::deliver);
        check(LATENCY_SAMPLES);
        return millis;
    }

    double latency(BareTransactions bare) throws Exception {
        double millis = oneByOne(number -> bare.commit(bytes));
        bare.drain(LATENCY_SAMPLES);
        return millis;
    }

    /** Counts the syncs from the start of an upload until its file has its name. Background tasks can add some. */
    Measurements syncs() throws Exception {
        Measurements counts = new Measurements();
        try (SyncCounter counter = new SyncCounter(node)) {
            for (int i = 0; i < SYNC_SAMPLES; i++) {
                counts.add(counter.countUntilRenamed(name(0), () -> deliver(0)));
                check(1);
            }
        }
        return counts;
    }

    /** Returns the maximum latency in milliseconds of a small message, while the same outlet copies a large file. */
    double maxLatencyDuring(LargeFileTransfers large) throws Exception {
        Message huge = large.put("copied", "huge");
        double slowest = 0;
        do {
            slowest = Math.max(slowest, 1e3 * Measurements.seconds(() -> deliver("copied", 0)));
            check(1);
        } while (node.client().message(huge.id()).state() == State.PENDING);
        large.sample().check(out.resolve("huge"));
        node.awaitEmptyStores();
        return slowest;
    }

    private void deliver(int number) throws IOException {
        deliver("default", number);
    }

    private void deliver(String inbox, int number) throws IOException {
        put(inbox, number);
        awaitFile(number);
    }

    private void awaitFile(int number) {
        while (!out.resolve(name(number)).toFile().exists()) {
            LockSupport.parkNanos(200_000);
        }
    }

    private void put(int number) throws IOException {
        put("default", number);
    }

    /** Uses the JDK's lighter HTTP client, because the senders share the CPUs with the node. */
    private void put(String inbox, int number) throws IOException {
        HttpURLConnection request = (HttpURLConnection) node.url()
                .resolve("/v1/inboxes/" + inbox + "/" + name(number))
                .toURL()
                .openConnection();
        request.setRequestMethod("PUT");
        request.setDoOutput(true);
        request.getOutputStream().write(bytes);
        try (InputStream response = request.getInputStream()) {
            response.readAllBytes();
        }
    }

    private String name(int number) {
        return round + "-" + number;
    }

    /** Verifies the delivered files, and ends the round. */
    private void check(int count) throws IOException {
        for (int number = 0; number < count; number++) {
            if (!Arrays.equals(Files.readAllBytes(out.resolve(name(number))), bytes)) {
                throw new IOException("A result differs from what was sent");
            }
        }
        round++;
    }

    private static double oneByOne(Task task) throws Exception {
        Measurements millis = new Measurements();
        for (int i = 0; i < LATENCY_SAMPLES; i++) {
            int number = i;
            millis.add(1e3 * Measurements.seconds(() -> task.run(number)));
            Thread.sleep(20);
        }
        return millis.median();
    }

    private static void inParallel(Task task) throws Exception {
        ExecutorService senders = Executors.newFixedThreadPool(SENDERS);
        try {
            for (Future<Integer> done : senders.invokeAll(IntStream.range(0, MESSAGES_PER_ROUND)
                    .<Callable<Integer>>mapToObj(number -> () -> {
                        task.run(number);
                        return number;
                    })
                    .toList())) {
                done.get();
            }
        } finally {
            senders.shutdownNow();
        }
    }
}
