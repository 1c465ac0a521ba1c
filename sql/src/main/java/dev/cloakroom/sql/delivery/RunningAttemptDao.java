package dev.cloakroom.sql.delivery;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.jdbc.Columns;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.SqlStatement;

/** Counts the crashes that interrupted an attempt. Every change commits at once, so that it survives the next crash. */
public final class RunningAttemptDao {
    private static final String ATTEMPT_IDS = " SELECT * FROM unnest(:deliveries, :attempts) ";

    private final Jdbi direct;

    public RunningAttemptDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * The crashes that interrupted an attempt in earlier node instances.
     *
     * @param count how many instances recorded the start of the attempt but not its end
     * @param whileIsolated whether one of them ran the attempt in isolation
     */
    public record Crashes(int count, boolean whileIsolated) {}

    /** Records that a node instance starts the attempts. Returns their earlier crashes by delivery id. */
    public Map<UUID, Crashes> start(Collection<AttemptId> attemptIds, String instanceId) {
        return direct.withHandle(handle -> bind(attemptIds, handle.createQuery("""
                        INSERT INTO cloakroom.running_attempt AS r (delivery, attempt, life)
                        SELECT t.*, :life FROM (<attemptIds>) t ORDER BY 1
                        ON CONFLICT (delivery, attempt) DO UPDATE
                        SET life = :life, crashes = r.crashes + CAST(r.life != :life AS integer)
                        RETURNING delivery, crashes, coalesce(isolated_by != :life, FALSE) AS while_isolated"""))
                .bind("life", instanceId)
                .map((row, context) -> Map.entry(
                        Columns.id(row, "delivery"),
                        new Crashes(row.getInt("crashes"), row.getBoolean("while_isolated"))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void markIsolated(AttemptId attemptId, String instanceId) {
        direct.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.running_attempt SET isolated_by = ? WHERE delivery = ? AND attempt = ?",
                instanceId,
                attemptId.deliveryId(),
                attemptId.attempt()));
    }

    /** Records that the attempts ended without a crash, whether they succeeded or not. */
    public void end(Collection<AttemptId> attemptIds) {
        direct.useHandle(handle -> bind(
                        attemptIds,
                        handle.createUpdate(
                                "DELETE FROM cloakroom.running_attempt WHERE (delivery, attempt) IN (<attemptIds>)"))
                .execute());
    }

    /** Deletes the rows that crashes left for attempts that will not run again. */
    public void deleteOutdated() {
        direct.useHandle(handle -> handle.execute("""
                DELETE FROM cloakroom.running_attempt r WHERE NOT EXISTS (
                    SELECT FROM cloakroom.delivery d
                    WHERE d.id = r.delivery AND d.state = 'pending' AND d.attempts = r.attempt - 1)"""));
    }

    private static <T extends SqlStatement<T>> T bind(Collection<AttemptId> attemptIds, T statement) {
        return statement
                .define("attemptIds", ATTEMPT_IDS)
                .bindArray(
                        "deliveries",
                        UUID.class,
                        attemptIds.stream().map(AttemptId::deliveryId).toList())
                .bindArray(
                        "attempts",
                        Integer.class,
                        attemptIds.stream().map(AttemptId::attempt).toList());
    }
}
