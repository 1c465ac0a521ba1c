package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** Prints the output of commands. Results go to standard output, and progress and errors to standard error. */
final class Terminal {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");
    private static final PrintStream JSON = new PrintStream(System.out, true, UTF_8);

    private static final Pattern AMOUNT = Pattern.compile("-?|\\d+(\\.\\d)?( ?([KMGTP]iB|B|ms|[smhd])( \\d+[smh])?)?");

    // File types, as stat(2) reports them.
    private static final int FILE_TYPE_MASK = 0xF000;
    private static final int PIPE = 0x1000;
    private static final int SOCKET = 0xC000;

    private Terminal() {}

    static void print(String line) {
        System.out.println(sanitize(line));
    }

    static void error(String message) {
        System.err.println(sanitize(message));
    }

    static void json(Object value) {
        JSON.println(Json.write(value));
    }

    /** Returns false after a write to standard output has failed, for example because its reader has exited. */
    static boolean isOutputWritable() {
        return !System.out.checkError();
    }

    /**
     * Whether output was lost, as on a full disk. A pipe closed by its reader, such as {@code head}, does not count.
     */
    static boolean hasLostOutput() {
        if (isOutputWritable()) {
            return false;
        }
        try {
            int type = (int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE_MASK;
            return type != PIPE && type != SOCKET;
        } catch (IOException closed) {
            return true;
        }
    }

    /** Whether standard error is a terminal. Java cannot detect that, so the launcher sets a system property. */
    static boolean isInteractive() {
        return Boolean.getBoolean("cloakroom.terminal");
    }

    /** Formats a count with its noun, such as "1 delivery" or "2 deliveries". */
    static String count(long count, String singular, String plural) {
        return count + " " + (count == 1 ? singular : plural);
    }

    /** Prints rows of equal length as a table. A column with only amounts below its first row is right-aligned. */
    static void table(List<List<String>> rows) {
        List<StringBuilder> lines =
                rows.stream().map(row -> new StringBuilder()).toList();
        for (int column = 0; column < rows.get(0).size(); column++) {
            int index = column;
            List<String> cells = rows.stream().map(row -> row.get(index)).toList();
            int width = cells.stream().mapToInt(String::length).max().orElseThrow();
            boolean alignRight = cells.stream().skip(1).allMatch(AMOUNT.asMatchPredicate());
            for (int row = 0; row < cells.size(); row++) {
                String padding = " ".repeat(width - cells.get(row).length());
                lines.get(row)
                        .append(alignRight ? padding + cells.get(row) : cells.get(row) + padding)
                        .append("  ");
            }
        }
        lines.forEach(line -> print(line.toString().stripTrailing()));
    }

    static String age(Instant since) {
        return duration(Duration.between(since, Instant.now()));
    }

    /** Formats a duration in its two largest units, such as "3h 20m". */
    static String duration(Duration time) {
        if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        }
        if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        }
        return time.toMinutes() > 0
                ? time.toMinutes() + "m " + time.toSecondsPart() + "s"
                : Math.max(0, time.toSeconds()) + "s";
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

    /** Returns a progress bar with rate and remaining time, or empty if standard error is not a terminal. */
    static Optional<ProgressBar> progress(String name, OptionalLong size) {
        if (!isInteractive()) {
            return Optional.empty();
        }
        return Optional.of(new ProgressBarBuilder()
                .setTaskName(sanitize(name.length() > 20 ? name.substring(0, 17) + "..." : name))
                .setInitialMax(size.orElse(-1))
                .setUnit(
                        size.orElse(Long.MAX_VALUE) < 10 << 20 ? "KiB" : "MiB",
                        size.orElse(Long.MAX_VALUE) < 10 << 20 ? 1 << 10 : 1 << 20)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .showSpeed()
                .build());
    }

    /** Replaces control characters, so that text from a sender cannot inject terminal escape sequences. */
    private static String sanitize(String text) {
        return text.replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]", "?");
    }
}
