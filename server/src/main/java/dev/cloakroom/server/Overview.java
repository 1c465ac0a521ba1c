package dev.cloakroom.server;

import dev.cloakroom.notifier.Repairs;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Totals;
import dev.cloakroom.staging.StoreAudit;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How the node stands as a whole: its status, and the audit. */
public final class Overview {
    /** A transaction that is younger than this may be merely under way. */
    public static final Duration SETTLING = Duration.ofSeconds(30);

    private static final Logger LOG = LoggerFactory.getLogger(Overview.class);
    private static final int MOST_FINDINGS = 1_000;

    private final Services services;
    private final Catalog catalog;
    private final Repairs repairs;
    private final Health health;
    private final WarningReporter warnings;

    Overview(Services services, Repairs repairs, Health health, WarningReporter warnings) {
        this.health = health;
        this.warnings = warnings;
        this.services = services;
        this.catalog = services.catalog();
        this.repairs = repairs;
    }

    public Status status() {
        Totals totals = catalog.totals();
        return new Status(
                totals.stores(services.staging().stores().keySet()),
                totals.outlets(services.outlets().names(), catalog.pauses().outlets(), services.now()),
                totals.suspended(),
                catalog.nodes().all(),
                Stream.concat(health.unreachable().stream(), warnings.ofAllNodes().stream())
                        .toList());
    }

    /** Audits the catalog, the stores, the queues and the transaction log against each other, after any repair. */
    public CheckReport check(boolean deep, boolean repair) throws JMSException {
        List<String> repaired = repair ? repairs.repair() : List.of();
        repaired.forEach(LOG::info);
        List<Finding> findings = new ArrayList<>();
        Consumer<Finding> report = finding -> {
            if (findings.size() < MOST_FINDINGS) {
                findings.add(finding);
            }
        };
        new StoreAudit(services.staging(), catalog).run(deep, report);
        repairs.audit(report);
        catalog.audits()
                .inDoubt(SETTLING, MOST_FINDINGS)
                .forEach(what -> report.accept(new Finding("in-doubt", what + ".")));
        return new CheckReport(findings.isEmpty(), findings, repaired);
    }
}
