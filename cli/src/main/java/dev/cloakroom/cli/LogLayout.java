package dev.cloakroom.cli;

import static java.util.Objects.requireNonNullElse;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import dev.cloakroom.protocol.Json;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats a log event as one line of text or JSON. It is public only because Logback creates it by reflection. */
public final class LogLayout extends LayoutBase<ILoggingEvent> {
    static final String FORMAT_PROPERTY = "cloakroom.logFormat";

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
    private static final Pattern CONTROL_CHARACTERS = Pattern.compile("[\\p{Cc}\\u2028\\u2029]+");

    private final boolean isJson = "json".equals(System.getProperty(FORMAT_PROPERTY));

    @Override
    public String doLayout(ILoggingEvent event) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("time", TIME.format(event.getInstant()));
        fields.put("level", event.getLevel().toString());
        fields.put("logger", event.getLoggerName());
        fields.put("message", event.getFormattedMessage() + rootCause(event.getThrowableProxy()));
        // Include a stack trace only for Cloakroom's own errors. Libraries also log ordinary outages as errors.
        if (event.getThrowableProxy() != null
                && event.getLevel().equals(Level.ERROR)
                && event.getLoggerName().startsWith("dev.cloakroom")) {
            fields.put("trace", ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
        String line = isJson
                ? Json.write(fields)
                : String.format(
                        "%s %-5s %s: %s %s",
                        fields.get("time"),
                        fields.get("level"),
                        event.getLoggerName().replaceFirst(".*\\.", ""),
                        fields.get("message"),
                        fields.getOrDefault("trace", ""));
        return CONTROL_CHARACTERS.matcher(line).replaceAll(" ").strip() + System.lineSeparator();
    }

    private static String rootCause(@Nullable IThrowableProxy failure) {
        if (failure == null) {
            return "";
        }
        return failure.getCause() == null
                ? " (" + requireNonNullElse(failure.getMessage(), failure.getClassName()) + ")"
                : rootCause(failure.getCause());
    }
}
