package dev.cloakroom.sql.cluster;

import dev.cloakroom.protocol.Configuration;
import dev.cloakroom.sql.jdbc.Columns;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;

/** The versions of the central configuration. */
public final class ConfigurationDao {
    private final Jdbi direct;

    public ConfigurationDao(Jdbi direct) {
        this.direct = direct;
    }

    /** Returns the latest configuration if it is newer than {@code version}. Versions start at 1. */
    public Optional<Configuration> findLatestAfter(long version) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.configuration WHERE version > ? ORDER BY version DESC LIMIT 1",
                        version)
                .map((row, context) -> new Configuration(
                        row.getLong("version"),
                        Columns.instant(row, "applied_at"),
                        row.getString("applied_by"),
                        row.getString("yaml")))
                .findOne());
    }

    /** Stores a new version. Returns false if that version number has been taken in the meantime. */
    public boolean add(Configuration next) {
        return 1
                == direct.withHandle(handle -> handle.createUpdate(
                                "INSERT INTO cloakroom.configuration VALUES (:version, :appliedAt, :appliedBy, :yaml) ON CONFLICT DO NOTHING")
                        .bindMethods(next)
                        .execute());
    }
}
