package dev.cloakroom.notifier;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.policy.Identifiers;
import dev.cloakroom.sql.Facts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Applies to a NACK the first rule that matches. With none, its delivery stays suspended. */
public final class Rules {
    private final Supplier<List<Rule>> current;
    private final Services services;
    private final Changes changes;

    public Rules(Supplier<List<Rule>> current, Services services, Changes changes) {
        this.current = current;
        this.services = services;
        this.changes = changes;
    }

    /** Needs the thread's transaction and the message's lock. A NACK that an operator or a late ACK has overtaken does nothing. */
    void apply(Notification.Data nack) {
        services.catalog().losses().markNackHandled(nack.deliveryId(), nack.attempts());
        if (current.get().isEmpty()) {
            return;
        }

        services.catalog()
                .messages()
                .find(nack.messageId())
                .ifPresent(message -> message.deliveries().stream()
                        .filter(delivery -> stillStands(nack, delivery))
                        .forEach(delivery -> decide(message, delivery)));
    }

    private void decide(Message message, Delivery delivery) {
        Map<String, Object> values = Identifiers.of(Facts.of(message), delivery, services.now());
        List<Rule> rules = current.get();
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            if (rule.when().matches(values)) {
                String by = "rule " + (i + 1);
                if (!(rule.then() instanceof Rule.RetryAfter retry)) {
                    changes.terminate(message, delivery, by);
                } else if (services.catalog().nodes().anyHasOutlet(delivery.outlet())) {
                    changes.reopen(
                            message,
                            delivery,
                            delivery.retries() + 1,
                            Collections.max(List.of(retry.pause(), brake(delivery.retries()))),
                            by);
                }
                return;
            }
        }
    }

    /** A rule that retries at once and goes round would hammer its destination. */
    private static Duration brake(int retries) {
        return Duration.ofMillis(Math.min(100L * retries * retries, 60_000));
    }

    private static boolean stillStands(Notification.Data nack, Delivery delivery) {
        return delivery.id().equals(nack.deliveryId())
                && delivery.state() == State.SUSPENDED
                && delivery.attempts() == nack.attempts()
                && Objects.equals(delivery.error(), nack.error());
    }
}
