package dev.cloakroom.server.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses sizes and durations with units, such as {@code 512MiB} and {@code 30s}. Invalid text causes an
 * {@link IllegalArgumentException} that describes the expected format.
 */
public final class UnitParser {
    private static final Pattern NUMBER_AND_UNIT = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?) ?([A-Za-z]*)");
    private static final long MAX_MILLIS = Duration.ofDays(36_500).toMillis();
    private static final Map<String, Long> BYTES = Map.ofEntries(
            Map.entry("", 1L),
            Map.entry("b", 1L),
            Map.entry("kb", 1_000L),
            Map.entry("mb", 1_000_000L),
            Map.entry("gb", 1_000_000_000L),
            Map.entry("tb", 1_000_000_000_000L),
            Map.entry("kib", 1L << 10),
            Map.entry("mib", 1L << 20),
            Map.entry("gib", 1L << 30),
            Map.entry("tib", 1L << 40));
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private UnitParser() {}

    public static long parseSize(String text) {
        return amount(text.toLowerCase(Locale.ROOT), BYTES, Long.MAX_VALUE)
                .orElseThrow(() -> new IllegalArgumentException("must be a size such as 512MiB or 10GB"));
    }

    /** Writes a size in the largest binary unit that divides it, such as {@code 5TiB}. */
    static String formatSize(long bytes) {
        int power = Math.min(4, Long.numberOfTrailingZeros(bytes) / 10);
        return (bytes >> (10 * power))
                + List.of("B", "KiB", "MiB", "GiB", "TiB").get(power);
    }

    public static Duration parseDuration(String text) {
        return amount(text.equals("0") ? "0s" : text, MILLIS, MAX_MILLIS)
                .map(Duration::ofMillis)
                .orElseThrow(() -> new IllegalArgumentException(
                        "must be a duration such as 200ms, 30s, 5m, 2h or 21d, of 100 years at most"));
    }

    private static Optional<Long> amount(String text, Map<String, Long> units, long max) {
        Matcher parts = NUMBER_AND_UNIT.matcher(text.strip());
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        if (unit == null || (unit == 1 && parts.group(1).contains("."))) {
            return Optional.empty();
        }
        BigDecimal amount = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit));
        return amount.compareTo(BigDecimal.valueOf(max)) > 0 ? Optional.empty() : Optional.of(amount.longValue());
    }
}
