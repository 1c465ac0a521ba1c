package dev.cloakroom.journal;

import dev.cloakroom.sql.jdbc.DayPartitions;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Creates the journal's partitions in advance, and drops those whose events have all expired. */
public final class JournalRetention {
    private static final int DAYS_AHEAD = 7;

    private final Jdbi jdbi;
    private final Duration retain;
    private final Clock clock;

    public JournalRetention(Jdbi jdbi, Duration retain, Clock clock) {
        this.jdbi = jdbi;
        this.retain = retain;
        this.clock = clock;
    }

    /** Prepares the journal for new events. Call this at every start, and then at least daily. */
    public void prepare() throws SQLException {
        jdbi.useHandle(handle -> {
            handle.execute("""
                    UPDATE cloakroom.journal_era SET base = base + (CAST(1 AS bigint) << 44), cluster = system_identifier
                    FROM pg_control_system() WHERE cluster != system_identifier""");
            Set<LocalDate> existingDays = handle.select("SELECT day FROM cloakroom.journal_day")
                    .mapTo(LocalDate.class)
                    .set();
            for (int ahead = 0; ahead <= DAYS_AHEAD; ahead++) {
                LocalDate day = dayOf(clock.instant()).plusDays(ahead);
                if (!existingDays.contains(day)) {
                    partitions(handle).create(day);
                    handle.execute(
                            "INSERT INTO cloakroom.journal_day VALUES (CAST(? AS date)) ON CONFLICT DO NOTHING",
                            day.toString());
                }
            }
        });
    }

    /**
     * Creates new partitions and drops expired ones. A background task calls this. A partition can contain events up to
     * the day of the next partition, however much later that is.
     */
    public void maintain() throws SQLException {
        prepare();
        jdbi.useHandle(handle -> {
            handle.execute(
                    "DELETE FROM cloakroom.journal_day WHERE day < (SELECT max(day) FROM cloakroom.journal_day WHERE day <= CAST(? AS date))",
                    dayOf(clock.instant().minus(retain)).toString());
            partitions(handle)
                    .dropBefore(handle.select("SELECT min(day) FROM cloakroom.journal_day")
                            .mapTo(LocalDate.class)
                            .one());
        });
    }

    private static DayPartitions partitions(Handle handle) {
        return new DayPartitions(handle, "cloakroom.event");
    }

    private static LocalDate dayOf(Instant time) {
        return LocalDate.ofInstant(time, ZoneOffset.UTC);
    }
}
