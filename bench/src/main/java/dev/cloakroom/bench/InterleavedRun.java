package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Runs several candidates in alternation, so that variations in disk speed affect all of them equally. */
final class InterleavedRun {
    private final Map<String, Candidate> candidates = new LinkedHashMap<>();
    private final Map<String, Measurements> results = new HashMap<>();

    /** Runs once, and returns the measured value. */
    interface Candidate {
        double run() throws Exception;
    }

    InterleavedRun add(String name, Candidate candidate) {
        candidates.put(name, candidate);
        results.put(name, new Measurements());
        return this;
    }

    /** Runs {@code warmUps} rounds that are not recorded, and then {@code rounds} that are. */
    InterleavedRun run(int warmUps, int rounds) throws Exception {
        for (int round = -warmUps; round < rounds; round++) {
            for (Map.Entry<String, Candidate> candidate : candidates.entrySet()) {
                BenchSupport.run("sync");
                double value = candidate.getValue().run();
                if (round >= 0) {
                    resultOf(candidate.getKey()).add(value);
                }
            }
        }
        return this;
    }

    Measurements resultOf(String name) {
        return requireNonNull(results.get(name), name);
    }

    /** Prints each candidate's result, and its ratio to that of the first candidate. */
    void print(String title, String numberFormat, String unit) {
        String first = candidates.keySet().iterator().next();
        System.out.println("\n| " + title + " | median (range) | × " + first + " |\n| --- | --- | --- |");
        candidates
                .keySet()
                .forEach(name ->
                        System.out.println("| " + name + " | " + resultOf(name).summary(numberFormat, unit) + " | "
                                + resultOf(name).ratioTo(resultOf(first)) + " |"));
    }
}
