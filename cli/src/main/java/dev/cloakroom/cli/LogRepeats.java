package dev.cloakroom.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drops a warning that differs from one of the last minute only in its ids and numbers, as those of every consumer and
 * transaction do in an outage. Public only because Logback makes it by reflection.
 */
public final class LogRepeats extends Filter<ILoggingEvent> {
    private static final long SILENCE_MILLIS = 60_000;
    private static final int MOST = 500;

    /** Not the digits at the end of a name or a code, such as {@code partner2} and {@code http-503}. */
    private static final Pattern VARYING = Pattern.compile("\\p{XDigit}*\\d[\\p{XDigit}:-]{4,}|(?<![\\w-])\\d+");

    private final Map<String, Long> told = new HashMap<>();
    private final boolean isOff = "DEBUG".equalsIgnoreCase(System.getProperty("cloakroom.log"));

    @Override
    public synchronized FilterReply decide(ILoggingEvent event) {
        // Health tells only of changes, so a dropped line would leave good news as its last.
        if (isOff
                || event.getLoggerName().endsWith(".Health")
                || !event.getLevel().isGreaterOrEqual(Level.WARN)) {
            return FilterReply.NEUTRAL;
        }
        long now = event.getTimeStamp();
        told.values().removeIf(time -> now - time >= SILENCE_MILLIS);
        // A library's warning starts with its kind, and goes on to dump its objects.
        String text = String.valueOf(event.getFormattedMessage());
        String kind = event.getLoggerName().startsWith("dev.cloakroom")
                ? VARYING.matcher(text).replaceAll("") + origin(event.getThrowableProxy())
                : event.getLoggerName() + text.substring(0, Math.min(text.length(), 12));
        if (told.containsKey(kind)) {
            return FilterReply.DENY;
        }
        if (told.size() < MOST) {
            told.put(kind, now);
        }
        return FilterReply.NEUTRAL;
    }

    private static String origin(@Nullable IThrowableProxy failure) {
        if (failure == null) {
            return "";
        }
        return failure.getCause() != null
                ? origin(failure.getCause())
                : failure.getClassName()
                        + Stream.of(failure.getStackTraceElementProxyArray())
                                .limit(1)
                                .toList();
    }
}
