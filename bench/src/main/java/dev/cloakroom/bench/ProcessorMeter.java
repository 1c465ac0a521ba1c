package dev.cloakroom.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOSupplier;

/** Measures how much processor time a server, its database and the client use. It reads Linux's {@code /proc}. */
final class ProcessorMeter {
    private static final double TICKS_PER_SECOND = 100;
    private final Map<String, IOSupplier<Usage>> programs = new LinkedHashMap<>();

    /** Processor seconds. */
    record Usage(double user, double system) {
        static final Usage NONE = new Usage(0, 0);

        Usage plus(Usage other) {
            return new Usage(user + other.user, system + other.system);
        }

        Usage times(double factor) {
            return new Usage(user * factor, system * factor);
        }
    }

    /** One measured value, and the processor time that each program has used for it. */
    record Sample(double value, Map<String, Usage> usage) {
        Sample withValue(double other) {
            return new Sample(other, usage);
        }

        Sample withUsageTimes(double factor) {
            Map<String, Usage> scaled = new LinkedHashMap<>(usage);
            scaled.replaceAll((program, used) -> used.times(factor));
            return new Sample(value, scaled);
        }
    }

    /** The client is this process, and the programs that it has run to their end. */
    ProcessorMeter() {
        programs.put("client", () -> usageOf(ProcessHandle.current()));
    }

    ProcessorMeter withServer(ProcessHandle server) {
        programs.put("server", () -> usageOf(server));
        return this;
    }

    /** Adds the embedded database of the node that runs in this folder. */
    ProcessorMeter withPostgres(Path postgresFolder) throws IOException {
        ProcessHandle postmaster = postmasterOf(postgresFolder);
        programs.put("PostgreSQL", () -> {
            Usage total = usageOf(postmaster);
            for (ProcessHandle child : postmaster.children().toList()) {
                total = total.plus(usageOf(child));
            }
            return total;
        });
        return this;
    }

    static ProcessHandle postmasterOf(Path postgresFolder) throws IOException {
        return ProcessHandle.of(Long.parseLong(Files.readAllLines(postgresFolder.resolve("data/postmaster.pid"))
                        .get(0)))
                .orElseThrow();
    }

    /** The sample's value is the elapsed time in seconds. */
    Sample measure(Measurements.Work work) throws Exception {
        Map<String, Usage> before = read();
        double seconds = Measurements.seconds(work);
        Map<String, Usage> used = read();
        used.replaceAll((program, total) ->
                total.plus(before.getOrDefault(program, Usage.NONE).times(-1)));
        return new Sample(seconds, used);
    }

    private Map<String, Usage> read() throws IOException {
        Map<String, Usage> totals = new LinkedHashMap<>();
        for (Map.Entry<String, IOSupplier<Usage>> program : programs.entrySet()) {
            totals.put(program.getKey(), program.getValue().get());
        }
        return totals;
    }

    /** Includes the children that have ended. A process that has just ended is counted in its parent. */
    private static Usage usageOf(ProcessHandle process) throws IOException {
        String stat;
        try {
            stat = Files.readString(Path.of("/proc", Long.toString(process.pid()), "stat"));
        } catch (NoSuchFileException e) {
            return Usage.NONE;
        }
        // After the program's name come the state and ten other fields, and then utime, stime, cutime and cstime.
        long[] ticks = Stream.of(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1))
                .skip(11)
                .limit(4)
                .mapToLong(Long::parseLong)
                .toArray();
        return new Usage((ticks[0] + ticks[2]) / TICKS_PER_SECOND, (ticks[1] + ticks[3]) / TICKS_PER_SECOND);
    }
}
