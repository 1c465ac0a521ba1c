package dev.cloakroom.server.config;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.routes.policy.Window;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Reads an outlet's rate, window and order. */
final class FlowPolicyReader {
    private static final Pattern RATE = Pattern.compile("(.+?) ?/ ?([1-9]\\d{0,2})? ?(s|m|min|h|d)");
    private static final Pattern BITS = Pattern.compile(".*[\\d ]([kKMGT]i?b|(?i:[kmgt]?(bits?|bps)))( ?/.*)?");
    private static final int MAX_DELIVERIES = 1_000_000;

    private FlowPolicyReader() {}

    static FlowPolicy read(YamlSection outlet, boolean sendsPlaceholders) {
        if (outlet.get("rate")
                .filter(value -> value.node() instanceof ScalarNode)
                .isPresent()) {
            throw outlet.require("rate")
                    .error("must say what it limits, as in { deliveries: 2/s } or { bytes: 10MiB/s }");
        }
        YamlSection rate = outlet.getOrEmpty("rate").asSection("deliveries", "bytes");
        if (sendsPlaceholders) {
            rate.forbid("is not for an outlet that sends placeholders, because its consumers fetch the bytes", "bytes");
        }
        if (outlet.get("ordered").map(YamlValue::asBoolean).orElse(false)) {
            outlet.forbid(
                    "cannot be combined with ordered. It also keeps the order of a batch's messages that have the same key",
                    "orderBy");
        }
        return new FlowPolicy(
                rate.get("deliveries")
                        .map(value ->
                                value.parse(text -> rate(text, FlowPolicyReader::count, "2/s, 100/15m or 1000/d")))
                        .orElse(null),
                rate.get("bytes")
                        .map(value -> value.parse(FlowPolicyReader::byteRate))
                        .orElse(null),
                outlet.get("window").map(value -> window(value, outlet)).orElse(null),
                outlet.get("orderBy")
                        .map(value -> value.parse(FlowPolicyReader::orderField))
                        .orElse(null),
                outlet.get("backlogAlertAfter")
                        .map(YamlValue::asPositiveDuration)
                        .orElse(FlowPolicy.DEFAULT.backlogAlertAfter()));
    }

    private static Rate rate(String text, ToLongFunction<String> amounts, String examples) {
        Matcher parts = RATE.matcher(text.strip());
        long amount = parts.matches() ? amounts.applyAsLong(parts.group(1)) : 0;
        if (amount == 0) {
            throw new IllegalArgumentException("must be a rate above zero, such as " + examples);
        }
        return new Rate(
                amount,
                UnitParser.parseDuration(
                        requireNonNullElse(parts.group(2), "1") + parts.group(3).charAt(0)));
    }

    private static Rate byteRate(String text) {
        if (BITS.matcher(text.strip()).matches()) {
            throw new IllegalArgumentException(
                    "looks like a rate in bits. Give it in bytes, with a capital B: 80 Mbit/s is 10MB/s");
        }
        return rate(text, UnitParser::parseSize, "10MiB/s, 500MB/m or 2GB/h");
    }

    private static long count(String text) {
        if (!text.matches("\\d{1,7}") || Long.parseLong(text) > MAX_DELIVERIES) {
            throw new IllegalArgumentException("must have a whole number of up to " + MAX_DELIVERIES
                    + ". For one delivery in two seconds, write 30/m");
        }
        return Long.parseLong(text);
    }

    /** Without a zone of its own, a window uses the one that the outlet has for its file names. */
    private static Window window(YamlValue value, YamlSection outlet) {
        if (value.node() instanceof ScalarNode) {
            throw value.error("must be written as { from: \"22:00\", to: \"06:00\" }");
        }
        YamlSection window = value.asSection("from", "to", "days", "timeZone");
        boolean hasTimes = window.get("from").isPresent()
                || window.get("to").isPresent()
                || window.get("days").isEmpty();
        LocalTime from = hasTimes ? CalendarReader.time(window.require("from")) : LocalTime.MIDNIGHT;
        LocalTime to = hasTimes ? CalendarReader.time(window.require("to")) : LocalTime.MIDNIGHT;
        if (from.equals(to) && !from.equals(LocalTime.MIDNIGHT)) {
            throw window.require("to").error("must differ from the key from. For whole days, omit both");
        }
        return new Window(
                from,
                to,
                CalendarReader.days(window),
                CalendarReader.zone(window)
                        .or(() -> CalendarReader.zone(outlet))
                        .orElse(ZoneOffset.UTC));
    }

    private static String orderField(String text) {
        if (!text.matches("sender|inbox|name|prop_[a-z0-9_]+")) {
            throw new IllegalArgumentException(
                    "must be sender, inbox, name, or prop_ and a property's key in lower case, such as prop_customer");
        }
        return text;
    }
}
