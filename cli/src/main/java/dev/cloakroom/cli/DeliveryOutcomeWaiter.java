package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Waits for messages to be delivered, and reports what delays them. It keeps waiting if the node restarts. */
final class DeliveryOutcomeWaiter {
    private DeliveryOutcomeWaiter() {}

    /** Waits until none of the messages is pending, and returns the exit status. */
    static int awaitAll(Cloakroom cloakroom, List<UUID> ids, NodeOptions node) {
        int status = Main.EXIT_OK;
        for (UUID id : ids) {
            Message message = awaitOutcome(cloakroom, id);
            node.print(message, unused -> {});
            reportSkippedRows(cloakroom, message);
            if (message.state() == State.HELD) {
                Terminal.error(message.name() + " is held, not delivered, because its inbox does not publish.");
            } else if (message.state() != State.DELIVERED) {
                Terminal.error(message.name() + " is " + message.state() + ". "
                        + (message.error() == null
                                ? "See: cloakroom show " + id
                                : message.error().description()));
                status = Main.EXIT_FAILED;
            }
        }
        return status;
    }

    /** Only the journal has the count, so a token that may not read it gets no notice. */
    private static void reportSkippedRows(Cloakroom cloakroom, Message message) {
        try {
            for (Event event : cloakroom.withPatience(Duration.ZERO).journal().history(message.id())) {
                long skipped = event.counts().getOrDefault("skipped", 0L);
                if ("delivered".equals(event.step()) && skipped > 0) {
                    Terminal.error(
                            "Outlet " + event.outlet() + " skipped " + Terminal.count(skipped, "bad row", "bad rows")
                                    + " of " + message.name() + ". See: cloakroom list --state held");
                }
            }
        } catch (IOException | ProblemException unreadable) {
            // The outcome is known, and does not depend on this notice.
        }
    }

    private static void reportPauses(Cloakroom cloakroom, Message message, Set<String> reported) {
        try {
            ConfiguredNamesLookup.pausedOutlets(cloakroom, message).stream()
                    .map(outlet -> ConfiguredNamesLookup.pauseNotice(message, outlet))
                    .filter(reported::add)
                    .forEach(Terminal::error);
        } catch (IOException | ProblemException outage) {
            // Ignored: the next wait for the message retries during the outage, or reports it.
        }
    }

    private static Message awaitOutcome(Cloakroom cloakroom, UUID id) {
        Set<String> reported = new HashSet<>();
        try {
            while (true) {
                Message message = cloakroom.await(id, Duration.ofSeconds(3));
                for (Delivery delivery : message.deliveries()) {
                    if (delivery.error() != null && reported.add(delivery.outlet() + delivery.error())) {
                        Terminal.error(message.name() + " has not reached " + delivery.outlet() + ". "
                                + delivery.error().description());
                    }
                }
                if (message.state() != State.PENDING) {
                    return message;
                }
                reportPauses(cloakroom, message, reported);
            }
        } catch (IOException e) {
            throw new CommandException(
                    Main.EXIT_FAILED,
                    "Message " + id + " is accepted, so do not send it again. Its delivery status is unknown. "
                            + e.getMessage());
        }
    }
}
