package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.bench.ProcessorMeter.Sample;
import dev.cloakroom.bench.ProcessorMeter.Usage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs several candidates in alternation, so that variations in disk speed affect all of them equally. */
final class InterleavedRun {
    private static final List<String> PROGRAMS = List.of("server", "PostgreSQL", "client");

    private final Map<String, MeteredCandidate> candidates = new LinkedHashMap<>();
    private final Map<String, Measurements> results = new HashMap<>();
    private final Map<String, List<Sample>> samples = new HashMap<>();

    /** Runs once, and returns the measured value. */
    interface Candidate {
        double run() throws Exception;
    }

    /** Runs once, and returns the measured value with the processor time that it took. */
    interface MeteredCandidate {
        Sample run() throws Exception;
    }

    InterleavedRun add(String name, Candidate candidate) {
        return addMetered(name, () -> new Sample(candidate.run(), Map.of()));
    }

    InterleavedRun addMetered(String name, MeteredCandidate candidate) {
        candidates.put(name, candidate);
        results.put(name, new Measurements());
        return this;
    }

    /** Runs {@code warmUps} rounds that are not recorded, and then {@code rounds} that are. */
    InterleavedRun run(int warmUps, int rounds) throws Exception {
        for (int round = -warmUps; round < rounds; round++) {
            for (Map.Entry<String, MeteredCandidate> candidate : candidates.entrySet()) {
                BenchSupport.run("sync");
                Sample sample = candidate.getValue().run();
                if (round >= 0) {
                    resultOf(candidate.getKey()).add(sample.value());
                    samples.computeIfAbsent(candidate.getKey(), first -> new ArrayList<>())
                            .add(sample);
                }
            }
        }
        return this;
    }

    Measurements resultOf(String name) {
        return requireNonNull(results.get(name), name);
    }

    /** Prints each candidate's result, and its ratio to that of the first candidate. A program's processor time is user + system. */
    void print(String title, String numberFormat, String unit) {
        String first = candidates.keySet().iterator().next();
        List<String> programs = PROGRAMS.stream()
                .filter(program -> candidates.keySet().stream()
                        .anyMatch(name -> !usageOf(name, program).isEmpty()))
                .toList();
        System.out.println();
        printRow(Stream.concat(Stream.of(title, "median (range)", "× " + first), programs.stream()));
        printRow(Collections.nCopies(3 + programs.size(), "---").stream());
        for (String name : candidates.keySet()) {
            printRow(Stream.concat(
                    Stream.of(
                            name,
                            resultOf(name).summary(numberFormat, unit),
                            resultOf(name).ratioTo(resultOf(first))),
                    programs.stream().map(program -> describe(usageOf(name, program)))));
        }
    }

    private List<Usage> usageOf(String name, String program) {
        return samples.getOrDefault(name, List.of()).stream()
                .flatMap(sample -> Stream.ofNullable(sample.usage().get(program)))
                .toList();
    }

    /** Shows the round whose total is the median. */
    private static String describe(List<Usage> rounds) {
        return rounds.stream()
                .sorted(Comparator.comparingDouble(usage -> usage.user() + usage.system()))
                .skip(rounds.size() / 2)
                .findFirst()
                .map(usage -> String.format(Locale.ROOT, "%.2f + %.2f", usage.user(), usage.system()))
                .orElse("");
    }

    private static void printRow(Stream<String> cells) {
        System.out.println(cells.collect(Collectors.joining(" | ", "| ", " |")));
    }
}
