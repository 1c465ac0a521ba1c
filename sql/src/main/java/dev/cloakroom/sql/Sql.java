package dev.cloakroom.sql;

import java.sql.Connection;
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

/** Jdbi, as all of Cloakroom uses it. */
public final class Sql {
    private Sql() {}

    public static Jdbi on(DataSource connections) {
        return configured(Jdbi.create(connections));
    }

    /** Its handles leave the connection open. */
    public static Jdbi on(Connection connection) {
        return configured(Jdbi.create(connection));
    }

    private static Jdbi configured(Jdbi jdbi) {
        return jdbi.configure(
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
