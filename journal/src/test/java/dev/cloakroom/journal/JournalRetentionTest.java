package dev.cloakroom.journal;

import static dev.cloakroom.journal.JournalDatabase.JDBI;
import static dev.cloakroom.journal.JournalDatabase.daysAhead;
import static dev.cloakroom.journal.JournalDatabase.log;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cloakroom.sql.jdbc.DayPartitions;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JournalDatabase.class)
class JournalRetentionTest {
    @Test
    void dropsAPartitionWhenAllItsEventsHaveExpired() throws SQLException {
        log("today");

        retention(3).maintain();
        assertThat(texts()).containsExactly("today");
        retention(4).maintain();
        assertThat(texts()).isEmpty();
        assertThat(days()).hasSize(11).doesNotContain(LocalDate.now(ZoneOffset.UTC));
    }

    @Test
    void keepsAnEventLoggedLongAfterShutdownForTheFullRetentionTime() throws SQLException {
        JDBI.useHandle(handle -> {
            new DayPartitions(handle, "cloakroom.event").dropBefore(LocalDate.MAX);
            handle.execute("TRUNCATE cloakroom.journal_day");
        });
        retention(-100).maintain();
        log("alone");

        retention(0).maintain();
        assertThat(texts()).containsExactly("alone");
        retention(4).maintain();
        assertThat(texts()).isEmpty();
    }

    @Test
    void anOpenTransactionDelaysADropButNoWriter() throws Exception {
        try (Handle slow = JDBI.open();
                Handle quick = JDBI.open();
                Handle maintenance = JDBI.open()) {
            retention(-10).prepare();
            log(slow.begin(), "test", "slow");
            maintenance.execute("SET lock_timeout = '1s'");
            quick.execute("SET lock_timeout = '1ms'");
            CompletableFuture<Throwable> cleanup = CompletableFuture.supplyAsync(() -> catchThrowable(
                    new JournalRetention(
                                    JdbiFactory.create(maintenance.getConnection()), Duration.ofDays(3), daysAhead(1))
                            ::maintain));
            while (!cleanup.isDone()) {
                log(quick, "test", "quick");
            }
            assertThat(cleanup.get()).hasMessageContaining("lock timeout");
            slow.commit();
        }

        retention(1).maintain();
        assertThat(texts()).containsOnly("slow", "quick");
        assertThat(JDBI.<Integer, RuntimeException>withHandle(
                        handle -> handle.select("SELECT count(*) FROM pg_tables WHERE tablename LIKE 'event_2%'")
                                .mapTo(Integer.class)
                                .one()))
                .isEqualTo(days().size());
    }

    private static JournalRetention retention(int daysAhead) {
        return new JournalRetention(JDBI, Duration.ofDays(3), daysAhead(daysAhead));
    }

    private static Set<LocalDate> days() {
        return JDBI.withHandle(handle -> new DayPartitions(handle, "cloakroom.event").days());
    }

    private static List<String> texts() {
        return JDBI.withHandle(handle -> handle.select("SELECT text FROM cloakroom.log")
                .mapTo(String.class)
                .list());
    }
}
