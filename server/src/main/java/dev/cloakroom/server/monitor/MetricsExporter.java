package dev.cloakroom.server.monitor;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.settings.AlertKind;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.engine.status.StatusService;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.protocol.WaitReason;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.sql.report.AuditDao;
import dev.cloakroom.staging.QuotaManager;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Produces the metrics for Prometheus. Backlogs and store usage are read from the catalog for each scrape, so they are
 * the same on every node.
 */
public final class MetricsExporter {
    /** Limits the number of label values, because consumers choose their own error codes. */
    private static final int MAX_CAUSES = 200;

    private final PrometheusMeterRegistry registry;
    private final StatusService statusService;
    private final HealthChecker health;
    private final QuotaManager quotas;
    private final AuditDao audits;
    private final NodeWarnings warnings;
    private final Map<Gauge, MultiGauge> gauges = new EnumMap<>(Gauge.class);

    private enum Gauge {
        READY("1 if the node can reach its database, broker and stores, and its critical tasks are running"),
        STOPPED_TASKS("Background tasks of this node that hang or keep failing"),
        WARNINGS("Problems of this node that need an operator. Run cloakroom status for details"),
        PENDING_DELIVERIES("Deliveries that are running, or waiting for an attempt or a consumer"),
        OLDEST_PENDING_SECONDS("The age of the oldest pending delivery"),
        WAITING_DELIVERIES("Pending deliveries that start no attempt, by what they wait for"),
        ALERTS("Alerts that are firing"),
        OUTLET_PAUSED("1 while an operator has paused the outlet"),
        SUSPENDED_DELIVERIES("Deliveries that wait for an operator"),
        SUSPENDED_BYTES("Total payload size of the suspended deliveries"),
        STORE_PAYLOADS("Payloads in the store"),
        STORE_USED_BYTES("Bytes stored in the store"),
        STORE_QUOTA_BYTES("The store's quota"),
        STORE_QUOTA_USED_BYTES(
                "Bytes that count against the quota: those stored, and those reserved by unfinished uploads"),
        STORE_DISK_BYTES("The size of the store's disk"),
        STORE_DISK_FREE_BYTES("Free bytes on the store's disk"),
        STORE_MIN_FREE_BYTES("Uploads are refused when the store's disk has fewer free bytes than this"),
        OLDEST_PREPARED_SECONDS("The age of the oldest prepared transaction, of the nodes or of clients");

        private final String help;

        Gauge(String help) {
            this.help = help;
        }
    }

    private interface GaugeSink {
        void add(Gauge gauge, @Nullable Long value, String... labels);
    }

    public MetricsExporter(
            PrometheusMeterRegistry registry,
            StatusService statusService,
            HealthChecker health,
            QuotaManager quotas,
            AuditDao audits,
            NodeWarnings warnings) {
        this.warnings = warnings;
        this.registry = registry;
        this.statusService = statusService;
        this.health = health;
        this.quotas = quotas;
        this.audits = audits;
        for (Gauge gauge : Gauge.values()) {
            gauges.put(
                    gauge,
                    MultiGauge.builder("cloakroom." + gauge.name().toLowerCase(Locale.ROOT))
                            .description(gauge.help)
                            .register(registry));
        }
    }

    /** Returns the metrics in Prometheus's text format. Values that cannot be read now are left out. */
    public synchronized String scrape() {
        Map<Gauge, List<MultiGauge.Row<?>>> rows = new EnumMap<>(Gauge.class);
        GaugeSink sink = (gauge, value, labels) -> {
            if (value != null) {
                rows.computeIfAbsent(gauge, first -> new ArrayList<>()).add(MultiGauge.Row.of(Tags.of(labels), value));
            }
        };
        sink.add(Gauge.READY, health.problems().isEmpty() ? 1L : 0);
        sink.add(Gauge.STOPPED_TASKS, (long) health.stoppedTasks());
        sink.add(Gauge.WARNINGS, (long) warnings.all().size());
        if (health.isDatabaseReachable()) {
            Status status = statusService.status();
            readOutlets(status, sink);
            for (AlertKind kind : AlertKind.values()) {
                sink.add(
                        Gauge.ALERTS,
                        status.alerts().stream()
                                .filter(alert -> alert.kind().equals(kind.toString()))
                                .count(),
                        "kind",
                        kind.toString());
            }
            status.stores().forEach((store, usage) -> readStore(store, usage, sink));
            quotas.quotaUsage()
                    .forEach((store, bytes) -> sink.add(Gauge.STORE_QUOTA_USED_BYTES, bytes, "store", store));
            audits.oldestPreparedSeconds()
                    .forEach((owner, seconds) -> sink.add(Gauge.OLDEST_PREPARED_SECONDS, seconds, "of", owner));
        }
        gauges.forEach((gauge, meter) -> meter.register(rows.getOrDefault(gauge, List.of()), true));
        return registry.scrape();
    }

    private static void readOutlets(Status status, GaugeSink sink) {
        status.outlets().forEach((outlet, backlog) -> {
            sink.add(Gauge.PENDING_DELIVERIES, backlog.pending(), "outlet", outlet);
            sink.add(
                    Gauge.OLDEST_PENDING_SECONDS,
                    requireNonNullElse(backlog.oldestPendingSeconds(), 0L),
                    "outlet",
                    outlet);
            for (WaitReason reason : EnumSet.complementOf(EnumSet.of(WaitReason.UNKNOWN))) {
                sink.add(
                        Gauge.WAITING_DELIVERIES,
                        backlog.waiting().getOrDefault(reason.toString(), 0L),
                        "outlet",
                        outlet,
                        "reason",
                        reason.toString());
            }
            sink.add(Gauge.OUTLET_PAUSED, backlog.paused() ? 1L : 0, "outlet", outlet);
        });
        status.suspended().stream().limit(MAX_CAUSES).forEach(group -> {
            String[] labels = {"outlet", requireNonNullElse(group.outlet(), ""), "code", group.code()};
            sink.add(Gauge.SUSPENDED_DELIVERIES, group.count(), labels);
            sink.add(Gauge.SUSPENDED_BYTES, group.bytes(), labels);
        });
    }

    private void readStore(String store, Status.Holdings usage, GaugeSink sink) {
        QuotaManager.Space space = quotas.space(store, health.isStoreReachable(store));
        sink.add(Gauge.STORE_PAYLOADS, usage.payloads(), "store", store);
        sink.add(Gauge.STORE_USED_BYTES, usage.bytes(), "store", store);
        sink.add(Gauge.STORE_QUOTA_BYTES, space.quota(), "store", store);
        sink.add(Gauge.STORE_DISK_BYTES, space.diskSize(), "store", store);
        sink.add(Gauge.STORE_DISK_FREE_BYTES, space.diskFree(), "store", store);
        sink.add(Gauge.STORE_MIN_FREE_BYTES, space.minFree(), "store", store);
    }
}
