package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.server.Health;
import dev.cloakroom.server.Overview;
import dev.cloakroom.sql.Audits;
import dev.cloakroom.staging.Room;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers Prometheus. How things stand is read from the catalog for each scrape, and so is the same on every node. */
public final class Metrics {
    /** Consumers choose their own codes. */
    private static final int MOST_CAUSES = 200;

    private final PrometheusMeterRegistry registry;
    private final Overview overview;
    private final Health health;
    private final Room room;
    private final Audits audits;
    private final NodeWarnings warnings;
    private final Map<Gauge, MultiGauge> gauges = new EnumMap<>(Gauge.class);

    private enum Gauge {
        READY("1 if the node reaches its database, its broker and its stores, and its critical tasks run"),
        STOPPED_TASKS("Background tasks of this node that hang or keep failing"),
        WARNINGS("Problems of this node that need an operator. The command status describes them"),
        PENDING_DELIVERIES("Deliveries that are under way, or wait for an attempt or a consumer"),
        OLDEST_PENDING_SECONDS("The age of the oldest pending delivery"),
        OUTLET_PAUSED("1 while an operator has paused the outlet"),
        SUSPENDED_DELIVERIES("Deliveries that wait for an operator"),
        SUSPENDED_BYTES("The size of their payloads"),
        STORE_PAYLOADS("Payloads in the store"),
        STORE_USED_BYTES("What the store holds"),
        STORE_QUOTA_BYTES("The store's quota"),
        STORE_QUOTA_USED_BYTES("What counts against it: that, and the room that unfinished uploads have reserved"),
        STORE_DISK_BYTES("The size of the store's disk"),
        STORE_DISK_FREE_BYTES("What is free on that disk"),
        STORE_MIN_FREE_BYTES("Uploads stop when less than this is free"),
        OLDEST_PREPARED_SECONDS("The age of the oldest prepared transaction, of the nodes or of clients");

        private final String help;

        Gauge(String help) {
            this.help = help;
        }
    }

    private interface Reading {
        void add(Gauge gauge, @Nullable Long value, String... labels);
    }

    public Metrics(
            PrometheusMeterRegistry registry,
            Overview overview,
            Health health,
            Room room,
            Audits audits,
            NodeWarnings warnings) {
        this.warnings = warnings;
        this.registry = registry;
        this.overview = overview;
        this.health = health;
        this.room = room;
        this.audits = audits;
        for (Gauge gauge : Gauge.values()) {
            gauges.put(
                    gauge,
                    MultiGauge.builder("cloakroom." + gauge.name().toLowerCase(Locale.ROOT))
                            .description(gauge.help)
                            .register(registry));
        }
    }

    /** In Prometheus's text format. What cannot be read now is left out. */
    public synchronized String scrape() {
        Map<Gauge, List<MultiGauge.Row<?>>> rows = new EnumMap<>(Gauge.class);
        Reading reading = (gauge, value, labels) -> {
            if (value != null) {
                rows.computeIfAbsent(gauge, first -> new ArrayList<>()).add(MultiGauge.Row.of(Tags.of(labels), value));
            }
        };
        reading.add(Gauge.READY, health.obstacles().isEmpty() ? 1L : 0);
        reading.add(Gauge.STOPPED_TASKS, (long) health.stoppedTasks());
        reading.add(Gauge.WARNINGS, (long) warnings.all().size());
        if (health.reachesDatabase()) {
            Status status = overview.status();
            readOutlets(status, reading);
            status.stores().forEach((store, holdings) -> readStore(store, holdings, reading));
            room.quotasTaken()
                    .forEach((store, bytes) -> reading.add(Gauge.STORE_QUOTA_USED_BYTES, bytes, "store", store));
            audits.oldestPrepared()
                    .forEach((owner, seconds) -> reading.add(Gauge.OLDEST_PREPARED_SECONDS, seconds, "of", owner));
        }
        gauges.forEach((gauge, meter) -> meter.register(rows.getOrDefault(gauge, List.of()), true));
        return registry.scrape();
    }

    private static void readOutlets(Status status, Reading reading) {
        status.outlets().forEach((outlet, backlog) -> {
            reading.add(Gauge.PENDING_DELIVERIES, backlog.pending(), "outlet", outlet);
            reading.add(
                    Gauge.OLDEST_PENDING_SECONDS,
                    requireNonNullElse(backlog.oldestPendingSeconds(), 0L),
                    "outlet",
                    outlet);
            reading.add(Gauge.OUTLET_PAUSED, backlog.paused() ? 1L : 0, "outlet", outlet);
        });
        status.suspended().stream().limit(MOST_CAUSES).forEach(group -> {
            String[] labels = {"outlet", requireNonNullElse(group.outlet(), ""), "code", group.code()};
            reading.add(Gauge.SUSPENDED_DELIVERIES, group.count(), labels);
            reading.add(Gauge.SUSPENDED_BYTES, group.bytes(), labels);
        });
    }

    private void readStore(String store, Status.Holdings holdings, Reading reading) {
        Room.Space space = room.space(store, health.reachesStore(store));
        reading.add(Gauge.STORE_PAYLOADS, holdings.payloads(), "store", store);
        reading.add(Gauge.STORE_USED_BYTES, holdings.bytes(), "store", store);
        reading.add(Gauge.STORE_QUOTA_BYTES, space.quota(), "store", store);
        reading.add(Gauge.STORE_DISK_BYTES, space.diskSize(), "store", store);
        reading.add(Gauge.STORE_DISK_FREE_BYTES, space.diskFree(), "store", store);
        reading.add(Gauge.STORE_MIN_FREE_BYTES, space.minFree(), "store", store);
    }
}
