package dev.cloakroom.sql.jdbc;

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

/** Creates Jdbi instances with the configuration that all modules share. */
public final class JdbiFactory {
    private JdbiFactory() {}

    public static Jdbi create(DataSource connections) {
        return configured(Jdbi.create(connections));
    }

    /** Wraps a single connection. Closing a handle does not close it. */
    public static Jdbi create(Connection connection) {
        return configured(Jdbi.create(connection));
    }

    private static Jdbi configured(Jdbi jdbi) {
        return jdbi.configure(
                        StatementExceptions.class,
                        errors -> errors.setMessageRendering(StatementExceptions.MessageRendering.NONE))
                .registerArgument(new InstantAsUtc())
                .registerArgument(new TypedUuid());
    }

    /** Binds a UUID with its SQL type. By default, Jdbi binds a null UUID as text. */
    private static final class TypedUuid extends AbstractArgumentFactory<UUID> {
        TypedUuid() {
            super(Types.OTHER);
        }

        @Override
        protected Argument build(UUID value, ConfigRegistry config) {
            return (position, statement, context) -> statement.setObject(position, value);
        }
    }

    /** Binds an instant in UTC. By default, Jdbi uses the JVM's time zone. */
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
