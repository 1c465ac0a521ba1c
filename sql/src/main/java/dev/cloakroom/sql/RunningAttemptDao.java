package dev.cloakroom.sql;

import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.statement.SqlStatement;

/** Counts the crashes that interrupted an attempt. Every change commits at once, so that it survives the next crash. */
public final class RunningAttemptDao {
    private static final String TURNS = " SELECT * FROM unnest(:deliveries, :attempts) ";

    private final Jdbi direct;

    RunningAttemptDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * What happened to an attempt in earlier processes.
     *
     * @param count how many recorded its start and not its end
     * @param whileIsolated whether one of them ran it alone
     */
    public record Crashes(int count, boolean whileIsolated) {}

    /** Records that a process starts the attempts. The result is by delivery id. */
    public Map<UUID, Crashes> start(Collection<Turn> turns, String life) {
        return direct.withHandle(handle -> bind(turns, handle.createQuery("""
                        INSERT INTO cloakroom.running_attempt AS r (delivery, attempt, life)
                        SELECT t.*, :life FROM (<turns>) t ORDER BY 1
                        ON CONFLICT (delivery, attempt) DO UPDATE
                        SET life = :life, crashes = r.crashes + CAST(r.life != :life AS integer)
                        RETURNING delivery, crashes, coalesce(isolated_by != :life, FALSE) AS while_isolated"""))
                .bind("life", life)
                .map((row, context) -> Map.entry(
                        Rows.id(row, "delivery"), new Crashes(row.getInt("crashes"), row.getBoolean("while_isolated"))))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void markIsolated(Turn turn, String life) {
        direct.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.running_attempt SET isolated_by = ? WHERE delivery = ? AND attempt = ?",
                life,
                turn.deliveryId(),
                turn.attempt()));
    }

    /** Records that the attempts ended without a crash, whether they succeeded or not. */
    public void end(Collection<Turn> turns) {
        direct.useHandle(handle -> bind(
                        turns,
                        handle.createUpdate(
                                "DELETE FROM cloakroom.running_attempt WHERE (delivery, attempt) IN (<turns>)"))
                .execute());
    }

    /** Deletes the rows that crashes left for attempts that will not run again. */
    public void deleteOutdated() {
        direct.useHandle(handle -> handle.execute("""
                DELETE FROM cloakroom.running_attempt r WHERE NOT EXISTS (
                    SELECT FROM cloakroom.delivery d
                    WHERE d.id = r.delivery AND d.state = 'pending' AND d.attempts = r.attempt - 1)"""));
    }

    private static <T extends SqlStatement<T>> T bind(Collection<Turn> turns, T statement) {
        return statement
                .define("turns", TURNS)
                .bindArray(
                        "deliveries",
                        UUID.class,
                        turns.stream().map(Turn::deliveryId).toList())
                .bindArray(
                        "attempts",
                        Integer.class,
                        turns.stream().map(Turn::attempt).toList());
    }
}
