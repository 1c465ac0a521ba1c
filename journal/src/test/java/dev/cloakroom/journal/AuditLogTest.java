package dev.cloakroom.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.journal.audit.AccessRecorder;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.AuditPage;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.sql.journal.EventDao;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(JournalDatabase.class)
class AuditLogTest {
    private static final Instant START = Instant.parse("2027-01-31T09:00:00Z");
    private static final Actor ALICE = new Actor("alice (7)", "192.0.2.1");
    private final AtomicReference<Instant> now = new AtomicReference<>(START);
    private final Clock clock = ((InstantSource) now::get).withZone(ZoneOffset.UTC);
    private final AuditLog log = new AuditLog(new EventDao(JournalDatabase.JDBI, "test"), "test", clock);
    private final AuditStore store = new AuditStore(JournalDatabase.JDBI);

    @Test
    void aFloodOfFailedLoginsAddsAFewEventsAndACount() {
        AccessRecorder recorder = new AccessRecorder(log, clock);
        for (int number = 0; number < 5_000; number++) {
            recorder.loginFailed(new Actor(null, "address " + number), "the API", "The secret is wrong.");
        }
        now.set(START.plusSeconds(60));
        recorder.flush();
        assertThat(all()).hasSize(21).last().extracting(Event::counts).isEqualTo(Map.of("refusals", 4_980L));
    }

    @Test
    void tooManyRefusalsPushOutOnlyOlderRefusals() {
        log.add(log.entry(ALICE, "pause", "The oldest event."));
        for (String text : List.of("The oldest refusal.", "Later.", "Later.", "Later.")) {
            now.updateAndGet(time -> time.plusSeconds(1));
            log.add(log.warning(ALICE, "login-failed", text));
        }
        store.expire(Instant.EPOCH, 3);
        assertThat(all()).extracting(Event::text).containsExactly("The oldest event.", "Later.", "Later.", "Later.");
    }

    @Test
    void eventsOutliveTheJournalAndExpireByTheirOwnAge() throws Exception {
        log.add(log.entry(ALICE, "pause", "old"));
        now.set(START.plus(Duration.ofDays(30)));
        log.add(log.entry(ALICE, "resume", "new"));
        new JournalRetention(JournalDatabase.JDBI, Duration.ofDays(1), JournalDatabase.daysAhead(100)).maintain();
        assertThat(all()).hasSize(2);
        store.expire(START.plusSeconds(1), AuditStore.MAX_REFUSALS);
        assertThat(all()).extracting(Event::text).containsExactly("new");
    }

    @Test
    void pagesOfOneActorHaveEachEventOnceEvenIfTheirTimesAreEqual() {
        for (String text : List.of("1", "2", "3")) {
            log.add(log.entry(ALICE, "pause", text));
            log.add(log.entry(new Actor("alice2", "192.0.2.2"), "pause", "other"));
        }
        AuditPage first = store.list(START, "alice", null, 2);
        AuditPage second =
                store.list(START, "alice", AuditStore.After.parse(first.next()).orElseThrow(), 2);
        assertThat(Stream.concat(first.items().stream(), second.items().stream()))
                .extracting(Event::text)
                .containsExactly("1", "2", "3");
        assertThat(second.next()).isNull();
    }

    private List<Event> all() {
        return store.list(Instant.EPOCH, null, null, 1_000).items();
    }

    @Test
    void theExportHasOneFileForEachNodeAndNoneForAClientAddress() {
        log.add(log.warning(ALICE, "login-failed", "Refused."));
        assertThat(all()).extracting(LogFileNames::current).containsExactly("test/audit.log");
    }

    @Test
    void aRepeatedActionIsRecordedOnlyAFewTimesInTenMinutes() {
        AccessRecorder recorder = new AccessRecorder(log, clock);
        IntStream.range(0, 50)
                .forEach(number -> recorder.addUnlessRepeated(ALICE, "a", log.entry(ALICE, "download", "a")));
        recorder.addUnlessRepeated(ALICE, "b", log.entry(ALICE, "download", "b"));
        now.set(START.plusSeconds(601));
        recorder.addUnlessRepeated(ALICE, "a", log.entry(ALICE, "download", "later"));
        assertThat(all()).extracting(Event::text).hasSize(12).endsWith("a", "b", "later");
    }

    @Test
    void anOperatorOnTheSearchPathDoesNotLetAnApplicationWriteToTheTopic() {
        assertThatThrownBy(() -> JournalDatabase.JDBI.useTransaction(handle -> {
                    handle.execute(
                            "CREATE FUNCTION public.never(text, text) RETURNS boolean LANGUAGE sql RETURN FALSE");
                    handle.execute(
                            "CREATE OPERATOR public.= (LEFTARG = text, RIGHTARG = text, FUNCTION = public.never)");
                    handle.execute("SET LOCAL search_path = public, pg_catalog");
                    JournalDatabase.log(handle, "cloakroom.audit", "forged");
                }))
                .hasMessageContaining("Cloakroom's own");
    }
}
