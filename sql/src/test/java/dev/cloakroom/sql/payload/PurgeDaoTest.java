package dev.cloakroom.sql.payload;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.execute;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.metadata;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receive;
import static dev.cloakroom.sql.Fixtures.receiveOrdered;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.delivery.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(CatalogDatabase.class)
class PurgeDaoTest {
    private static final String KEPT = "watch\n";

    @Test
    void theHistoryOfAMessageStartsWhenItsPayloadIsDeleted() {
        AttemptId attempt = receive();
        deliverAndDeletePayload(attempt, minute(10));

        purge(minute(10));
        assertThat(ids("message")).containsExactly(attempt.messageId());

        purge(minute(11));
        assertThat(ids("message")).isEmpty();
        assertThat(ids("delivery")).isEmpty();
    }

    @Test
    void aMessageWithAStagedPayloadIsNeverDeleted() {
        UUID message = receive().messageId();

        CATALOG.payloads().deleteReleased(List.of(message), Duration.ZERO, NOON);
        purge(minute(1));

        assertThat(ids("payload")).containsExactly(message);
        assertThat(ids("message")).containsExactly(message);
    }

    @ParameterizedTest(name = "the last to be settled is number {0}")
    @ValueSource(ints = {0, 1})
    void aBatchIsDeletedOnlyAsAWhole(int last) {
        List<AttemptId> batch = receiveOrdered(2);
        deliverAndDeletePayload(batch.get(1 - last), NOON);
        purge(minute(1));
        assertThat(ids("message")).hasSize(2);

        deliverAndDeletePayload(batch.get(last), minute(5));
        purge(minute(5));
        assertThat(ids("message")).hasSize(2);

        purge(minute(6));
        assertThat(ids("message")).isEmpty();
    }

    @Test
    void keysAreDeletedWithTheirMessagesExceptForKeptKeys() {
        AttemptId ordinary = receive();
        AttemptId kept = receive();
        List<AttemptId> form = receiveOrdered(2);
        addUpload(ordinary.messageId(), "key", null);
        addUpload(kept.messageId(), KEPT + "a.txt", null);
        // The second file of a form whose key is "watch".
        addUpload(form.get(1).messageId(), KEPT + "1", null);
        Stream.of(ordinary, kept, form.get(0), form.get(1)).forEach(attempt -> deliverAndDeletePayload(attempt, NOON));

        purge(minute(1));

        assertThat(ids("upload")).containsExactly(kept.messageId());
    }

    @Test
    void aClientTransactionIsDeletedIfItIsSettledAndOldAndHasNoUpload() {
        addTransaction("committed", NOON);
        addTransaction("rolled-back", NOON);
        UUID recent = addTransaction("committed", minute(1));
        UUID prepared = addTransaction("prepared", NOON);
        UUID withUpload = addTransaction("committed", NOON);
        addUpload(receive().messageId(), "key", withUpload);

        purge(minute(1));

        assertThat(ids("client_transaction")).containsExactlyInAnyOrder(recent, prepared, withUpload);
    }

    @Test
    void oneCallDeletesMoreThanAPage() {
        STATES.createWithMessages(
                Stream.generate(() -> new NewMessage(metadata(), PayloadRetention.NONE, true, List.of()))
                        .limit(501)
                        .toList());
        execute("UPDATE cloakroom.message SET emptied_at = ?", NOON);

        purge(minute(1));

        assertThat(ids("message")).isEmpty();
    }

    private static void purge(Instant before) {
        CATALOG.purge().deleteOlderThan(before, KEPT);
    }

    private static void deliverAndDeletePayload(AttemptId attempt, Instant now) {
        List<UUID> message = List.of(attempt.messageId());
        deliver(attempt);
        assertThat(CATALOG.claims().releaseUnclaimed(message, now)).isEqualTo(1);
        CATALOG.payloads().deleteReleased(message, Duration.ZERO, now);
    }

    private static void addUpload(UUID id, String key, @Nullable UUID transaction) {
        execute("""
                INSERT INTO cloakroom.upload (id, store, inbox, envelope, token, has_url, key, transaction)
                VALUES (?, 'disk', 'in', '{}', '', FALSE, ?, ?)""", id, key, transaction);
    }

    private static UUID addTransaction(String state, Instant activeAt) {
        UUID id = Ids.next();
        execute("""
                INSERT INTO cloakroom.client_transaction (id, token, state, idle_millis, created_at, active_at)
                VALUES (?, '', ?, 0, ?, ?)""", id, state, NOON, activeAt);
        return id;
    }

    private static List<UUID> ids(String table) {
        return select(UUID.class, "SELECT id FROM cloakroom." + table);
    }
}
