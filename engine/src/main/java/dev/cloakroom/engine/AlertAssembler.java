package dev.cloakroom.engine;

import dev.cloakroom.engine.alert.AlertEvaluator;
import dev.cloakroom.engine.alert.AlertSender;
import dev.cloakroom.engine.alert.CertificateRecorder;
import dev.cloakroom.engine.alert.DeliveryChecks;
import dev.cloakroom.engine.alert.ExpectedFileTracker;
import dev.cloakroom.engine.alert.NodeChecks;
import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.sql.Catalog;
import java.time.Clock;
import java.time.Duration;

/** Constructs what raises and sends alerts, and schedules it. */
final class AlertAssembler {
    private final ClusterMembership membership;
    private final ExpectedFileTracker expectedFiles;
    private final AlertSender sender;
    private final AlertEvaluator evaluator;
    private final CertificateRecorder certificates;

    AlertAssembler(
            EngineBuilder settings,
            EngineStorageAssembler storage,
            BasicPluginContext.Environment environment,
            HealthChecker health) {
        Catalog catalog = storage.catalog();
        Clock clock = environment.clock();
        membership = storage.membership();
        expectedFiles = new ExpectedFileTracker(storage.routing(), catalog, clock);
        sender =
                new AlertSender(storage.routing(), catalog.alerts(), environment.warnings(), settings.publicUrl, clock);
        evaluator = new AlertEvaluator(
                storage.routing(),
                catalog.alerts(),
                new DeliveryChecks(storage.routing(), catalog, expectedFiles, clock),
                new NodeChecks(catalog, storage.staging().stores().keySet(), storage.quotas(), health, clock),
                settings.publicUrl,
                clock);
        certificates = new CertificateRecorder(
                environment.node(), settings.certificateExpiry, storage.routing(), catalog.alertFacts(), clock);
    }

    EngineApi.Alerting api() {
        return new EngineApi.Alerting(expectedFiles, sender);
    }

    void schedule(TaskGroup tasks) {
        tasks.every(Duration.ofSeconds(2), "alerts", () -> {
            certificates.record();
            membership.onLeader(evaluator::evaluate).run();
        });
        tasks.every(Duration.ofSeconds(1), "alert receivers", membership.onLeader(sender::sendPending));
    }
}
