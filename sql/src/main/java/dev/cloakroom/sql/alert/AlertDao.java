package dev.cloakroom.sql.alert;

import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.jdbc.Columns;
import java.net.URI;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Stores the alerts that are firing, and the events that receivers have not accepted yet. An alert changes in the same transaction as
 * its events are added, so each change is sent at least once, whichever nodes crash. Each method commits at once.
 */
public final class AlertDao {

    private final Jdbi direct;

    public AlertDao(Jdbi direct) {
        this.direct = direct;
    }

    /** An event for one receiver. Its id is the same for each try. */
    public record AlertEvent(UUID id, Instant time, Alert alert) {}

    /** Returns the alerts that are firing, oldest first. */
    public List<Alert> firing() {
        return direct.withHandle(handle -> handle.select("SELECT * FROM cloakroom.alert ORDER BY since, kind, subject")
                .map((row, context) -> new Alert(
                        row.getString("kind"),
                        "firing",
                        row.getString("subject"),
                        row.getString("text"),
                        row.getLong("count"),
                        URI.create(row.getString("url")),
                        Columns.instant(row, "since")))
                .list());
    }

    /** Adds an alert and its events. Returns false if it was already firing. */
    public boolean fire(Alert alert, Collection<String> receivers) {
        return change(
                "INSERT INTO cloakroom.alert VALUES (:kind, :subject, :text, :count, :url, :since) ON CONFLICT DO NOTHING",
                alert,
                receivers,
                alert.since());
    }

    /** Changes the text and the count of an alert that is firing. Receivers are not told. */
    public void update(Alert alert) {
        change(
                "UPDATE cloakroom.alert SET text = :text, count = :count, url = :url WHERE kind = :kind AND subject = :subject",
                alert,
                List.of(),
                alert.since());
    }

    /** Removes an alert, and adds the events of its resolution. Returns false if it was not firing. */
    public boolean resolve(Alert alert, Collection<String> receivers, Instant now) {
        return change("DELETE FROM cloakroom.alert WHERE kind = :kind AND subject = :subject", alert, receivers, now);
    }

    /**
     * Returns the event to send next. One alert's events keep their order. Otherwise the one that has failed least comes first, so an
     * event that the receiver always refuses delays no other alert.
     */
    public Optional<AlertEvent> next(String receiver) {
        return direct.withHandle(handle -> handle.select("""
                SELECT * FROM (SELECT DISTINCT ON (kind, subject) * FROM cloakroom.alert_outbox WHERE receiver = ?
                               ORDER BY kind, subject, position) head
                ORDER BY failures, position LIMIT 1""", receiver)
                .map((row, context) -> new AlertEvent(
                        Columns.id(row, "id"),
                        Columns.instant(row, "created_at"),
                        Json.read(row.getString("alert"), Alert.class)))
                .findOne());
    }

    public Set<String> receiversWithEvents() {
        return direct.withHandle(handle -> handle.select("SELECT DISTINCT receiver FROM cloakroom.alert_outbox")
                .mapTo(String.class)
                .set());
    }

    public void markSent(String receiver, UUID event) {
        direct.useHandle(handle ->
                handle.execute("DELETE FROM cloakroom.alert_outbox WHERE receiver = ? AND id = ?", receiver, event));
    }

    public void markFailed(String receiver, UUID event) {
        direct.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.alert_outbox SET failures = failures + 1 WHERE receiver = ? AND id = ?",
                receiver,
                event));
    }

    /** Deletes a removed receiver's events from before the given time. */
    public void discard(String receiver, Instant before) {
        direct.useHandle(handle -> handle.execute(
                "DELETE FROM cloakroom.alert_outbox WHERE receiver = ? AND created_at < ?", receiver, before));
    }

    private boolean change(String statement, Alert alert, Collection<String> receivers, Instant now) {
        return direct.inTransaction(handle -> {
            if (handle.createUpdate(statement)
                            .bindMethods(alert)
                            .bind("url", alert.url().toString())
                            .execute()
                    == 0) {
                return false;
            }
            handle.createUpdate("""
                    INSERT INTO cloakroom.alert_outbox (id, receiver, kind, subject, alert, created_at)
                    SELECT :id, unnest(:receivers), :kind, :subject, CAST(:json AS jsonb), :now""")
                    .bindMethods(alert)
                    .bind("id", Ids.next())
                    .bindArray("receivers", String.class, receivers)
                    .bind("json", Json.write(alert))
                    .bind("now", now)
                    .execute();
            return true;
        });
    }
}
