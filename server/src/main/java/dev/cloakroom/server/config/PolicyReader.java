package dev.cloakroom.server.config;

import dev.cloakroom.notifier.Rule;
import dev.cloakroom.routes.policy.Identifiers;
import dev.cloakroom.routes.policy.Policy;
import dev.cloakroom.routes.policy.Retry;
import dev.cloakroom.routes.policy.Selector;
import dev.cloakroom.routes.policy.Timeouts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads an outlet's filter, retry and concurrency settings, and the rules that apply when a delivery has failed. */
final class PolicyReader {
    private static final int MAX_CONCURRENCY = 64;

    private PolicyReader() {}

    static Policy policy(Section outlet, boolean hasConsumers) {
        if (!hasConsumers) {
            outlet.refuse("is only for body: placeholder", "fetchTimeout", "ackTimeout");
        }
        return new Policy(
                outlet.get("filter")
                        .map(filter -> selector(filter, Identifiers.OF_FILTERS))
                        .orElse(Selector.ALL),
                retry(outlet.part("retry")),
                outlet.get("concurrency").map(max -> max.count(MAX_CONCURRENCY)).orElse(Policy.DEFAULT.concurrency()),
                outlet.get("ordered").map(Value::flag).orElse(false),
                hasConsumers ? timeouts(outlet) : null);
    }

    static List<Rule> rules(Value value) {
        return value.items().stream().map(PolicyReader::rule).toList();
    }

    /** Rejects a filter or a rule with a misspelt name, which would match nothing or, after {@code <>}, everything. */
    static void checkNames(Value routing, Set<String> inboxes, Set<String> outlets) {
        Stream<Value> filters = Origin.part(routing, "outlets").entries().values().stream()
                .map(outlet -> Origin.part(outlet, "filter"));
        Stream<Value> conditions =
                Origin.part(routing, "rules").items().stream().map(rule -> Origin.part(rule, "when"));
        for (Value value : Stream.concat(filters, conditions)
                .filter(setting -> !setting.isEmpty())
                .toList()) {
            Selector selector = selector(value, Identifiers.OF_RULES);
            try {
                selector.requireKnown("inbox", inboxes);
                selector.requireKnown("outlet", outlets);
                selector.requireKnown("category", List.of("transient", "permanent"));
            } catch (IllegalArgumentException e) {
                throw value.wrong(String.valueOf(e.getMessage()));
            }
        }
    }

    private static Rule rule(Value value) {
        Section rule = value.section("when", "then", "after");
        Selector when = selector(rule.require("when"), Identifiers.OF_RULES);
        if (rule.require("then").oneOf(List.of("retry", "terminate")).equals("retry")) {
            return new Rule(
                    when,
                    new Rule.RetryAfter(rule.get("after").map(Value::duration).orElse(Duration.ZERO)));
        }
        rule.refuse("is only for then: retry", "after");
        return new Rule(when, new Rule.Terminate());
    }

    private static Selector selector(Value value, List<String> identifiers) {
        return value.as(text -> new Selector(text, identifiers));
    }

    private static Retry retry(Value value) {
        Section retry = value.section("for", "delay", "multiplier", "maxDelay", "attempts");
        Retry defaults = Retry.DEFAULT;
        Optional<Duration> delay = retry.get("delay").map(Value::positiveDuration);
        Duration maxDelay = retry.get("maxDelay")
                .map(Value::positiveDuration)
                .orElse(Collections.max(List.of(delay.orElse(defaults.delay()), defaults.maxDelay())));
        if (delay.isPresent() && maxDelay.compareTo(delay.get()) < 0) {
            throw retry.require("maxDelay").wrong("must not be shorter than delay");
        }
        return new Retry(
                retry.get("for").map(Value::duration).orElse(defaults.period()),
                delay.orElse(defaults.delay()),
                retry.get("multiplier")
                        .map(factor -> factor.as(PolicyReader::multiplier))
                        .orElse(defaults.multiplier()),
                maxDelay,
                retry.get("attempts").map(max -> max.count(1_000_000)).orElse(defaults.attempts()));
    }

    private static double multiplier(String text) {
        if (!text.matches("[1-9]\\d?(\\.\\d+)?")) {
            throw new IllegalArgumentException("must be a number from 1 to 99, such as 1.5");
        }
        return Double.parseDouble(text);
    }

    private static Timeouts timeouts(Section outlet) {
        return new Timeouts(
                outlet.get("fetchTimeout").map(Value::positiveDuration).orElse(Timeouts.DEFAULT.fetch()),
                outlet.get("ackTimeout").map(Value::positiveDuration).orElse(Timeouts.DEFAULT.ack()));
    }
}
