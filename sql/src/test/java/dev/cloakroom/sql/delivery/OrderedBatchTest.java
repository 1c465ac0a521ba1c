package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.OUTLET;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.deliverWithUnfinishedCommit;
import static dev.cloakroom.sql.Fixtures.finishCommit;
import static dev.cloakroom.sql.Fixtures.isDue;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receive;
import static dev.cloakroom.sql.Fixtures.receiveOrdered;
import static dev.cloakroom.sql.Fixtures.suspend;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.CatalogDatabase;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CatalogDatabase.class)
class OrderedBatchTest {
    private AttemptId first;
    private AttemptId second;
    private AttemptId third;

    @BeforeEach
    void receiveBatch() {
        List<AttemptId> batch = receiveOrdered(3);
        first = batch.get(0);
        second = batch.get(1);
        third = batch.get(2);
    }

    @Test
    void onlyTheFirstDeliveryIsDue() {
        assertThat(List.of(first, second, third))
                .filteredOn(attempt -> isDue(attempt, null))
                .containsExactly(first);
    }

    @Test
    void eachSettledDeliveryUnblocksOneMore() {
        deliver(first);
        assertThat(unblockAfter(first)).contains(second);
        assertThat(unblockAfter(first)).as("repeated").isEmpty();
        assertThat(isDue(second, null)).isTrue();
        assertThat(isDue(third, null)).isFalse();

        STATES.terminate(second.deliveryId(), null, NOON);
        assertThat(unblockAfter(second)).contains(third);

        deliver(third);
        assertThat(unblockAfter(third)).isEmpty();
    }

    @Test
    void aSuspendedDeliveryBlocksTheRest() {
        suspend(first);

        assertThat(unblockAfter(first)).isEmpty();
        assertThat(CATALOG.lostPlaceholders().findStalledInBatch(minute(1), 10)).isEmpty();
    }

    @Test
    void terminatingABlockedDeliveryDoesNotLetTheNextOneOvertake() {
        STATES.terminate(second.deliveryId(), null, NOON);
        assertThat(unblockAfter(second)).isEmpty();

        deliver(first);
        assertThat(unblockAfter(first)).contains(third);
    }

    @Test
    void theNextDeliveryWaitsUntilAllBranchesOfTheEarlierOneHaveCommitted() {
        deliverWithUnfinishedCommit(first);
        assertThat(unblockAfter(first)).isEmpty();

        finishCommit();
        assertThat(unblockAfter(first)).contains(second);
    }

    @Test
    void aBlockedDeliveryStaysBlockedWhenItIsSuspendedAndReopened() {
        STATES.suspendWithoutOutlet(NOON);
        STATES.reopen(second.deliveryId(), 0, minute(1), minute(1));
        assertThat(isDue(second, minute(1))).isFalse();

        STATES.terminate(first.deliveryId(), null, minute(2));
        assertThat(unblockAfter(first)).contains(second);
        assertThat(isDue(second, minute(1))).isTrue();
    }

    @Test
    void batchesDoNotBlockEachOther() {
        List<AttemptId> other = receiveOrdered(2);
        deliver(other.get(0));

        assertThat(unblockAfter(other.get(0))).contains(other.get(1));
        assertThat(isDue(second, null)).isFalse();
    }

    @Test
    void aBatchIsStalledIfNothingUnblockedItsNextDelivery() {
        deliver(first);

        assertThat(CATALOG.lostPlaceholders().findStalledInBatch(NOON, 10)).isEmpty();
        assertThat(CATALOG.lostPlaceholders().findStalledInBatch(minute(1), 10))
                .containsExactly(new DispatchMessage(OUTLET, second, null));
    }

    @Test
    void aDeliveryToAnUnorderedOutletIsNotOrdered() {
        AttemptId single = receive();

        assertThat(CATALOG.deliveries().isOrdered(first.deliveryId())).isTrue();
        assertThat(CATALOG.deliveries().isOrdered(single.deliveryId())).isFalse();
        assertThat(CATALOG.deliveries().filterOrdered(List.of(single.messageId(), second.messageId())))
                .containsExactly(second.messageId());
    }

    private static Optional<AttemptId> unblockAfter(AttemptId settled) {
        return STATES.unblockNext(settled.messageId(), OUTLET, NOON).map(DispatchMessage::attemptId);
    }
}
