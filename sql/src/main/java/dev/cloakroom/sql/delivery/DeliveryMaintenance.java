package dev.cloakroom.sql.delivery;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The changes to deliveries that a restore and an erasure make. Each joins the transaction of its handle. */
public record DeliveryMaintenance(Handle handle) {

    /** Makes the deliveries of these transactions pending again, because they may not have reached their destination, and stages their payloads. */
    public void reopenUnfinished(List<String> transactions) {
        handle.createUpdate("""
                WITH reopened AS (
                    UPDATE cloakroom.delivery SET state = 'pending', delivered_by = NULL
                    WHERE state = 'delivered' AND delivered_by = ANY (:unfinished) RETURNING message)
                UPDATE cloakroom.payload SET state = 'staged', expires_at = NULL WHERE id IN (SELECT message FROM reopened)""")
                .bindArray("unfinished", String.class, transactions)
                .execute();
    }

    /** Ends the attempts that wait for a consumer of the original's broker. Afterwards, no pending delivery is newer than this machine's clock. */
    public void endForwardedAttempts(Instant now) {
        handle.execute("""
                UPDATE cloakroom.delivery SET attempts = attempts + CAST(deadline IS NOT NULL AS integer), deadline = NULL,
                    changed_at = least(changed_at, ?)
                WHERE state = 'pending' AND (deadline IS NOT NULL OR changed_at > ?)""", now, now);
    }

    /** Removes the error texts and the partners' answers of these messages. */
    public void eraseTexts(List<UUID> messages) {
        handle.createUpdate("""
                UPDATE cloakroom.delivery SET answer = NULL, error_description = CASE WHEN error_code IS NOT NULL THEN 'Erased.' END
                WHERE message = ANY (:ids)""").bindArray("ids", UUID.class, messages).execute();
    }
}
