package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.policy.Expectation;
import dev.cloakroom.sql.alert.ExpectationDao;
import dev.cloakroom.sql.delivery.NewMessage;
import java.util.List;
import java.util.function.Supplier;

/** Records the messages that their inboxes expect, in the transaction that commits them. */
public record ArrivalRecorder(Supplier<List<Expectation>> expectations, ExpectationDao dao) {
    void record(List<NewMessage> messages) {
        dao.addArrivals(expectations.get().stream()
                .flatMap(expectation -> messages.stream()
                        .map(NewMessage::metadata)
                        .filter(expectation::matches)
                        .limit(1)
                        .map(message ->
                                new ExpectationDao.Arrival(expectation.key(), message.receivedAt(), message.id())))
                .toList());
    }
}
