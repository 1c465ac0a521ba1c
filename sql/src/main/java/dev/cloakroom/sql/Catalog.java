package dev.cloakroom.sql;

import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;

/** Access to the tables of messages, deliveries and payloads. They are the source of truth for all other state. */
public record Catalog(
        DraftDao drafts,
        UploadDao uploads,
        ClientTransactionDao clientTransactions,
        SessionDao sessions,
        TokenDao tokens,
        PayloadDao payloads,
        ArrivalDao arrivals,
        SourceReadDao sourceReads,
        SourceFileDao sourceFiles,
        MessageDao messages,
        DeliveryDao deliveries,
        RunningAttemptDao runningAttempts,
        OrderingDao ordering,
        DeferredRetryDao deferredRetries,
        DeadlineDao deadlines,
        OperatorDao operatorActions,
        PauseDao pauses,
        DeliveredFileDao deliveredFiles,
        ClaimDao claims,
        QuotaDao quotas,
        PurgeDao purge,
        LostPlaceholderDao lostPlaceholders,
        StatusDao status,
        AuditDao audits,
        ConsoleDao console,
        TrafficDao traffic,
        NodeDao nodes,
        ConfigurationDao configurations,
        EventDao events) {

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
                new ClientTransactionDao(direct, transactional),
                new SessionDao(direct),
                new TokenDao(direct),
                new PayloadDao(direct, node),
                new ArrivalDao(transactional),
                new SourceReadDao(direct),
                new SourceFileDao(direct),
                new MessageDao(direct, transactional),
                new DeliveryDao(direct, transactional),
                new RunningAttemptDao(direct),
                new OrderingDao(transactional),
                new DeferredRetryDao(direct, transactional),
                new DeadlineDao(direct, transactional),
                new OperatorDao(direct, transactional, node),
                new PauseDao(direct, transactional),
                new DeliveredFileDao(direct, transactional),
                new ClaimDao(direct, transactional),
                new QuotaDao(direct),
                new PurgeDao(direct),
                new LostPlaceholderDao(direct, transactional),
                new StatusDao(direct),
                new AuditDao(direct),
                new ConsoleDao(direct),
                new TrafficDao(direct),
                new NodeDao(direct),
                new ConfigurationDao(direct),
                new EventDao(transactional, node));
    }
}
