package dev.cloakroom.cli;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.ConfiguredNames;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Looks up a node's inboxes and outlets, to explain why a list is empty or a delivery is waiting. */
final class ConfiguredNamesLookup {
    private ConfiguredNamesLookup() {}

    /** Returns the configured names, or empty if the token is not allowed to read them. */
    static Optional<ConfiguredNames> read(Cloakroom cloakroom) throws IOException {
        try {
            return Optional.of(cloakroom.names());
        } catch (ProblemException e) {
            if (e.is(ErrorCode.FORBIDDEN)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Returns the paused outlets at which the message is pending. Empty if the token is not allowed to read them. */
    static List<String> pausedOutlets(Cloakroom cloakroom, Message message) throws IOException {
        List<String> pending = message.deliveries().stream()
                .filter(delivery -> delivery.state() == State.PENDING)
                .map(Delivery::outlet)
                .toList();
        if (pending.isEmpty()) {
            return pending;
        }
        return read(cloakroom).stream()
                .flatMap(names -> names.pausedOutlets().stream())
                .filter(pending::contains)
                .toList();
    }

    static String pauseNotice(Message message, String outlet) {
        return message.name() + " waits, because outlet " + outlet + " is paused. Resume it with: cloakroom resume "
                + outlet;
    }
}
