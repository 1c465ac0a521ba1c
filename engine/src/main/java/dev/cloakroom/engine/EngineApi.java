package dev.cloakroom.engine;

import dev.cloakroom.engine.alert.AlertSender;
import dev.cloakroom.engine.alert.ExpectedFileTracker;
import dev.cloakroom.engine.backup.BackupService;
import dev.cloakroom.engine.outlet.OutletManager;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.engine.status.StatusService;
import dev.cloakroom.engine.status.WarningReporter;
import dev.cloakroom.notifier.ack.ConsumerAckService;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.ack.PlaceholderPoller;
import dev.cloakroom.notifier.operator.ErasureService;
import dev.cloakroom.notifier.operator.OperatorService;
import dev.cloakroom.notifier.operator.TerminationService;
import dev.cloakroom.notifier.reference.ReferenceService;
import dev.cloakroom.routes.flow.WaitingDispatcher;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.routes.receive.FileUploadService;
import dev.cloakroom.routes.receive.ResumableUploadService;
import dev.cloakroom.routes.receive.UploadService;
import dev.cloakroom.routes.send.SendRouteManager;
import dev.cloakroom.routes.task.NodeWarnings;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.Staging;
import java.util.function.Supplier;

/** What an engine offers to the code that calls it, such as the HTTP API. Nothing inside the engine uses this record. */
public record EngineApi(
        Supplier<Routing> routing,
        Catalog catalog,
        Staging staging,
        QuotaManager quotas,
        EventJournalServices journal,
        Receiving receiving,
        Delivering delivering,
        Monitoring monitoring,
        Alerting alerting,
        BackupService backups) {
    /** The ways in which senders upload. */
    public record Receiving(
            UploadService uploads,
            ResumableUploadService resumableUploads,
            FileUploadService fileUploads,
            ClientTransactions transactions,
            ReferenceService references) {}

    /** What consumers and operators do to deliveries. */
    public record Delivering(
            ConsumerAckService acks,
            PlaceholderPoller poller,
            ConsumerTimeoutService consumerTimeouts,
            OperatorService operator,
            TerminationService terminations,
            ErasureService erasures,
            SendRouteManager sendRoutes,
            OutletManager outlets,
            WaitingDispatcher dispatcher) {}

    /** The node's health, status and warnings. */
    public record Monitoring(
            HealthChecker health, StatusService status, NodeWarnings warnings, WarningReporter warningReporter) {}

    /** The expected files, and the receivers of alerts. */
    public record Alerting(ExpectedFileTracker expectedFiles, AlertSender sender) {}
}
