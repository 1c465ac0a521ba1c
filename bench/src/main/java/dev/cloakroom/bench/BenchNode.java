package dev.cloakroom.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A node with a heap of 128 MiB, run through the launcher. {@code NODE_JAVA_OPTS} adds options, such as a profiler. */
record BenchNode(Path home, Process process, URI url, Cloakroom client, ProcessorMeter meter) implements AutoCloseable {
    static BenchNode start(Path home, String yaml) throws IOException {
        Path config = Files.writeString(home.resolve("cloakroom.yaml"), yaml);
        ProcessBuilder builder = new ProcessBuilder(
                        "./cloakroom", "serve", "--config", config.toString(), "--listen", "127.0.0.1:0")
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment()
                .put(
                        "JAVA_OPTS",
                        "-Xmx128m -Dcloakroom.log=WARN " + System.getenv().getOrDefault("NODE_JAVA_OPTS", ""));
        Process process = builder.start();
        String ready = process.inputReader(UTF_8).readLine();
        if (ready == null) {
            throw new IOException("The node did not start");
        }
        URI url = URI.create(ready.substring(ready.lastIndexOf(' ') + 1));
        return new BenchNode(
                home,
                process,
                url,
                Cloakroom.at(url),
                new ProcessorMeter()
                        .withServer(process.toHandle())
                        .withPostgres(home.resolve("cloakroom-data/postgres")));
    }

    void awaitDelivery(Message message) throws IOException {
        if (client.await(message.id(), Duration.ofMinutes(30)).state() != State.DELIVERED) {
            throw new IOException(message.name() + " was not delivered");
        }
    }

    void awaitEmptyStores() throws IOException, InterruptedException {
        while (client.status().stores().values().stream().anyMatch(store -> store.payloads() > 0)) {
            Thread.sleep(50);
        }
    }

    /** Returns the median response time of nine GET requests. */
    long medianMillis(String path) throws IOException {
        long[] times = new long[9];
        for (int round = 0; round < times.length; round++) {
            long start = System.nanoTime();
            try (InputStream body = url.resolve(path).toURL().openStream()) {
                body.transferTo(OutputStream.nullOutputStream());
            }
            times[round] = (System.nanoTime() - start) / 1_000_000;
        }
        Arrays.sort(times);
        return times[times.length / 2];
    }

    /** Returns the heap usage after a full garbage collection. */
    long liveHeapBytes() throws IOException, InterruptedException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String histogram = BenchSupport.run(jcmd, Long.toString(process.pid()), "GC.class_histogram")
                .strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    /** Returns the JVM's peak resident set size, as Linux reports it. */
    long peakResidentBytes() throws IOException {
        Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+) kB")
                .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
        return Long.parseLong(peak.results().findFirst().orElseThrow().group(1)) * 1024;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
