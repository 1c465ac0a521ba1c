package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Runs several candidates in alternation, so that variations in disk speed affect all of them equally. */
final class Race {
    private final Map<String, Contender> candidates = new LinkedHashMap<>();
    private final Map<String, Figures> results = new HashMap<>();

    /** Runs once, and returns the measured value. */
    interface Contender {
        double run() throws Exception;
    }

    Race add(String name, Contender candidate) {
        candidates.put(name, candidate);
        results.put(name, new Figures());
        return this;
    }

    /** Runs {@code warmUps} rounds that are not recorded, and then {@code rounds} that are. */
    Race run(int warmUps, int rounds) throws Exception {
        for (int round = -warmUps; round < rounds; round++) {
            for (Map.Entry<String, Contender> candidate : candidates.entrySet()) {
                Programs.run("sync");
                double value = candidate.getValue().run();
                if (round >= 0) {
                    of(candidate.getKey()).add(value);
                }
            }
        }
        return this;
    }

    Figures of(String name) {
        return requireNonNull(results.get(name), name);
    }

    /** Prints each candidate's result, and its ratio to that of the first candidate. */
    void print(String title, String numberFormat, String unit) {
        String first = candidates.keySet().iterator().next();
        System.out.println("\n| " + title + " | median (range) | × " + first + " |\n| --- | --- | --- |");
        candidates
                .keySet()
                .forEach(name -> System.out.println("| " + name + " | " + of(name).summary(numberFormat, unit) + " | "
                        + of(name).ratioTo(of(first)) + " |"));
    }
}
