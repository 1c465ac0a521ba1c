package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Flows.Amount;
import dev.cloakroom.sql.Flows.Way;
import java.util.Optional;

/** One received or delivered message, as counted in metrics and traffic statistics. */
record Passage(Way way, Amount amount) {
    /** Returns empty unless the step is a receipt or a delivery. */
    static Optional<Passage> of(Entry step) {
        Facts message = step.subject();
        if (message != null && Step.RECEIVED.is(step)) {
            return Optional.of(new Passage(new Way(true, message.inbox()), new Amount(1, message.size())));
        }
        return message != null && Step.DELIVERED.is(step)
                ? Optional.of(new Passage(new Way(false, requireNonNull(step.outlet())), new Amount(1, message.size())))
                : Optional.empty();
    }
}
