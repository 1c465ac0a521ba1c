package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Contenders that take turns, so that a disk's changing moods are shared between them. */
final class Race {
    private final Map<String, Contender> contenders = new LinkedHashMap<>();
    private final Map<String, Figures> figures = new HashMap<>();

    /** One go, which returns its figure. */
    interface Contender {
        double run() throws Exception;
    }

    Race add(String name, Contender contender) {
        contenders.put(name, contender);
        figures.put(name, new Figures());
        return this;
    }

    /** The first rounds are a warm-up, and do not count. */
    Race run(int warmUps, int rounds) throws Exception {
        for (int round = -warmUps; round < rounds; round++) {
            for (Map.Entry<String, Contender> contender : contenders.entrySet()) {
                Programs.run("sync");
                double figure = contender.getValue().run();
                if (round >= 0) {
                    of(contender.getKey()).add(figure);
                }
            }
        }
        return this;
    }

    Figures of(String name) {
        return requireNonNull(figures.get(name), name);
    }

    /** Prints each figure, and its ratio to the first. */
    void print(String title, String number, String unit) {
        String first = contenders.keySet().iterator().next();
        System.out.println("\n| " + title + " | median (range) | × " + first + " |\n| --- | --- | --- |");
        contenders
                .keySet()
                .forEach(name -> System.out.println("| " + name + " | " + of(name).summary(number, unit) + " | "
                        + of(name).ratioTo(of(first)) + " |"));
    }
}
