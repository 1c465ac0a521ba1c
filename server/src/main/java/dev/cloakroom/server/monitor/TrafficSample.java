package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.report.TrafficDao.Amount;
import dev.cloakroom.sql.report.TrafficDao.Endpoint;
import java.util.Optional;

/** One received or delivered message, as counted in metrics and traffic statistics. */
record TrafficSample(Endpoint endpoint, String inbox, Amount amount) {
    /** Returns empty unless the step is a receipt or a delivery. */
    static Optional<TrafficSample> of(JournalEntry step) {
        MessageMetadata message = step.subject();
        if (message != null && MessageEventType.RECEIVED.is(step)) {
            return Optional.of(new TrafficSample(
                    new Endpoint(true, message.inbox()), message.inbox(), new Amount(1, message.size())));
        }
        return message != null && MessageEventType.DELIVERED.is(step)
                ? Optional.of(new TrafficSample(
                        new Endpoint(false, requireNonNull(step.outlet())),
                        message.inbox(),
                        new Amount(1, message.size())))
                : Optional.empty();
    }
}
