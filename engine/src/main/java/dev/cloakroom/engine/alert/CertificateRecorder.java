package dev.cloakroom.engine.alert;

import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.sql.alert.AlertFactsDao;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records when this node's certificates expire, so that the leader can raise an alert for any node's. */
public final class CertificateRecorder {
    private static final Duration REFRESH_INTERVAL = Duration.ofMinutes(1);

    private final String node;
    private final @Nullable Instant nodeExpiry;
    private final Supplier<Routing> routing;
    private final AlertFactsDao facts;
    private final Clock clock;
    private Map<String, Instant> recorded = Map.of();
    private Instant refreshAt = Instant.MIN;

    public CertificateRecorder(
            String node, @Nullable Instant nodeExpiry, Supplier<Routing> routing, AlertFactsDao facts, Clock clock) {
        this.node = node;
        this.nodeExpiry = nodeExpiry;
        this.routing = routing;
        this.facts = facts;
        this.clock = clock;
    }

    /** Only one thread may call it. */
    public void record() {
        Map<String, Instant> expiry = new HashMap<>();
        Optional.ofNullable(nodeExpiry).ifPresent(time -> expiry.put("node " + node, time));
        routing.get()
                .outlets()
                .forEach((name, outlet) ->
                        outlet.definition().certificateExpiry().ifPresent(time -> expiry.put("outlet " + name, time)));
        Instant now = clock.instant();
        if (!expiry.equals(recorded) || now.isAfter(refreshAt)) {
            facts.recordCertificates(node, expiry, now);
            recorded = expiry;
            refreshAt = now.plus(REFRESH_INTERVAL);
        }
    }
}
