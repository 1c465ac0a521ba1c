package dev.cloakroom.server.monitor;

import dev.cloakroom.sql.Entry;
import dev.cloakroom.sql.Flows;
import dev.cloakroom.sql.Flows.Amount;
import dev.cloakroom.sql.Flows.Way;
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
public final class Traffic implements Consumer<Entry> {
    private final Map<Way, Amount> unwritten = new ConcurrentHashMap<>();
    private final Flows dao;
    private final Clock clock;

    public Traffic(Flows dao, Clock clock) {
        this.dao = dao;
        this.clock = clock;
    }

    @Override
    public void accept(Entry step) {
        Passage.of(step).ifPresent(sample -> unwritten.merge(sample.way(), sample.amount(), Amount::plus));
    }

    /** Writes the collected amounts to the catalog. Runs periodically. */
    public void flush() {
        for (Way endpoint : List.copyOf(unwritten.keySet())) {
            Optional.ofNullable(unwritten.remove(endpoint))
                    .ifPresent(amount -> dao.add(endpoint, amount, clock.instant()));
        }
    }
}
