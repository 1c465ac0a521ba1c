package dev.cloakroom.notifier.rule;

import dev.cloakroom.notifier.operator.DeliveryCommands;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.jms.Notification;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Applies the first matching rule to a NACK. If no rule matches, the delivery stays suspended. */
public final class NackRuleEngine {
    private final Supplier<List<Rule>> current;
    private final Catalog catalog;
    private final DeliveryCommands commands;
    private final Clock clock;

    public NackRuleEngine(Supplier<List<Rule>> current, Catalog catalog, DeliveryCommands commands, Clock clock) {
        this.current = current;
        this.catalog = catalog;
        this.commands = commands;
        this.clock = clock;
    }

    /**
     * Must be called in a transaction that holds the message's lock. Does nothing if an operator or a late ACK has
     * changed the delivery since the NACK.
     */
    public void apply(Notification.Data nack) {
        catalog.deliveryStates().markNackHandled(nack.deliveryId(), nack.attempts());
        if (current.get().isEmpty()) {
            return;
        }

        catalog.messages()
                .find(nack.messageId())
                .ifPresent(message -> message.deliveries().stream()
                        .filter(delivery -> isCurrent(nack, delivery))
                        .forEach(delivery -> applyFirstMatch(message, delivery)));
    }

    private void applyFirstMatch(Message message, Delivery delivery) {
        Map<String, Object> values = SelectorFields.of(MessageMetadata.of(message), delivery, clock.instant());
        List<Rule> rules = current.get();
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            if (rule.when().matches(values) && !wouldLoop(rule, message, delivery)) {
                String actor = "rule " + (i + 1);
                if (rule.then() instanceof Rule.Redirect redirect) {
                    commands.redirect(message, delivery, redirect.to(), actor);
                } else if (!(rule.then() instanceof Rule.RetryAfter retry)) {
                    commands.terminate(message, delivery, actor);
                } else if (catalog.nodes().anyHasOutlet(delivery.outlet())) {
                    commands.reopen(
                            message,
                            delivery,
                            delivery.retries() + 1,
                            Collections.max(List.of(retry.pause(), minDelay(delivery.retries()))),
                            actor);
                }
                return;
            }
        }
    }

    /** A rule never redirects a delivery to its own outlet, or back to one that the message was redirected from. */
    private static boolean wouldLoop(Rule rule, Message message, Delivery delivery) {
        return rule.then() instanceof Rule.Redirect redirect
                && message.deliveries().stream()
                        .anyMatch(other -> other.outlet().equals(redirect.to())
                                && (other.equals(delivery) || other.redirectedTo() != null));
    }

    /**
     * Returns a delay that grows with each retry, so that a rule that keeps retrying at once does not overload the
     * destination.
     */
    private static Duration minDelay(int retries) {
        return Duration.ofMillis(Math.min(100L * retries * retries, 60_000));
    }

    private static boolean isCurrent(Notification.Data nack, Delivery delivery) {
        return delivery.id().equals(nack.deliveryId())
                && delivery.state() == State.SUSPENDED
                && delivery.attempts() == nack.attempts()
                && Objects.equals(delivery.error(), nack.error());
    }
}
