package dev.cloakroom.sql;

import dev.cloakroom.sql.alert.AlertDao;
import dev.cloakroom.sql.alert.AlertFactsDao;
import dev.cloakroom.sql.alert.ExpectationDao;
import dev.cloakroom.sql.backup.BackupDao;
import dev.cloakroom.sql.backup.RestoreDao;
import dev.cloakroom.sql.cluster.ConfigurationDao;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.cluster.SessionDao;
import dev.cloakroom.sql.cluster.TokenDao;
import dev.cloakroom.sql.delivery.DeliveredFileDao;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.LostPlaceholderDao;
import dev.cloakroom.sql.delivery.MessageDao;
import dev.cloakroom.sql.delivery.PauseDao;
import dev.cloakroom.sql.delivery.RunningAttemptDao;
import dev.cloakroom.sql.delivery.WaitingStateMachine;
import dev.cloakroom.sql.erasure.ErasureDao;
import dev.cloakroom.sql.flow.OutletFlowDao;
import dev.cloakroom.sql.flow.RateLimitDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.payload.ClaimDao;
import dev.cloakroom.sql.payload.DraftDao;
import dev.cloakroom.sql.payload.EncryptionDao;
import dev.cloakroom.sql.payload.InlinePayloadDao;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.PurgeDao;
import dev.cloakroom.sql.payload.QuotaDao;
import dev.cloakroom.sql.reference.ReferenceDao;
import dev.cloakroom.sql.reference.ReferenceStateMachine;
import dev.cloakroom.sql.report.AuditDao;
import dev.cloakroom.sql.report.ConsoleDao;
import dev.cloakroom.sql.report.StatusDao;
import dev.cloakroom.sql.report.TrafficDao;
import dev.cloakroom.sql.upload.ClientTransactionDao;
import dev.cloakroom.sql.upload.SenderFileDao;
import dev.cloakroom.sql.upload.SourceCrashCountDao;
import dev.cloakroom.sql.upload.SourceFileDao;
import dev.cloakroom.sql.upload.UploadDao;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;

/** Access to the tables of messages, deliveries and payloads. They are the source of truth for all other state. */
public record Catalog(
        DraftDao drafts,
        UploadDao uploads,
        SenderFileDao senderFiles,
        ClientTransactionDao clientTransactions,
        SessionDao sessions,
        TokenDao tokens,
        PayloadDao payloads,
        InlinePayloadDao inlinePayloads,
        SourceCrashCountDao sourceReads,
        SourceFileDao sourceFiles,
        MessageDao messages,
        DeliveryDao deliveries,
        DeliveryStateMachine deliveryStates,
        WaitingStateMachine waitingStates,
        OutletFlowDao outletFlows,
        RateLimitDao rateLimits,
        AlertDao alerts,
        AlertFactsDao alertFacts,
        ExpectationDao expectations,
        RunningAttemptDao runningAttempts,
        PauseDao pauses,
        DeliveredFileDao deliveredFiles,
        ClaimDao claims,
        ReferenceDao references,
        ReferenceStateMachine referenceStates,
        QuotaDao quotas,
        PurgeDao purge,
        LostPlaceholderDao lostPlaceholders,
        StatusDao status,
        AuditDao audits,
        ConsoleDao console,
        TrafficDao traffic,
        NodeDao nodes,
        ConfigurationDao configurations,
        EventDao events,
        EncryptionDao encryption,
        BackupDao backups,
        RestoreDao restores,
        ErasureDao erasures) {

    /**
     * Opens the catalog.
     *
     * @param plain provides connections outside any transaction, for reads and single statements
     * @param enlisted provides connections that join the current thread's transaction, for the methods that require it
     */
    public static Catalog open(DataSource plain, DataSource enlisted, String node) {
        Jdbi direct = JdbiFactory.create(plain);
        Jdbi transactional = JdbiFactory.create(enlisted);
        return new Catalog(
                new DraftDao(direct, transactional),
                new UploadDao(direct, transactional),
                new SenderFileDao(direct, transactional),
                new ClientTransactionDao(direct, transactional),
                new SessionDao(direct),
                new TokenDao(direct),
                new PayloadDao(direct, node),
                new InlinePayloadDao(direct, transactional),
                new SourceCrashCountDao(direct),
                new SourceFileDao(direct),
                new MessageDao(direct, transactional),
                new DeliveryDao(direct, transactional),
                new DeliveryStateMachine(direct, transactional, node),
                new WaitingStateMachine(direct, transactional),
                new OutletFlowDao(direct),
                new RateLimitDao(direct),
                new AlertDao(direct),
                new AlertFactsDao(direct),
                new ExpectationDao(direct, transactional),
                new RunningAttemptDao(direct),
                new PauseDao(direct, transactional),
                new DeliveredFileDao(direct, transactional),
                new ClaimDao(direct, transactional),
                new ReferenceDao(direct, transactional),
                new ReferenceStateMachine(transactional),
                new QuotaDao(direct),
                new PurgeDao(direct),
                new LostPlaceholderDao(direct),
                new StatusDao(direct),
                new AuditDao(direct),
                new ConsoleDao(direct),
                new TrafficDao(direct),
                new NodeDao(direct),
                new ConfigurationDao(direct),
                new EventDao(transactional, node),
                new EncryptionDao(direct),
                new BackupDao(direct, transactional),
                new RestoreDao(direct),
                new ErasureDao(direct, transactional));
    }
}
