package dev.cloakroom.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.jdbi.v3.core.Jdbi;

/** Prepares a PostgreSQL database to be the catalog. All objects are created in the schema {@code cloakroom}. */
public final class Schema {
    private Schema() {}

    /**
     * Checks for server settings that would break a guarantee, and returns the fix for each.
     *
     * @param preparedTransactions how many prepared transactions the nodes may need at the same time
     */
    public static List<String> checkServerSettings(DataSource database, int preparedTransactions) {
        return Jdbi.create(database)
                .withHandle(handle -> handle.createQuery("""
                SELECT advice FROM (VALUES
                    (current_setting('server_version_num')::int < 150000, 'use PostgreSQL 15 or newer'),
                    (current_setting('max_prepared_transactions')::int < :prepared,
                        'set max_prepared_transactions to at least ' || :prepared || ' and restart it'),
                    (current_setting('fsync') = 'off', 'set fsync = on'),
                    (current_setting('server_encoding') <> 'UTF8', 'create the database with ENCODING UTF8')
                ) AS checks (unfit, advice) WHERE unfit""")
                        .bind("prepared", preparedTransactions)
                        .mapTo(String.class)
                        .list());
    }

    /** Work that must be done before an earlier release's schema is changed. */
    public interface BeforeUpgrade {
        void run() throws SQLException;
    }

    /** Like {@link #migrate(DataSource, BeforeUpgrade)}, for a database that no node has used. */
    public static boolean migrate(DataSource database) throws SQLException {
        return migrate(database, () -> {});
    }

    /**
     * Applies the missing migrations in one transaction. Nodes that start together migrate one at a time. Returns
     * false, and changes nothing, if the schema is from a later release.
     */
    public static boolean migrate(DataSource database, BeforeUpgrade beforeUpgrade) throws SQLException {
        return Jdbi.create(database).inTransaction(lock -> {
            lock.execute("SET LOCAL lock_timeout = 0");
            lock.execute("SET LOCAL idle_in_transaction_session_timeout = 0");
            lock.execute("SELECT pg_advisory_xact_lock(hashtext('cloakroom upgrade'))");
            return migrateUnderLock(database, beforeUpgrade);
        });
    }

    /** Creates the schema as an earlier release had it, or as it is now. Returns false, and does nothing, for a later release's version. */
    public static boolean createAt(DataSource database, String version) throws SQLException {
        try {
            if (Stream.of(configuration(database).load().info().all())
                    .noneMatch(known -> version.equals(String.valueOf(known.getVersion())))) {
                return false;
            }
            configuration(database).target(version).load().migrate();
            return true;
        } catch (FlywayException e) {
            throw causeOf(e);
        }
    }

    private static FluentConfiguration configuration(DataSource database) {
        return Flyway.configure()
                .dataSource(database)
                .schemas("cloakroom")
                .locations("classpath:dev/cloakroom/sql/migrations")
                .failOnMissingLocations(true)
                .group(true);
    }

    /** Prefers the cause, because Flyway's message can contain the URL, including a password. */
    private static SQLException causeOf(FlywayException failure) {
        return failure.getCause() instanceof SQLException cause
                ? cause
                : new SQLException(failure.getMessage(), failure);
    }

    private static boolean migrateUnderLock(DataSource database, BeforeUpgrade beforeUpgrade) throws SQLException {
        try {
            Flyway flyway = configuration(database).load();
            MigrationInfoService migrations = flyway.info();
            if (Stream.of(migrations.applied())
                    .anyMatch(migration -> migration.getState() == MigrationState.FUTURE_SUCCESS)) {
                return false;
            }
            if (migrations.pending().length > 0
                    && Stream.of(migrations.applied())
                            .anyMatch(applied -> applied.getVersion() != null
                                    && applied.getVersion().isAtLeast("1"))) {
                beforeUpgrade.run();
            }
            flyway.migrate();
            return true;
        } catch (FlywayException e) {
            throw causeOf(e);
        }
    }
}
