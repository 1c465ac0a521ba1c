package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.Fixtures.ERROR;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.add;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.deliverWithUnfinishedCommit;
import static dev.cloakroom.sql.Fixtures.hold;
import static dev.cloakroom.sql.Fixtures.metadata;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receive;
import static dev.cloakroom.sql.Fixtures.suspend;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.delivery.MessageQuery.Criterion;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(CatalogDatabase.class)
class MessageSearchTest {
    private static final List<String> TEXTS =
            List.of("ÜBERSICHT.csv", "Ma\u0308rz.pdf", "Müller GmbH", "Straße 1", "ΟΔΟΣ", "Отчёт", "100%_a", "Marz");

    /** The embedded database has the C locale, in which PostgreSQL knows the case of ASCII letters only. */
    @ParameterizedTest
    @CsvSource({
        "übersicht, 0",
        "u\u0308bers, 0",
        "März, 1",
        "MÄRZ, 1",
        "Müller, 2",
        "STRASSE, 3",
        "straße, 3",
        "οδος, 4",
        "ОТЧЁТ, 5",
        "%_, 6",
        "marz, 7"
    })
    void aPartOfANameOrSenderIsFoundInAnyCaseAndNormalizationForm(String part, int index) {
        List<UUID> byName =
                TEXTS.stream().map(text -> hold(metadata(text, "-", NOON))).toList();
        List<UUID> bySender =
                TEXTS.stream().map(text -> hold(metadata("-", text, NOON))).toList();

        assertThat(search(Map.of(Criterion.NAME_CONTAINS, part))).containsExactly(byName.get(index));
        assertThat(search(Map.of(Criterion.SENDER_CONTAINS, part))).containsExactly(bySender.get(index));
    }

    @Test
    void aMessageIsFoundByTheStateOfItsLeastSuccessfulDelivery() {
        UUID held = hold(metadata());
        UUID unrouted = add(new NewMessage(metadata(), PayloadRetention.NONE, false, List.of()));
        List<AttemptId> suspended = receive(PayloadRetention.NONE, "a", "b");
        suspend(suspended.get(0));
        List<AttemptId> pending = receive(PayloadRetention.NONE, "a", "b");
        STATES.terminate(pending.get(0).deliveryId(), null, NOON);
        List<AttemptId> terminated = receive(PayloadRetention.NONE, "a", "b");
        STATES.terminate(terminated.get(0).deliveryId(), null, NOON);
        deliver(terminated.get(1));
        AttemptId committing = receive();
        deliverWithUnfinishedCommit(committing);
        AttemptId delivered = receive();
        deliver(delivered);

        assertThat(inState("held")).containsExactly(held);
        assertThat(inState("suspended"))
                .containsExactlyInAnyOrder(unrouted, suspended.get(0).messageId());
        assertThat(inState("pending")).containsExactlyInAnyOrder(pending.get(0).messageId(), committing.messageId());
        assertThat(inState("terminated")).containsExactly(terminated.get(0).messageId());
        assertThat(inState("delivered")).containsExactly(delivered.messageId());
    }

    @Test
    void anOutletAndACodeMustMatchTheSameDelivery() {
        AttemptId failed = receive(PayloadRetention.NONE, "a", "b").get(0);
        suspend(failed);

        assertThat(search(Map.of(Criterion.OUTLET, "a", Criterion.CODE, ERROR.code())))
                .containsExactly(failed.messageId());
        assertThat(search(Map.of(Criterion.OUTLET, "b", Criterion.CODE, ERROR.code())))
                .isEmpty();
    }

    @Test
    void aTimeRangeIncludesItsStartButNotItsEnd() {
        List<UUID> messages = IntStream.range(0, 3)
                .mapToObj(i -> hold(metadata("a", "me", minute(i))))
                .toList();

        assertThat(search(Map.of(
                        Criterion.SINCE,
                        minute(1).toString(),
                        Criterion.UNTIL,
                        minute(2).toString())))
                .containsExactly(messages.get(1));
    }

    @Test
    void pagesListEachMessageOnceEvenIfSeveralHaveTheSameTime() {
        UUID newest = hold(metadata("a", "me", minute(1)));
        List<UUID> tied = Stream.generate(() -> hold(metadata())).limit(3).toList();

        MessagePage first = CATALOG.messages().search(new MessageQuery(Map.of(), Map.of(), null, null, 2));
        MessageQuery.Cursor cursor = MessageQuery.Cursor.parse(first.next()).orElseThrow();
        MessagePage second = CATALOG.messages().search(new MessageQuery(Map.of(), Map.of(), null, cursor, 2));

        assertThat(Stream.concat(first.items().stream(), second.items().stream())
                        .map(Message::id))
                .hasSize(4)
                .startsWith(newest)
                .containsAll(tied);
        assertThat(second.next()).isNull();
    }

    @Test
    void messagesAreFoundByTheirPropertiesAndTheirParent() {
        UUID first = withProperties(Map.of("order", "4711", "customer", "acme"), null, minute(1));
        UUID second = withProperties(Map.of("order", "4712", "customer", "acme"), null, minute(2));
        UUID reply = withProperties(Map.of("confirms", "4711", "copy", "4711", "note", "a=b"), first, minute(3));

        assertThat(byProperties(Map.of("customer", "acme"), null, 9).items())
                .extracting(Message::id)
                .containsExactly(second, first);
        assertThat(byProperties(Map.of("customer", "acme", "order", "4711"), null, 9)
                        .items())
                .extracting(Message::id)
                .containsExactly(first);
        assertThat(byProperties(Map.of("order", "471"), null, 9).items()).isEmpty();
        assertThat(search(Map.of(Criterion.PROPERTY_VALUE, "4711"))).containsExactly(reply, first);
        assertThat(search(Map.of(Criterion.PARENT, first.toString()))).containsExactly(reply);
        MessageQuery.Cursor next = MessageQuery.Cursor.parse(
                        byProperties(Map.of("customer", "acme"), null, 1).next())
                .orElseThrow();
        assertThat(byProperties(Map.of("customer", "acme"), next, 9).items())
                .extracting(Message::id)
                .containsExactly(first);
    }

    @Test
    void aDeletedMessageLeavesNoSearchTerm() {
        UUID id = withProperties(Map.of("order", "4711"), null, NOON);
        assertThat(CatalogDatabase.select(Long.class, "SELECT count(*) FROM cloakroom.message_term"))
                .containsExactly(2L);

        CatalogDatabase.execute("DELETE FROM cloakroom.message WHERE id = ?", id);

        assertThat(CatalogDatabase.select(Long.class, "SELECT count(*) FROM cloakroom.message_term"))
                .containsExactly(0L);
    }

    private static UUID withProperties(Map<String, String> properties, UUID parent, Instant time) {
        UUID id = Ids.next();
        return hold(new MessageMetadata(
                id, "in", "a.txt", "me", 1, null, "0", "text/plain", properties, id, time, null, null, parent));
    }

    private static MessagePage byProperties(Map<String, String> properties, MessageQuery.Cursor after, int limit) {
        return CATALOG.messages().search(new MessageQuery(Map.of(), properties, null, after, limit));
    }

    private static List<UUID> inState(String state) {
        return search(Map.of(Criterion.STATE, state));
    }

    private static List<UUID> search(Map<Criterion, String> criteria) {
        return CATALOG.messages().search(new MessageQuery(criteria, Map.of(), null, null, 100)).items().stream()
                .map(Message::id)
                .toList();
    }
}
