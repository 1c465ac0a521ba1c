package dev.cloakroom.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one quantity. */
final class Measurements {
    private final List<Double> values = new ArrayList<>();

    /** The work to be timed. */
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

    /** Formats the median, the minimum and the maximum, each with the pattern {@code numberFormat}. */
    String summary(String numberFormat, String unit) {
        return String.format(
                Locale.ROOT,
                numberFormat + " " + unit + " (" + numberFormat + " to " + numberFormat + ")",
                median(),
                values.get(0),
                values.get(values.size() - 1));
    }

    String ratioTo(Measurements baseline) {
        return String.format(Locale.ROOT, "%.2f", median() / baseline.median());
    }
}
