package dev.cloakroom.journal;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.AuditPage;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Lists the audit events, and deletes those that have expired. */
public final class AuditStore {
    /** A flood of failed logins can use only this many rows, and so cannot push out other events or fill the disk. */
    public static final int MAX_REFUSALS = 100_000;

    private static final int DELETE_PAGE_SIZE = 5_000;

    private final Jdbi jdbi;

    public AuditStore(Jdbi jdbi) {
        this.jdbi = jdbi;
    }

    /** The last event of a page. */
    public record After(Instant time, long serial) {
        private static final Pattern FORMAT = Pattern.compile("(\\d{1,17})_(\\d{1,18})");

        /** Parses the output of {@link #toString}. Returns empty for any other text. */
        public static Optional<After> parse(String text) {
            Matcher parts = FORMAT.matcher(text);
            return parts.matches()
                    ? Optional.of(new After(
                            Instant.EPOCH.plus(Long.parseLong(parts.group(1)), ChronoUnit.MICROS),
                            Long.parseLong(parts.group(2))))
                    : Optional.empty();
        }

        @Override
        public String toString() {
            return ChronoUnit.MICROS.between(Instant.EPOCH, time) + "_" + serial;
        }
    }

    /**
     * Returns a page of events, oldest first.
     *
     * @param actor a token's name, or a person's name with or without the subject. Null for any
     */
    public AuditPage list(Instant since, @Nullable String actor, @Nullable After after, int limit) {
        After start = requireNonNullElse(after, new After(since, 0));
        List<Map.Entry<After, Event>> rows = jdbi.withHandle(handle -> handle.createQuery("""
                        SELECT * FROM cloakroom.audit_event
                        WHERE (time, serial) > (:time, :serial) AND time >= :since
                          AND (CAST(:actor AS text) IS NULL OR actor = :actor OR starts_with(actor, :actor || ' ('))
                        ORDER BY time, serial LIMIT :limit""")
                .bindMethods(start)
                .bind("since", since)
                .bind("actor", actor)
                .bind("limit", limit + 1)
                .map((row, context) -> Map.entry(
                        new After(Columns.instant(row, "time"), row.getLong("serial")),
                        JournalReader.event(row, new Cursor.Position(row.getLong("place"), row.getLong("serial")))))
                .list());
        return new AuditPage(
                rows.stream().limit(limit).map(Map.Entry::getValue).toList(),
                rows.size() > limit ? rows.get(limit - 1).getKey().toString() : null);
    }

    /** Deletes the events from before the time, and all but the newest refusals. */
    public void expire(Instant before, int maxRefusals) {
        jdbi.useHandle(handle -> {
            int deleted;
            do {
                deleted = handle.execute("""
                        DELETE FROM cloakroom.audit_event
                        WHERE ctid = ANY (ARRAY(SELECT ctid FROM cloakroom.audit_event WHERE time < ? LIMIT ?))""", before, DELETE_PAGE_SIZE);
            } while (deleted == DELETE_PAGE_SIZE);
            handle.execute("""
                    DELETE FROM cloakroom.audit_event WHERE step IN ('login-failed', 'denied') AND time <= (
                        SELECT time FROM cloakroom.audit_event WHERE step IN ('login-failed', 'denied')
                        ORDER BY time DESC OFFSET ? LIMIT 1)""", maxRefusals);
        });
    }
}
