package dev.cloakroom.engine.alert;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.engine.status.StatusService;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.QuotaManager;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what is wrong with the nodes, and with their stores, transactions and certificates. */
public final class NodeChecks {
    private static final double FULL_SHARE = 0.9;
    private static final double RECOVERED_SHARE = 0.85;
    private static final Duration CLIENT_IN_DOUBT_AFTER = Duration.ofHours(1);
    private static final Duration LOST_NODE_PERIOD = Duration.ofDays(1);
    private static final Duration CERTIFICATE_NOTICE = Duration.ofDays(14);

    /** A node that has been stopped for longer no longer counts with its certificates. */
    private static final Duration CERTIFICATE_RECORD_LIFETIME = Duration.ofHours(1);

    private final Catalog catalog;
    private final Set<String> stores;
    private final QuotaManager quotas;
    private final HealthChecker health;
    private final Clock clock;

    public NodeChecks(Catalog catalog, Set<String> stores, QuotaManager quotas, HealthChecker health, Clock clock) {
        this.catalog = catalog;
        this.stores = stores;
        this.quotas = quotas;
        this.health = health;
        this.clock = clock;
    }

    List<AlertCondition> fullStores(Map<String, Alert> firing) {
        Map<String, Long> used = quotas.quotaUsage();
        List<AlertCondition> found = new ArrayList<>();
        for (String store : stores) {
            Alert earlier = firing.get(store);
            boolean isReachable = health.isStoreReachable(store);
            double share = usedShare(quotas.space(store, isReachable), used.getOrDefault(store, 0L));
            if (share >= (earlier == null ? FULL_SHARE : RECOVERED_SHARE)) {
                found.add(new AlertCondition(
                        store,
                        "Store " + store + " is " + (int) (100 * Math.min(1, share))
                                + "% full. It refuses uploads when it is full.",
                        1,
                        AlertCondition.OVERVIEW));
            } else if (earlier != null && !isReachable) {
                found.add(new AlertCondition(store, earlier.text(), 1, AlertCondition.OVERVIEW));
            }
        }
        return found;
    }

    List<AlertCondition> inDoubt() {
        Map<String, Long> seconds = catalog.audits().oldestPreparedSeconds();
        List<AlertCondition> found = new ArrayList<>();
        if (seconds.getOrDefault("nodes", 0L) >= StatusService.IN_DOUBT_AFTER.toSeconds()) {
            found.add(new AlertCondition(
                    "nodes",
                    "A transaction is in doubt, because one of its resources does not answer. Run cloakroom check to see which.",
                    1,
                    "unfinished"));
        }
        if (seconds.getOrDefault("clients", 0L) >= CLIENT_IN_DOUBT_AFTER.toSeconds()) {
            found.add(new AlertCondition(
                    "clients",
                    "A client has left a transaction prepared for more than an hour. Run cloakroom transactions to see which.",
                    1,
                    "unfinished"));
        }
        return found;
    }

    List<AlertCondition> lostNodes() {
        return catalog.alertFacts().lostNodes(LOST_NODE_PERIOD).stream()
                .map(node -> new AlertCondition(
                        node,
                        "Node " + node + " has stopped sending heartbeats. The other nodes have taken over its work.",
                        1,
                        AlertCondition.OVERVIEW))
                .toList();
    }

    List<AlertCondition> expiringCertificates() {
        Instant now = clock.instant();
        return catalog.alertFacts().certificates(now.minus(CERTIFICATE_RECORD_LIFETIME)).entrySet().stream()
                .filter(certificate -> certificate.getValue().isBefore(now.plus(CERTIFICATE_NOTICE)))
                .map(certificate -> new AlertCondition(
                        certificate.getKey(),
                        "The certificate of " + certificate.getKey()
                                + (certificate.getValue().isAfter(now) ? " expires at " : " expired at ")
                                + certificate.getValue() + ".",
                        1,
                        AlertCondition.OVERVIEW))
                .toList();
    }

    /** Returns how much of the quota or of the usable disk is used, whichever is more. */
    private static double usedShare(QuotaManager.Space space, long used) {
        Long quota = space.quota();
        Long size = space.diskSize();
        Long free = space.diskFree();
        return Math.max(
                quota == null ? 0 : (double) used / Math.max(1, quota),
                size == null || free == null
                        ? 0
                        : (double) (size - free) / Math.max(1, size - requireNonNullElse(space.minFree(), 0L)));
    }
}
