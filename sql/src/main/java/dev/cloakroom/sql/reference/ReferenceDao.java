package dev.cloakroom.sql.reference;

import dev.cloakroom.protocol.Reference;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Reads references. Unless a method says otherwise, it runs outside the transaction and takes no lock. */
public final class ReferenceDao {
    private static final String SELECT = """
            SELECT r.*, m.inbox, m.size, m.crc32c,
                   EXISTS (SELECT FROM cloakroom.payload p WHERE p.id = m.id AND p.state = 'staged') AS staged
            FROM cloakroom.reference r JOIN cloakroom.message m ON m.id = r.message
            """;

    private final Jdbi direct;
    private final Jdbi transactional;

    public ReferenceDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    public Optional<Reference> find(UUID id) {
        return find(direct, id);
    }

    /** Like {@link #find}, in the current thread's transaction. */
    public Optional<Reference> findInTransaction(UUID id) {
        return find(transactional, id);
    }

    /**
     * Returns a page of the open references, ordered by id.
     *
     * @param token only those that this token has added at or after {@code since}, or null for all
     */
    public List<Reference> findOpen(
            boolean onlyUnfinished, @Nullable String token, Instant since, @Nullable UUID after, int limit) {
        return direct.withHandle(handle -> handle.createQuery(SELECT + """
                WHERE r.<states> AND (CAST(:token AS text) IS NULL OR (r.token = :token AND r.created_at >= :since))
                  AND (CAST(:after AS uuid) IS NULL OR r.id > :after)
                ORDER BY r.id LIMIT :limit""")
                .define("states", onlyUnfinished ? "state IN ('sending', 'received')" : ReferenceStateMachine.OPEN)
                .bind("token", token)
                .bind("since", since)
                .bindByType("after", after, UUID.class)
                .bind("limit", limit)
                .map((row, context) -> reference(row))
                .list());
    }

    public long countUnfinishedSince(Instant before) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT count(*) FROM cloakroom.reference WHERE state IN ('sending', 'received') AND changed_at < ?",
                        before)
                .mapTo(Long.class)
                .one());
    }

    /** Whether the message was staged for references. That never changes after its commit. */
    public boolean existFor(UUID message) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.reference WHERE message = ?)", message)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Returns a client transaction that has yet to decide one of the message's references. */
    public Optional<UUID> transactionOf(UUID message) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT transaction FROM cloakroom.reference WHERE message = ? AND transaction IS NOT NULL LIMIT 1",
                        message)
                .mapTo(UUID.class)
                .findOne());
    }

    /** Returns the messages of the references that a client transaction decides. Requires the current thread's transaction. */
    public List<UUID> messagesIn(UUID transaction) {
        return transactional.withHandle(
                handle -> handle.select("SELECT message FROM cloakroom.reference WHERE transaction = ?", transaction)
                        .mapTo(UUID.class)
                        .list());
    }

    /** Returns the messages of a page of references whose delay or lifetime has passed. */
    public List<UUID> messagesDue(Instant now, int limit) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT message FROM cloakroom.reference WHERE expires_at <= ? ORDER BY expires_at LIMIT ?",
                        now,
                        limit)
                .mapTo(UUID.class)
                .list());
    }

    private static Optional<Reference> find(Jdbi jdbi, UUID id) {
        return jdbi.withHandle(handle -> handle.select(SELECT + "WHERE r.id = ?", id)
                .map((row, context) -> reference(row))
                .findOne());
    }

    private static Reference reference(ResultSet row) throws SQLException {
        return new Reference(
                Columns.id(row, "id"),
                Reference.Phase.of(row.getString("state")),
                Columns.id(row, "message"),
                row.getString("inbox"),
                row.getString("destination"),
                row.getString("token"),
                row.getLong("size"),
                row.getString("crc32c"),
                row.getBoolean("staged"),
                row.getBoolean("is_shared"),
                row.getObject("transaction", UUID.class),
                Columns.instant(row, "created_at"),
                Columns.instant(row, "changed_at"),
                Columns.optionalInstant(row, "expires_at"));
    }
}
