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
 * Suppresses a warning if one that differs only in ids and numbers was logged in the last minute. During an outage,
 * every consumer and transaction logs such a warning. The class is public only because Logback creates it by
 * reflection.
 */
public final class RepeatedLogFilter extends Filter<ILoggingEvent> {
    private static final long SUPPRESS_MILLIS = 60_000;
    private static final int MAX_TRACKED_WARNINGS = 500;

    /**
     * Matches ids and numbers, but not digits that end a name or a code, as in {@code partner2} or {@code http-503}.
     */
    private static final Pattern IDS_AND_NUMBERS =
            Pattern.compile("\\p{XDigit}*\\d[\\p{XDigit}:-]{4,}|(?<![\\w-])\\d+");

    /** If a line of these loggers were dropped, their last line would wrongly say that all is well. */
    private static final Pattern LOGS_ONLY_CHANGES =
            Pattern.compile(".*\\.(HealthChecker|ConfigReloader|AlertEvaluator)");

    private final Map<String, Long> loggedAt = new HashMap<>();
    private final boolean isDisabled = "DEBUG".equalsIgnoreCase(System.getProperty("cloakroom.log"));

    @Override
    public synchronized FilterReply decide(ILoggingEvent event) {

        if (isDisabled
                || LOGS_ONLY_CHANGES.matcher(event.getLoggerName()).matches()
                || !event.getLevel().isGreaterOrEqual(Level.WARN)) {
            return FilterReply.NEUTRAL;
        }
        long now = event.getTimeStamp();
        loggedAt.values().removeIf(time -> now - time >= SUPPRESS_MILLIS);
        // A library's warning starts with its type and continues with object dumps, so only the start is compared.
        String text = String.valueOf(event.getFormattedMessage());
        String key = event.getLoggerName().startsWith("dev.cloakroom")
                ? IDS_AND_NUMBERS.matcher(text).replaceAll("") + rootCauseLocation(event.getThrowableProxy())
                : event.getLoggerName() + text.substring(0, Math.min(text.length(), 12));
        if (loggedAt.containsKey(key)) {
            return FilterReply.DENY;
        }
        if (loggedAt.size() < MAX_TRACKED_WARNINGS) {
            loggedAt.put(key, now);
        }
        return FilterReply.NEUTRAL;
    }

    private static String rootCauseLocation(@Nullable IThrowableProxy failure) {
        if (failure == null) {
            return "";
        }
        return failure.getCause() != null
                ? rootCauseLocation(failure.getCause())
                : failure.getClassName()
                        + Stream.of(failure.getStackTraceElementProxyArray())
                                .limit(1)
                                .toList();
    }
}
