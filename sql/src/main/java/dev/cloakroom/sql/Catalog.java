package dev.cloakroom.sql;

import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.UUID;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;
import org.jdbi.v3.core.statement.StatementExceptions;

/** The tables of messages, deliveries and payloads. Where anything else disagrees with them, they are right. */
public record Catalog(
        Drafts drafts,
        Uploads uploads,
        Transactions transactions,
        Payloads payloads,
        Messages messages,
        Deliveries deliveries,
        Lines lines,
        Parking parking,
        Deadlines deadlines,
        Interventions interventions,
        Pauses pauses,
        Claims claims,
        Quotas quotas,
        History history,
        Losses losses,
        Totals totals,
        Audits audits) {

    /**
     * Opens the catalog.
     *
     * @param plain connections outside any transaction, for reading and for single statements
     * @param enlisted connections in the thread's transaction, for all methods that say that they need one
     */
    public static Catalog on(DataSource plain, DataSource enlisted) {
        Jdbi direct = jdbi(plain);
        Jdbi transactional = jdbi(enlisted);
        return new Catalog(
                new Drafts(direct, transactional),
                new Uploads(direct, transactional),
                new Transactions(direct, transactional),
                new Payloads(direct),
                new Messages(direct, transactional),
                new Deliveries(direct, transactional),
                new Lines(transactional),
                new Parking(direct, transactional),
                new Deadlines(direct, transactional),
                new Interventions(direct, transactional),
                new Pauses(direct),
                new Claims(direct, transactional),
                new Quotas(direct),
                new History(direct),
                new Losses(direct, transactional),
                new Totals(direct),
                new Audits(direct));
    }

    private static Jdbi jdbi(DataSource connections) {
        return Jdbi.create(connections)
                .configure(
                        StatementExceptions.class,
                        errors -> errors.setMessageRendering(StatementExceptions.MessageRendering.NONE))
                .registerArgument(new InstantAsUtc())
                .registerArgument(new TypedUuid());
    }

    /** Jdbi would bind a null one as text. */
    private static final class TypedUuid extends AbstractArgumentFactory<UUID> {
        TypedUuid() {
            super(Types.OTHER);
        }

        @Override
        protected Argument build(UUID value, ConfigRegistry config) {
            return (position, statement, context) -> statement.setObject(position, value);
        }
    }

    /** Jdbi would bind an instant in the JVM's time zone. */
    private static final class InstantAsUtc extends AbstractArgumentFactory<Instant> {
        InstantAsUtc() {
            super(Types.TIMESTAMP_WITH_TIMEZONE);
        }

        @Override
        protected Argument build(Instant value, ConfigRegistry config) {
            return (position, statement, context) -> statement.setObject(position, value.atOffset(ZoneOffset.UTC));
        }
    }
}
