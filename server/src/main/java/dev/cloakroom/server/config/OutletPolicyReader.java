package dev.cloakroom.server.config;

import dev.cloakroom.notifier.rule.Rule;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.RetryPolicy;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads an outlet's filter, retry and concurrency settings, and the rules that apply when a delivery has failed. */
final class OutletPolicyReader {
    private static final int MAX_CONCURRENCY = 64;

    private OutletPolicyReader() {}

    static OutletPolicy policy(String name, YamlSection outlet, OutletDefinition definition, FlowPolicy flow) {
        if (!definition.awaitsAck()) {
            outlet.forbid("is only for body: placeholder", "fetchTimeout", "ackTimeout");
        }
        return new OutletPolicy(
                outlet.get("filter")
                        .map(filter -> selector(filter, SelectorFields.FOR_FILTERS))
                        .orElse(Selector.ALL),
                retry(outlet.getOrEmpty("retry")),
                outlet.get("concurrency")
                        .map(max -> max.asPositiveInt(MAX_CONCURRENCY))
                        .orElse(OutletPolicy.DEFAULT.concurrency()),
                outlet.get("ordered").map(YamlValue::asBoolean).orElse(false),
                definition.awaitsAck() ? timeouts(outlet) : null,
                definition.consumerQueue(name).orElse(null),
                flow);
    }

    static List<Rule> rules(YamlValue value, Set<String> outlets) {
        return value.asList().stream().map(rule -> rule(rule, outlets)).toList();
    }

    /** Rejects a filter or a rule with a misspelt name, which would match nothing or, after {@code <>}, everything. */
    static void checkNames(YamlValue routing, Set<String> inboxes, Set<String> outlets) {
        Stream<YamlValue> filters = ConfigSnapshot.childOrEmpty(routing, "outlets").asMap().values().stream()
                .map(outlet -> ConfigSnapshot.childOrEmpty(outlet, "filter"));
        Stream<YamlValue> conditions = ConfigSnapshot.childOrEmpty(routing, "rules").asList().stream()
                .map(rule -> ConfigSnapshot.childOrEmpty(rule, "when"));
        for (YamlValue value : Stream.concat(filters, conditions)
                .filter(setting -> !setting.isEmpty())
                .toList()) {
            Selector selector = selector(value, SelectorFields.FOR_RULES);
            try {
                selector.requireKnown("inbox", inboxes);
                selector.requireKnown("outlet", outlets);
                selector.requireKnown("category", List.of("transient", "permanent"));
            } catch (IllegalArgumentException e) {
                throw value.error(String.valueOf(e.getMessage()));
            }
        }
    }

    private static Rule rule(YamlValue value, Set<String> outlets) {
        YamlSection rule = value.asSection("when", "then", "after", "to");
        Selector when = selector(rule.require("when"), SelectorFields.FOR_RULES);
        String action = rule.require("then").oneOf(List.of("retry", "terminate", "redirect"));
        if (!action.equals("retry")) {
            rule.forbid("is only for then: retry", "after");
        }
        if (!action.equals("redirect")) {
            rule.forbid("is only for then: redirect", "to");
        }
        return new Rule(
                when,
                switch (action) {
                    case "retry" ->
                        new Rule.RetryAfter(
                                rule.get("after").map(YamlValue::asDuration).orElse(Duration.ZERO));
                    case "redirect" -> new Rule.Redirect(rule.require("to").oneOf(outlets));
                    default -> new Rule.Terminate();
                });
    }

    private static Selector selector(YamlValue value, List<String> identifiers) {
        return value.parse(text -> new Selector(text, identifiers));
    }

    private static RetryPolicy retry(YamlValue value) {
        YamlSection retry = value.asSection("for", "delay", "multiplier", "maxDelay", "attempts");
        RetryPolicy defaults = RetryPolicy.DEFAULT;
        Optional<Duration> delay = retry.get("delay").map(YamlValue::asPositiveDuration);
        Duration maxDelay = retry.get("maxDelay")
                .map(YamlValue::asPositiveDuration)
                .orElse(Collections.max(List.of(delay.orElse(defaults.delay()), defaults.maxDelay())));
        if (delay.isPresent() && maxDelay.compareTo(delay.get()) < 0) {
            throw retry.require("maxDelay").error("must not be shorter than delay");
        }
        return new RetryPolicy(
                retry.get("for").map(YamlValue::asDuration).orElse(defaults.period()),
                delay.orElse(defaults.delay()),
                retry.get("multiplier")
                        .map(factor -> factor.parse(OutletPolicyReader::multiplier))
                        .orElse(defaults.multiplier()),
                maxDelay,
                retry.get("attempts").map(max -> max.asPositiveInt(1_000_000)).orElse(defaults.attempts()));
    }

    private static double multiplier(String text) {
        if (!text.matches("[1-9]\\d?(\\.\\d+)?")) {
            throw new IllegalArgumentException("must be a number from 1 to 99, such as 1.5");
        }
        return Double.parseDouble(text);
    }

    private static ConsumerTimeouts timeouts(YamlSection outlet) {
        return new ConsumerTimeouts(
                outlet.get("fetchTimeout").map(YamlValue::asPositiveDuration).orElse(ConsumerTimeouts.DEFAULT.fetch()),
                outlet.get("ackTimeout").map(YamlValue::asPositiveDuration).orElse(ConsumerTimeouts.DEFAULT.ack()));
    }
}
