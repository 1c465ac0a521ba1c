package dev.cloakroom.journal;

import static dev.cloakroom.journal.JournalDatabase.JDBI;
import static dev.cloakroom.journal.JournalDatabase.log;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.protocol.Event;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.sql.journal.JournalEntry;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(JournalDatabase.class)
class JournalReaderTest {
    private final JournalReader pages = new JournalReader(JDBI);

    /** The reader sometimes stops in the middle of a page, as {@code tail} does. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aReaderSeesEachCommittedEventOnceHoweverTransactionsInterleave(long seed) {
        Random random = new Random(seed);
        Map<Handle, List<String>> writers = new LinkedHashMap<>();
        IntStream.range(0, 5).forEach(i -> writers.put(JDBI.open().begin(), new ArrayList<>()));
        List<String> committed = new ArrayList<>();
        List<String> seen = new ArrayList<>();
        Cursor cursor = Cursor.START;
        try (Handle reading = JDBI.open()) {
            JournalReader reader = new JournalReader(JdbiFactory.create(reading.getConnection()));
            for (int step = 0; step < 800; step++) {
                Handle writer = List.copyOf(writers.keySet()).get(random.nextInt(writers.size()));
                int action = random.nextInt(20);
                if (action < 10) {
                    log(writer, "test", "e" + step);
                    writers.get(writer).add("e" + step);
                } else if (action < 14) {
                    committed.addAll(action < 13 ? writers.get(writer) : List.of());
                    (action < 13 ? writer.commit() : writer.rollback()).begin();
                    writers.get(writer).clear();
                } else {
                    JournalReader.Page page = reader.readAfter(
                            Cursor.parse(cursor.toString()).orElseThrow(), EventFilter.ALL, 1 + random.nextInt(4));
                    int taken = random.nextBoolean()
                            ? page.items().size()
                            : Math.min(1, page.items().size());
                    page.events().subList(0, taken).forEach(event -> seen.add(event.text()));
                    cursor = taken == page.items().size()
                            ? page.cursor()
                            : page.items().get(0).cursor();
                }
            }
        }
        // The transactions that are still open must not delay the committed events.
        pages.readAfter(cursor, EventFilter.ALL, 1_000).events().forEach(event -> seen.add(event.text()));
        writers.keySet().forEach(writer -> writer.rollback().close());

        assertThat(seen).hasSizeGreaterThan(200).containsExactlyInAnyOrderElementsOf(committed);
    }

    @Test
    void aSearchForARareTopicContinuesOnTheNextPage() {
        JDBI.useHandle(handle -> {
            new EventDao(JDBI, "a").add(Collections.nCopies(25_000, new JournalEntry("a_b", "info", "noise")));
            log(handle, "a%b.c", "wanted");
        });
        EventFilter filter = new EventFilter("a%b*", null, false);

        JournalReader.Page first = pages.readAfter(Cursor.START, filter, 100);
        JournalReader.Page second = pages.readAfter(first.cursor(), filter, 100);

        assertThat(List.of(first, second))
                .extracting(page -> page.items().size(), JournalReader.Page::hasMore)
                .containsExactly(tuple(0, true), tuple(1, false));
    }

    @Test
    void aPageOfLongTextsEndsEarly() {
        new EventDao(JDBI, "a").add(Collections.nCopies(100, new JournalEntry("t", "info", "x".repeat(32_000))));

        JournalReader.Page page = pages.readAfter(Cursor.START, EventFilter.ALL, 1_000);

        assertThat(page.items()).hasSize(17);
        assertThat(page.hasMore()).isTrue();
    }

    /** Edits the rows to simulate a dump from a cluster with higher transaction ids. */
    @Test
    void eventsFromAnotherClusterStayBeforeTheNewOnes() throws SQLException {
        log("restored");
        JDBI.useHandle(handle -> handle.execute(
                "UPDATE cloakroom.event SET place = place + 1000000; UPDATE cloakroom.journal_era SET cluster = 1"));
        new JournalRetention(JDBI, Duration.ofDays(1), Clock.systemUTC()).prepare();
        log("new");

        assertThat(pages.readAfter(Cursor.START, EventFilter.ALL, 10).events())
                .extracting(Event::text)
                .containsExactly("restored", "new");
    }
}
