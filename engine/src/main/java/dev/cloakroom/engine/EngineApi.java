package dev.cloakroom.engine;

/** What an engine offers to the code that calls it, such as the HTTP API. Nothing inside the engine uses this record. */
public record EngineApi(
        Supplier<Routing> routing,
        Catalog catalog,
        Staging staging,
        QuotaManager quotas,
        JournalSetup journal,
        Receiving receiving,
        Delivering delivering,
        Monitoring monitoring) {
    /** The ways in which senders upload. */
    public record Receiving(UploadService uploads, ResumableUploadService resumableUploads, ClientTransactions transactions) {}

    /** What consumers and operators do to deliveries. */
    public record Delivering(
            ConsumerAckService acks,
            ConsumerTimeoutService consumerTimeouts,
            OperatorService operator,
            TerminationService terminations,
            SendRouteManager sendRoutes) {}

    /** The node's health, status and warnings. */
    public record Monitoring(HealthChecker health, StatusService status, NodeWarnings warnings, WarningReporter warningReporter) {}
}
