package dev.cloakroom.sql.cluster;

import java.time.Instant;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Stores the console's sessions. They are in the catalog so that a logout takes effect on every node. */
public final class SessionDao {
    private final Jdbi direct;

    public SessionDao(Jdbi direct) {
        this.direct = direct;
    }

    /** Adds a session, and deletes those that have expired. */
    public void add(UUID id, Instant expiresAt, Instant now) {
        direct.useHandle(handle -> handle.execute("""
                WITH expired AS (DELETE FROM cloakroom.console_session WHERE expires_at <= ?)
                INSERT INTO cloakroom.console_session (id, expires_at) VALUES (?, ?)""", now, id, expiresAt));
    }

    public boolean isOpen(UUID id, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT EXISTS (SELECT FROM cloakroom.console_session WHERE id = ? AND expires_at > ?)",
                        id,
                        now)
                .mapTo(Boolean.class)
                .one());
    }

    public void delete(UUID id) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.console_session WHERE id = ?", id));
    }
}
