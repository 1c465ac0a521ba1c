package dev.cloakroom.sql.cluster;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Stores the console's sessions. They are in the catalog so that a logout takes effect on every node. */
public final class SessionDao {
    private final Jdbi direct;

    public SessionDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * The session of someone who has logged in through an OpenID provider.
     *
     * @param secretDigest the SHA-256 of the secret in the session's cookie
     */
    public record PersonSession(String secretDigest, String issuer, String person, List<String> groups) {}

    /** Adds a session, and deletes those that have expired. The person is null for a token's session. */
    public void add(UUID id, @Nullable PersonSession person, Instant expiresAt, Instant now) {
        direct.useTransaction(handle -> {
            handle.execute("""
                WITH expired AS (DELETE FROM cloakroom.console_session WHERE expires_at <= ?)
                INSERT INTO cloakroom.console_session (id, expires_at) VALUES (?, ?)""", now, id, expiresAt);
            if (person != null) {
                handle.createUpdate("""
                            UPDATE cloakroom.console_session
                            SET secret_digest = :secretDigest, issuer = :issuer, person = :person, groups = :groupNames WHERE id = :id""")
                        .bindMethods(person)
                        .bindArray("groupNames", String.class, person.groups())
                        .bind("id", id)
                        .execute();
            }
        });
    }

    /** Returns empty unless the session is a person's, and is open. */
    public Optional<PersonSession> findPerson(UUID id, Instant now) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.console_session WHERE id = ? AND expires_at > ? AND person IS NOT NULL",
                        id,
                        now)
                .map((row, context) -> new PersonSession(
                        row.getString("secret_digest"),
                        row.getString("issuer"),
                        row.getString("person"),
                        List.of((String[]) row.getArray("groups").getArray())))
                .findOne());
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
