package dev.cloakroom.sql;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationState;
import org.jdbi.v3.core.Jdbi;

/** Makes a PostgreSQL database ready to be the catalog. All that it adds lies in the schema {@code cloakroom}. */
public final class Schema {
    private Schema() {}

    /**
     * Lists the server's settings that would break a guarantee, each with what to set.
     *
     * @param preparedTransactions how many the nodes may need at once
     */
    public static List<String> unfitSettings(DataSource database, int preparedTransactions) {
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

    /** Applies the migrations that are missing. False, with nothing changed, if the schema is from a later release. */
    public static boolean migrate(DataSource database) throws SQLException {
        try {
            Flyway flyway = Flyway.configure()
                    .dataSource(database)
                    .schemas("cloakroom")
                    .locations("classpath:dev/cloakroom/sql/migrations")
                    .failOnMissingLocations(true)
                    .load();
            if (Stream.of(flyway.info().applied())
                    .anyMatch(migration -> migration.getState() == MigrationState.FUTURE_SUCCESS)) {
                return false;
            }
            flyway.migrate();
            return true;
        } catch (FlywayException e) {
            // Flyway's own text can quote the URL, and a password with it.
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getMessage(), e);
        }
    }
}
