package dev.cloakroom.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Measurements of one thing. */
final class Figures {
    private final List<Double> values = new ArrayList<>();

    /** What is measured. */
    interface Work {
        void run() throws Exception;
    }

    static double seconds(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    void add(double value) {
        values.add(value);
        Collections.sort(values);
    }

    double median() {
        return values.get(values.size() / 2);
    }

    /** The median, the least and the greatest, each written as {@code number} says. */
    String summary(String number, String unit) {
        return String.format(
                Locale.ROOT,
                number + " " + unit + " (" + number + " to " + number + ")",
                median(),
                values.get(0),
                values.get(values.size() - 1));
    }

    String ratioTo(Figures yardstick) {
        return String.format(Locale.ROOT, "%.2f", median() / yardstick.median());
    }
}
