package dev.cloakroom.engine.status;

import dev.cloakroom.notifier.repair.QueueReconciler;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.report.StatusDao;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.staging.StoreAudit;
import jakarta.jms.JMSException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the node's status, and runs the consistency check. */
public final class StatusService {
    /** A younger transaction may simply still be running, so it is not reported as in doubt. */
    public static final Duration IN_DOUBT_AFTER = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(StatusService.class);
    private static final int MAX_FINDINGS = 1_000;

    private final Staging staging;
    private final Supplier<OutletPolicies> policies;
    private final Clock clock;
    private final Catalog catalog;
    private final QueueReconciler reconciler;
    private final HealthChecker health;
    private final WarningReporter warnings;

    public StatusService(
            Catalog catalog,
            Staging staging,
            Supplier<OutletPolicies> policies,
            QueueReconciler reconciler,
            HealthChecker health,
            WarningReporter warnings,
            Clock clock) {
        this.health = health;
        this.warnings = warnings;
        this.staging = staging;
        this.policies = policies;
        this.clock = clock;
        this.catalog = catalog;
        this.reconciler = reconciler;
    }

    public Status status() {
        StatusDao totals = catalog.status();
        return new Status(
                totals.stores(staging.stores().keySet()),
                totals.outlets(
                        policies.get().names(),
                        totals.backlog(),
                        catalog.pauses().outlets(),
                        clock.instant()),
                totals.suspended(),
                catalog.nodes().all(),
                Stream.concat(health.unreachable().stream(), warnings.ofAllNodes().stream())
                        .toList(),
                catalog.alerts().firing());
    }

    /** Checks the catalog, the stores, the queues and the transaction log against each other. A repair runs first. */
    public CheckReport check(boolean deep, boolean repair) throws JMSException {
        List<String> repaired = repair ? reconciler.repair() : List.of();
        repaired.forEach(LOG::info);
        List<Finding> findings = new ArrayList<>();
        Consumer<Finding> report = finding -> {
            if (findings.size() < MAX_FINDINGS) {
                findings.add(finding);
            }
        };
        StoreAudit stores = new StoreAudit(staging, catalog);
        stores.run(deep, report);
        reconciler.audit(report);
        catalog.audits()
                .describeInDoubt(IN_DOUBT_AFTER, MAX_FINDINGS)
                .forEach(what -> report.accept(new Finding("in-doubt", what + ".")));
        return new CheckReport(findings.isEmpty(), findings, repaired, stores.keys());
    }
}
