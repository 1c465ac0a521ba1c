package dev.cloakroom.server;

import dev.cloakroom.routes.QueueAdmin;
import dev.cloakroom.routes.Services;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.time.Instant;

/** Shows a warning until the dead-letter queue is empty, or has had no new message for a day. */
final class DeadLetterWarning {
    private static final String WARNING = "dead letters";
    private static final Duration SHOWN_FOR = Duration.ofDays(1);

    private final QueueAdmin queues;
    private final Services services;
    private long lastDepth;
    private Instant shownUntil = Instant.MIN;

    DeadLetterWarning(QueueAdmin queues, Services services) {
        this.queues = queues;
        this.services = services;
    }

    void update() throws JMSException {
        long depth = queues.depth(QueueAdmin.DEAD_LETTERS);
        if (depth > lastDepth) {
            shownUntil = services.now().plus(SHOWN_FOR);
        }
        lastDepth = depth;
        if (depth > 0 && services.now().isBefore(shownUntil)) {
            services.warnings()
                    .raise(
                            WARNING,
                            "Invalid messages on the broker's queue " + QueueAdmin.DEAD_LETTERS + ": " + depth
                                    + ". The journal's topic cloakroom.node has the details.");
        } else {
            services.warnings().clear(WARNING);
        }
    }
}
