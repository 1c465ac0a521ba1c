package dev.cloakroom.sql;

import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;

/** Access to the tables of messages, deliveries and payloads. They are the source of truth for all other state. */
public record Catalog(
        Drafts drafts,
        Uploads uploads,
        Transactions transactions,
        SessionDao sessions,
        TokenDao tokens,
        Payloads payloads,
        Arrivals arrivals,
        SourceReadDao sourceReads,
        SourceFileDao sourceFiles,
        Messages messages,
        Deliveries deliveries,
        RunningAttemptDao runningAttempts,
        Lines lines,
        Parking parking,
        Deadlines deadlines,
        Interventions interventions,
        Pauses pauses,
        DeliveredFileDao deliveredFiles,
        Claims claims,
        Quotas quotas,
        History history,
        Losses losses,
        Totals totals,
        Audits audits,
        Insights insights,
        Flows flows,
        Nodes nodes,
        Configurations configurations,
        Events events) {

    /**
     * Opens the catalog.
     *
     * @param plain provides connections outside any transaction, for reads and single statements
     * @param enlisted provides connections that join the current thread's transaction, for the methods that require it
     */
    public static Catalog on(DataSource plain, DataSource enlisted, String node) {
        Jdbi direct = Sql.on(plain);
        Jdbi transactional = Sql.on(enlisted);
        return new Catalog(
                new Drafts(direct, transactional),
                new Uploads(direct, transactional),
                new Transactions(direct, transactional),
                new SessionDao(direct),
                new TokenDao(direct),
                new Payloads(direct, node),
                new Arrivals(transactional),
                new SourceReadDao(direct),
                new SourceFileDao(direct),
                new Messages(direct, transactional),
                new Deliveries(direct, transactional),
                new RunningAttemptDao(direct),
                new Lines(transactional),
                new Parking(direct, transactional),
                new Deadlines(direct, transactional),
                new Interventions(direct, transactional, node),
                new Pauses(direct, transactional),
                new DeliveredFileDao(direct, transactional),
                new Claims(direct, transactional),
                new Quotas(direct),
                new History(direct),
                new Losses(direct, transactional),
                new Totals(direct),
                new Audits(direct),
                new Insights(direct),
                new Flows(direct),
                new Nodes(direct),
                new Configurations(direct),
                new Events(transactional, node));
    }
}
