package dev.cloakroom.engine.status;

import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.spi.Warnings;
import jakarta.jms.JMSException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Shows a warning until the dead-letter queue is empty, or has had no new message for a day. */
public final class DeadLetterWarning {
    private static final String WARNING = "dead letters";
    private static final Duration SHOWN_FOR = Duration.ofDays(1);

    private final QueueAdmin queues;
    private final Warnings warnings;
    private final Clock clock;
    private long lastDepth;
    private Instant shownUntil = Instant.MIN;

    public DeadLetterWarning(QueueAdmin queues, Warnings warnings, Clock clock) {
        this.queues = queues;
        this.warnings = warnings;
        this.clock = clock;
    }

    public void update() throws JMSException {
        long depth = queues.depth(QueueAdmin.DEAD_LETTERS);
        if (depth > lastDepth) {
            shownUntil = clock.instant().plus(SHOWN_FOR);
        }
        lastDepth = depth;
        if (depth > 0 && clock.instant().isBefore(shownUntil)) {
            warnings.raise(
                    WARNING,
                    "Invalid messages on the broker's queue " + QueueAdmin.DEAD_LETTERS + ": " + depth
                            + ". The journal's topic cloakroom.node has the details.");
        } else {
            warnings.clear(WARNING);
        }
    }
}
