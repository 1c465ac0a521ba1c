package dev.cloakroom.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts the syncs of a node and its database with strace. */
final class SyncCounter implements AutoCloseable {
    private final Path log;
    private final Process strace;

    SyncCounter(BenchNode node) throws IOException, InterruptedException {
        log = node.home().resolve("syncs.log");
        ProcessHandle postmaster = ProcessorMeter.postmasterOf(node.home().resolve("cloakroom-data/postgres"));
        String processes = Stream.concat(Stream.of(node.process().toHandle(), postmaster), postmaster.children())
                .map(process -> Long.toString(process.pid()))
                .collect(Collectors.joining(","));
        strace = new ProcessBuilder(
                        "strace",
                        "-qq",
                        "-f",
                        "-e",
                        "trace=fsync,fdatasync,/^rename",
                        "-e",
                        "signal=none",
                        "-o",
                        log.toString(),
                        "-p",
                        processes)
                .inheritIO()
                .start();
        // Attaching to every thread takes a moment.
        Thread.sleep(2_000);
    }

    /** Runs work that ends when a file has got its name, and returns the number of syncs before that rename. */
    int countUntilRenamed(String name, Measurements.Work work) throws Exception {
        int earlier = Files.readAllLines(log).size();
        work.run();
        // The rest of the message's work must not count for the next one.
        Thread.sleep(500);
        List<String> lines = Files.readAllLines(log);
        int syncs = 0;
        for (String line : lines.subList(earlier, lines.size())) {
            if (line.contains("/" + name + "\"")) {
                return syncs;
            }
            syncs += line.contains("sync(") ? 1 : 0;
        }
        throw new IOException("strace did not see the rename");
    }

    @Override
    public void close() {
        strace.destroy();
        strace.onExit().join();
    }
}
