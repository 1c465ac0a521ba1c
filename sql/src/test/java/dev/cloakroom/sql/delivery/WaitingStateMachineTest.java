package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.execute;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.OUTLET;
import static dev.cloakroom.sql.Fixtures.minute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.Fixtures;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CatalogDatabase.class)
class WaitingStateMachineTest {
    private static final WaitingStateMachine WAITING = CATALOG.waitingStates();
    private static final UUID KEY = new UUID(0, 1);

    @Test
    void aDeliveryIsNotReleasedUntilItsUploadHasFullyCommitted() {
        execute("INSERT INTO cloakroom.transaction_log (id, life, record) VALUES ('upload', 'node-a', '')");
        AttemptId attempt = receive(null);
        assertThat(release()).isEmpty();

        Fixtures.finishCommit();

        assertThat(release()).containsExactly(attempt);
    }

    @Test
    void theNextOfAKeyWaitsUntilTheDeliveryBeforeItHasFullyCommitted() {
        AttemptId first = receive(KEY);
        assertThat(release()).containsExactly(first);
        Fixtures.deliverWithUnfinishedCommit(first);
        AttemptId second = receive(KEY);
        assertThat(release()).isEmpty();

        Fixtures.finishCommit();
        WAITING.checkKeysOf(List.of(first.messageId()));

        assertThat(release()).containsExactly(second);
    }

    @Test
    void aKeyWhoseNotificationWasLostIsFound() {
        AttemptId first = receive(KEY);
        AttemptId second = receive(KEY);
        release();
        assertThat(CATALOG.lostPlaceholders().findStalledKeys(minute(5), 9)).isEmpty();

        Fixtures.deliver(first);

        assertThat(CATALOG.lostPlaceholders().findStalledKeys(minute(5), 9))
                .extracting(DispatchMessage::attemptId)
                .containsExactly(second);
    }

    @Test
    void cancellingABackoffInvalidatesItsScheduledPlaceholder() {
        AttemptId first = Fixtures.receive();
        Fixtures.STATES.markFailed(first, Fixtures.ERROR, null, minute(60), NOON);

        WAITING.cancelBackoff(OUTLET, NOON, NOON);

        assertThat(CATALOG.lostPlaceholders().countExpected(List.of(OUTLET), false, minute(5)))
                .isZero();
        assertThat(release()).containsExactly(first.next());
        assertThat(Fixtures.isDue(first.next(), minute(60))).isFalse();
        assertThat(Fixtures.isDue(first.next(), NOON)).isTrue();
    }

    private static AttemptId receive(UUID key) {
        NewDelivery delivery = new NewDelivery(Ids.next(), OUTLET, null, key, key == null, "upload");
        return new AttemptId(
                Fixtures.add(new NewMessage(Fixtures.metadata(), PayloadRetention.NONE, false, List.of(delivery))),
                delivery.id(),
                1);
    }

    private static List<AttemptId> release() {
        WAITING.unblockKeys(100, NOON);
        return WAITING.release(OUTLET, WaitingStateMachine.Order.OLDEST, 100, NOON).stream()
                .map(released -> released.dispatch().attemptId())
                .toList();
    }
}
