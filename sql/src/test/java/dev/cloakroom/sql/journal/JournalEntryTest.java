package dev.cloakroom.sql.journal;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.metadata;
import static dev.cloakroom.sql.Fixtures.minute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.sql.CatalogDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CatalogDatabase.class)
class JournalEntryTest {
    private final JournalEntry entry = new JournalEntry(JournalTopics.MESSAGE, "info", "Delivered.");

    @Test
    void durationsEndAtATimeThatIsSetAfterThem() {
        assertThat(storedDurations(entry.about(metadata()).startedAt(minute(2)).time(minute(3))))
                .isEqualTo("60000 180000");
    }

    @Test
    void explicitDurationsReplaceComputedOnes() {
        assertThat(storedDurations(
                        entry.about(metadata()).startedAt(NOON).durationMs(1L).elapsedMs(2L)))
                .isEqualTo("1 2");
    }

    @Test
    void aClockThatIsBehindGivesNoNegativeDuration() {
        assertThat(storedDurations(entry.time(minute(-1)).about(metadata()).startedAt(NOON)))
                .isEqualTo("0 0");
    }

    private static String storedDurations(JournalEntry event) {
        CATALOG.events().add(List.of(event));
        return select(String.class, "SELECT duration_ms || ' ' || elapsed_ms FROM cloakroom.log")
                .get(0);
    }
}
