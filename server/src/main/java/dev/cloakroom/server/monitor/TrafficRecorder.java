package dev.cloakroom.server.monitor;

import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.report.TrafficDao;
import dev.cloakroom.sql.report.TrafficDao.Amount;
import dev.cloakroom.sql.report.TrafficDao.Endpoint;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Records traffic for the console's charts. It writes outside the messages' transactions, so a crash loses the last
 * moment of statistics.
 */
public final class TrafficRecorder implements Consumer<JournalEntry> {
    private final Map<Key, Amount> unwritten = new ConcurrentHashMap<>();
    private final TrafficDao dao;
    private final Clock clock;

    private record Key(Endpoint endpoint, String inbox) {}

    public TrafficRecorder(TrafficDao dao, Clock clock) {
        this.dao = dao;
        this.clock = clock;
    }

    @Override
    public void accept(JournalEntry step) {
        TrafficSample.of(step)
                .ifPresent(sample ->
                        unwritten.merge(new Key(sample.endpoint(), sample.inbox()), sample.amount(), Amount::plus));
    }

    /** Writes the collected amounts to the catalog. Runs periodically. */
    public void flush() {
        for (Key key : List.copyOf(unwritten.keySet())) {
            Optional.ofNullable(unwritten.remove(key))
                    .ifPresent(amount -> dao.add(key.endpoint(), key.inbox(), amount, clock.instant()));
        }
    }
}
