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

/** Gathers what passes, for the console's plots. It writes apart from any message's commit, so a crash costs them a moment. */
public final class Traffic implements Consumer<Entry> {
    private final Map<Way, Amount> unwritten = new ConcurrentHashMap<>();
    private final Flows flows;
    private final Clock clock;

    public Traffic(Flows flows, Clock clock) {
        this.flows = flows;
        this.clock = clock;
    }

    @Override
    public void accept(Entry step) {
        Passage.of(step).ifPresent(passage -> unwritten.merge(passage.way(), passage.amount(), Amount::plus));
    }

    /** One round of the sweeper. */
    public void flush() {
        for (Way way : List.copyOf(unwritten.keySet())) {
            Optional.ofNullable(unwritten.remove(way)).ifPresent(amount -> flows.add(way, amount, clock.instant()));
        }
    }
}
