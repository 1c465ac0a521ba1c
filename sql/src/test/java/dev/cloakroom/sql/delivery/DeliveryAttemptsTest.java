package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.commit;
import static dev.cloakroom.sql.CatalogDatabase.execute;
import static dev.cloakroom.sql.CatalogDatabase.otherNode;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static dev.cloakroom.sql.Fixtures.ERROR;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.OUTLET;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.isDue;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receive;
import static dev.cloakroom.sql.Fixtures.row;
import static dev.cloakroom.sql.Fixtures.shown;
import static dev.cloakroom.sql.Fixtures.suspend;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Checks which attempt may start, and what a late, repeated or concurrent result changes. */
@ExtendWith(CatalogDatabase.class)
class DeliveryAttemptsTest {
    private final DeliveryDao deliveries = CATALOG.deliveries();

    @Test
    void aRepeatedPlaceholderStartsOneAttempt() {
        DispatchMessage placeholder = new DispatchMessage(OUTLET, receive(), null);

        assertThat(deliveries.findDue(List.of(placeholder, placeholder), NOON))
                .extracting(Attempt::id)
                .containsExactly(placeholder.attemptId());
    }

    @Test
    void afterAFailureOnlyTheNextAttemptAtItsScheduledTimeIsDue() {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, minute(5), NOON);

        assertThat(isDue(first, null)).isFalse();
        assertThat(isDue(first, minute(5))).isFalse();
        assertThat(isDue(first.next(), minute(4))).isFalse();
        assertThat(isDue(first.next().next(), minute(5))).isFalse();
        assertThat(isDue(first.next(), minute(5))).isTrue();
        assertThat(shown(first))
                .isEqualTo(new Delivery(first.deliveryId(), OUTLET, State.PENDING, 1, 0, minute(5), ERROR));
    }

    @Test
    void aLateOrRepeatedFailureForwardOrFetchChangesNothing() {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, minute(5), NOON);
        String before = row(first);

        assertThat(STATES.markFailed(first, ERROR, null, null, minute(1))).isFalse();
        assertThat(STATES.awaitConsumer(first, minute(9), minute(1))).isFalse();
        STATES.recordFetch(first, minute(9));

        assertThat(row(first)).isEqualTo(before);
    }

    @Test
    void aLateSuccessIsAcceptedOnceAndKeepsTheCountOfAttempts() {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, minute(5), NOON);
        suspend(first.next());

        assertThat(deliveries.findOpen(first)).isPresent();
        assertThat(deliver(first)).isEqualTo(Map.of(first.deliveryId(), 2));

        assertThat(shown(first)).isEqualTo(new Delivery(first.deliveryId(), OUTLET, State.DELIVERED, 2, 0, null, null));
        assertThat(deliveries.findOpen(first)).isEmpty();
        assertThat(deliver(first)).isEmpty();
    }

    @Test
    void aSuccessOfAFutureAttemptOrOfAnotherMessageIsIgnored() {
        AttemptId first = receive();
        AttemptId other = receive();
        AttemptId mixed = new AttemptId(other.messageId(), first.deliveryId(), 1);

        assertThat(STATES.markDelivered(List.of(first.next(), mixed, other), Map.of(), "t", NOON))
                .containsOnlyKeys(other.deliveryId());
        assertThat(shown(first).state()).isEqualTo(State.PENDING);
    }

    @Test
    void aResendStartsAgainAndIgnoresTheAttemptsOfTheOldDelivery() {
        AttemptId old = receive();
        suspend(old);
        STATES.terminate(old.deliveryId(), null, NOON);
        assertThat(shown(old).error()).isEqualTo(ERROR);

        AttemptId resent = new AttemptId(old.messageId(), Ids.next(), 1);
        STATES.createOrReplace(old.messageId(), new NewDelivery(resent.deliveryId(), OUTLET, null), true, minute(1));

        assertThat(deliver(old)).isEmpty();
        assertThat(STATES.markFailed(old, ERROR, null, null, minute(2))).isFalse();
        assertThat(isDue(resent, null)).isTrue();
        assertThat(shown(old)).isEqualTo(new Delivery(resent.deliveryId(), OUTLET, State.PENDING, 0, 0, null, null));
    }

    @Test
    void reopeningResetsTheFailuresButNotTheAttempts() {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, minute(2), minute(1));
        STATES.markFailed(first.next(), ERROR, null, null, minute(3));
        assertThat(deliveries.findOpen(first).orElseThrow())
                .returns(2, Attempt::failures)
                .returns(minute(1), Attempt::failingSince);

        DispatchMessage next =
                STATES.reopen(first.deliveryId(), 7, minute(9), minute(4)).orElseThrow();

        assertThat(next).isEqualTo(new DispatchMessage(OUTLET, first.next().next(), minute(9)));
        assertThat(deliveries.findDue(List.of(next), minute(9)))
                .singleElement()
                .returns(0, Attempt::failures)
                .returns(null, Attempt::failingSince)
                .returns(7, Attempt::retries);
    }

    @Test
    void retryNowInvalidatesTheScheduledPlaceholderAndCountsNoAttempt() {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, minute(5), NOON);

        assertThat(STATES.retryNow(first.deliveryId(), minute(1)))
                .contains(new DispatchMessage(OUTLET, first.next(), minute(1)));

        assertThat(isDue(first.next(), minute(5))).isFalse();
        assertThat(isDue(first.next(), minute(1))).isTrue();
        assertThat(STATES.retryNow(first.deliveryId(), minute(2)))
                .as("already due")
                .isEmpty();
    }

    @Test
    void retryNowAbandonsAnAttemptThatWaitsForAConsumerButStillAcceptsItsAck() {
        AttemptId first = receive();
        STATES.awaitConsumer(first, minute(5), NOON);
        assertThat(isDue(first, null)).isFalse();

        assertThat(STATES.retryNow(first.deliveryId(), minute(1)))
                .contains(new DispatchMessage(OUTLET, first.next(), minute(1)));

        assertThat(STATES.markFailed(first, ERROR, null, null, minute(2))).isFalse();
        assertThat(deliver(first)).hasSize(1);
    }

    @Test
    void anAttemptExpiresAtItsDeadline() {
        AttemptId first = receive();
        STATES.awaitConsumer(first, minute(5), NOON);

        assertThat(deliveries.anyExpired(minute(4))).isFalse();
        assertThat(deliveries.anyExpired(minute(5))).isTrue();
        assertThat(deliveries.lockExpired(minute(5), 10)).containsExactly(new DeliveryDao.ExpiredAttempt(first, false));
    }

    @Test
    void aFetchBeforeTheForwardIsRecordedKeepsItsDeadline() {
        AttemptId first = receive();
        STATES.recordFetch(first, minute(9));
        STATES.awaitConsumer(first, minute(5), NOON);

        assertThat(deliveries.lockExpired(minute(8), 10)).isEmpty();
        assertThat(deliveries.lockExpired(minute(9), 10)).containsExactly(new DeliveryDao.ExpiredAttempt(first, true));
    }

    @Test
    void deferredRetriesAreTakenOnceAndEarliestFirst() {
        AttemptId late = deferUntil(minute(90));
        AttemptId early = deferUntil(minute(60));

        assertThat(deliveries.anyDeferredRetryDue(minute(59))).isFalse();
        assertThat(STATES.takeDeferredRetries(minute(59), NOON, 10)).isEmpty();
        assertThat(deliveries.anyDeferredRetryDue(minute(60))).isTrue();
        assertThat(STATES.takeDeferredRetries(minute(90), NOON, 1))
                .containsExactly(new DispatchMessage(OUTLET, early.next(), minute(60)));
        assertThat(STATES.takeDeferredRetries(minute(90), NOON, 10))
                .containsExactly(new DispatchMessage(OUTLET, late.next(), minute(90)));
        assertThat(deliveries.anyDeferredRetryDue(minute(90))).isFalse();
    }

    @Test
    void aLostPlaceholderIsReplacedOnceAndCannotStartAnAttemptIfItTurnsUp() {
        AttemptId first = receive();
        receive(PayloadRetention.NONE, "other");
        List<String> outlets = List.of(OUTLET);
        assertThat(CATALOG.lostPlaceholders().countExpected(outlets, false, minute(1)))
                .isEqualTo(1);

        assertThat(STATES.rescheduleLost(outlets, false, minute(1), 10))
                .containsExactly(new DispatchMessage(OUTLET, first, minute(1)));

        assertThat(STATES.rescheduleLost(outlets, false, minute(1), 10)).isEmpty();
        assertThat(isDue(first, null)).isFalse();
        assertThat(isDue(first, minute(1))).isTrue();
    }

    @Test
    void aPlaceholderThatWasLostWithTheConsumerQueueCountsAsAnAttempt() {
        AttemptId first = receive();
        STATES.awaitConsumer(first, minute(5), NOON);
        STATES.markConsumerQueueLost(List.of(OUTLET));

        assertThat(STATES.rescheduleLost(List.of(OUTLET), true, minute(1), 10))
                .containsExactly(new DispatchMessage(OUTLET, first.next(), minute(1)));
    }

    @Test
    void aLateNackDoesNotHideTheNackOfALaterSuspension() {
        AttemptId first = receive();
        suspend(first);
        STATES.reopen(first.deliveryId(), 0, NOON, NOON);
        suspend(first.next());

        STATES.markNackHandled(first.deliveryId(), 1);
        assertThat(CATALOG.lostPlaceholders().pendingNacks(minute(1), 10))
                .containsExactly(
                        new LostPlaceholderDao.PendingNack(first.messageId(), first.deliveryId(), OUTLET, 2, ERROR));

        STATES.markNackHandled(first.deliveryId(), 2);
        assertThat(CATALOG.lostPlaceholders().pendingNacks(minute(1), 10)).isEmpty();
    }

    @Test
    void aDeliveryToAnOutletThatNoNodeHasIsSuspendedAndJournaledOnce() {
        execute("INSERT INTO cloakroom.node (life, name, outlets) VALUES ('b-1', 'node-b', '{out}')");
        AttemptId configured = receive();
        AttemptId removed = receive(PayloadRetention.NONE, "removed").get(0);

        assertThat(STATES.suspendWithoutOutlet(minute(1))).isEqualTo(1);
        assertThat(STATES.suspendWithoutOutlet(minute(2))).isZero();

        assertThat(shown(configured).state()).isEqualTo(State.PENDING);
        assertThat(shown(removed).state()).isEqualTo(State.SUSPENDED);
        assertThat(select(
                        String.class, "SELECT concat_ws(' ', message_id, host, step, outlet, code) FROM cloakroom.log"))
                .containsExactly(removed.messageId() + " node-a suspended removed no-outlet");
    }

    @Test
    void backgroundWorkSkipsADeliveryThatAnotherTransactionIsChanging() {
        AttemptId first = receive();

        commit(() -> {
            deliver(first);
            assertThat(STATES.suspendWithoutOutlet(minute(1))).isZero();
            assertThat(otherNode().deliveryStates().rescheduleLost(List.of(OUTLET), false, minute(1), 10))
                    .isEmpty();
        });

        assertThat(shown(first).state()).isEqualTo(State.DELIVERED);
    }

    @Test
    void aTerminationThatWaitsForAConcurrentSuccessHasNoEffect() throws Exception {
        AttemptId first = receive();
        FutureTask<Boolean> termination =
                new FutureTask<>(() -> otherNode().deliveryStates().terminate(first.deliveryId(), null, NOON));

        commit(() -> {
            deliver(first);
            new Thread(termination).start();
            while (select(Integer.class, "SELECT pid FROM pg_locks WHERE NOT granted")
                    .isEmpty()) {
                assertThat(termination).as("waits for the row's lock").isNotDone();
            }
        });

        assertThat(termination.get()).isFalse();
        assertThat(shown(first).state()).isEqualTo(State.DELIVERED);
    }

    private static AttemptId deferUntil(Instant time) {
        AttemptId first = receive();
        STATES.markFailed(first, ERROR, null, time, NOON);
        STATES.deferRetry(first.deliveryId());
        return first;
    }
}
