package dev.cloakroom.server;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Totals;
import dev.cloakroom.staging.StoreAudit;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** How the node stands as a whole: its status, its readiness, and the audit. */
public final class Overview {
    /** Work that is younger than this may be merely under way. */
    private static final Duration SETTLING = Duration.ofSeconds(30);

    private static final int MOST_FINDINGS = 1_000;

    private final Status.NodeInfo node;
    private final Services services;
    private final Catalog catalog;
    private final Queues queues;

    Overview(Status.NodeInfo node, Services services, Queues queues) {
        this.node = node;
        this.services = services;
        this.catalog = services.catalog();
        this.queues = queues;
    }

    public Status status() {
        Totals totals = catalog.totals();
        return new Status(
                totals.stores(services.staging().stores().keySet()),
                totals.outlets(services.outlets().names(), catalog.pauses().outlets(), services.now()),
                totals.suspended(),
                List.of(node));
    }

    /** What keeps the node from taking uploads, a sentence for each. */
    public List<String> obstacles() {
        List<String> obstacles = new ArrayList<>();
        probe("The database", catalog.totals()::ping, obstacles);
        probe("The broker", queues::ping, obstacles);
        services.staging().stores().forEach((name, store) -> probe("Store " + name, store::identity, obstacles));
        return obstacles;
    }

    /** Audits the catalog, the stores, the queues and the transaction log against each other. */
    public CheckReport check(boolean deep) throws JMSException {
        List<Finding> findings = new ArrayList<>();
        Consumer<Finding> report = finding -> {
            if (findings.size() < MOST_FINDINGS) {
                findings.add(finding);
            }
        };
        new StoreAudit(services.staging(), catalog).run(deep, report);
        for (UUID id : catalog.audits().unclaimed(services.now().minus(SETTLING), MOST_FINDINGS)) {
            report.accept(
                    new Finding("unclaimed-payload", "Nothing claims the payload " + id + ", but it is still staged."));
        }
        for (String outlet : services.outlets().names()) {
            // In this order, what is owed now and has not changed for a while was also on the queue when it was
            // counted.
            Instant before = services.now().minus(SETTLING);
            long queued = queues.depth(outlet);
            long owed = catalog.audits().placeholdersOwed(outlet, before);
            if (queued < owed) {
                report.accept(new Finding(
                        "placeholder-missing",
                        "Outlet " + outlet + " has " + owed + " pending deliveries, but its queue holds " + queued
                                + " placeholders."));
            }
        }
        catalog.audits()
                .inDoubt(SETTLING, MOST_FINDINGS)
                .forEach(what -> report.accept(new Finding("in-doubt", what + ".")));
        return new CheckReport(findings.isEmpty(), findings);
    }

    private static void probe(String what, Sweepers.Sweep probe, List<String> obstacles) {
        try {
            probe.run();
        } catch (Exception e) {
            obstacles.add(what + " cannot be reached: " + Faults.describe(e) + ".");
        }
    }
}
