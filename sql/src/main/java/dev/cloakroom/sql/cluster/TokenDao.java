package dev.cloakroom.sql.cluster;

import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Jdbi;

/** Records which token names are in use, so that a new token inherits nothing from an earlier sender of its name. */
public final class TokenDao {
    private final Jdbi direct;

    public TokenDao(Jdbi direct) {
        this.direct = direct;
    }

    public void markRemovedExcept(Collection<String> names) {
        direct.useHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.token SET is_removed = TRUE WHERE NOT is_removed AND name != ALL (:names)")
                .bindArray("names", String.class, names)
                .execute());
    }

    /**
     * Records that a token is configured, and returns the time at which it got its name.
     *
     * <p>The token counts as new if the name is unknown, or if the name was removed and returns with none of its old
     * secrets. The earlier token's uploads and transactions, with their keys and xids, are then moved to a name that no
     * token can have.
     */
    public Instant register(String name, List<String> fingerprints, Instant now) {
        return direct.withHandle(handle -> handle.createQuery("""
                        WITH registered AS (
                            INSERT INTO cloakroom.token AS t (name, since, fingerprints) VALUES (:name, :now, :fingerprints)
                            ON CONFLICT (name) DO UPDATE
                            SET since = CASE WHEN t.is_removed AND NOT (t.fingerprints && excluded.fingerprints)
                                             THEN excluded.since ELSE t.since END,
                                fingerprints = excluded.fingerprints, is_removed = FALSE
                            RETURNING since, since = :now AS is_new),
                        uploads AS (
                            UPDATE cloakroom.upload SET token = :former
                            WHERE token = :name AND (SELECT is_new FROM registered)),
                        transactions AS (
                            UPDATE cloakroom.client_transaction SET token = :former
                            WHERE token = :name AND (SELECT is_new FROM registered))
                        SELECT since FROM registered""")
                .bind("name", name)
                .bind("former", name + " (before " + now + ")")
                .bind("now", now)
                .bindArray("fingerprints", String.class, fingerprints)
                .map((row, context) -> Columns.instant(row, "since"))
                .one());
    }
}
