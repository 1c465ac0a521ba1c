package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** What commands print. Results go to standard output, and progress and errors to standard error. */
final class Terminal {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");
    private static final PrintStream JSON = new PrintStream(System.out, true, UTF_8);

    private Terminal() {}

    static void print(String line) {
        System.out.println(inert(line));
    }

    static void error(String sentence) {
        System.err.println(inert(sentence));
    }

    static void json(Object value) {
        JSON.println(Json.write(value));
    }

    /** False once whoever reads standard output has gone. */
    static boolean isRead() {
        return !System.out.checkError();
    }

    /** Prints rows of equal length in columns. */
    static void table(List<List<String>> rows) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size() - 1; column++) {
                line.append(row.get(column))
                        .append(" ".repeat(widths[column] - row.get(column).length() + 2));
            }
            print(line.append(row.get(row.size() - 1)).toString().stripTrailing());
        }
    }

    static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int unit = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, UNITS.size());
        return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), UNITS.get(unit - 1));
    }

    static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    /** A bar with rate and time left, if standard error is a terminal. Only the launcher can tell that. */
    static Optional<ProgressBar> progress(String name, OptionalLong size) {
        if (!Boolean.getBoolean("cloakroom.terminal")) {
            return Optional.empty();
        }
        return Optional.of(new ProgressBarBuilder()
                .setTaskName(inert(name.length() > 20 ? name.substring(0, 17) + "..." : name))
                .setInitialMax(size.orElse(-1))
                .setUnit(
                        size.orElse(Long.MAX_VALUE) < 10 << 20 ? "KiB" : "MiB",
                        size.orElse(Long.MAX_VALUE) < 10 << 20 ? 1 << 10 : 1 << 20)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .showSpeed()
                .build());
    }

    /** A sender's text must not steer the terminal. */
    private static String inert(String text) {
        return text.replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "?");
    }
}
