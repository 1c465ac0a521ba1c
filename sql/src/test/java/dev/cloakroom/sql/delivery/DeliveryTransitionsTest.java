package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.rollBack;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static dev.cloakroom.sql.Fixtures.ERROR;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.OUTLET;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.deliverWithUnfinishedCommit;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receiveOrdered;
import static dev.cloakroom.sql.Fixtures.row;
import static dev.cloakroom.sql.Fixtures.shown;
import static dev.cloakroom.sql.Fixtures.suspend;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.Fixtures;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries every transition from every phase of a delivery. */
@ExtendWith(CatalogDatabase.class)
class DeliveryTransitionsTest {
    /** Each line is a transition, the phases that it applies to, and its result. All other pairs must change nothing. */
    private static final String ALLOWED = """
            CREATE_OR_REPLACE         | COMMITTING DELIVERED TERMINATED                                 | NEW
            UNBLOCK_NEXT              | BLOCKED                                                         | NEW
            AWAIT_CONSUMER            | NEW SCHEDULED DEFERRED                                          | FORWARDED
            AWAIT_CONSUMER            | FORWARDED FETCHED LOST                                          | FETCHED
            AWAIT_CONSUMER            | BLOCKED                                                         | BLOCKED
            RECORD_FETCH              | NEW SCHEDULED DEFERRED FORWARDED FETCHED LOST                   | FETCHED
            RECORD_POLL               | NEW SCHEDULED DEFERRED FORWARDED FETCHED LOST                   | FORWARDED
            RECORD_POLL               | BLOCKED                                                         | BLOCKED
            MARK_DELIVERED            | NEW BLOCKED SCHEDULED DEFERRED FORWARDED FETCHED LOST SUSPENDED | DELIVERED
            CONFIRM_DELIVERED         | COMMITTING                                                      | DELIVERED
            MARK_FAILED_WITH_RETRY    | NEW SCHEDULED DEFERRED FORWARDED FETCHED LOST                   | SCHEDULED
            MARK_FAILED_WITH_RETRY    | BLOCKED                                                         | BLOCKED
            MARK_FAILED               | NEW BLOCKED SCHEDULED DEFERRED FORWARDED FETCHED LOST           | SUSPENDED
            MARK_NACK_HANDLED         | SUSPENDED                                                       | SUSPENDED
            DEFER_RETRY               | SCHEDULED                                                       | DEFERRED
            TAKE_DEFERRED_RETRIES     | DEFERRED                                                        | SCHEDULED
            REOPEN                    | SUSPENDED                                                       | SCHEDULED
            RETRY_NOW                 | SCHEDULED DEFERRED FORWARDED FETCHED LOST                       | SCHEDULED
            TERMINATE                 | NEW BLOCKED SCHEDULED DEFERRED FORWARDED FETCHED LOST SUSPENDED | TERMINATED
            SUSPEND_WITHOUT_OUTLET    | NEW BLOCKED SCHEDULED DEFERRED FORWARDED FETCHED LOST SUSPENDED | SUSPENDED
            MARK_CONSUMER_QUEUE_LOST  | FORWARDED                                                       | LOST
            MARK_CONSUMER_QUEUE_LOST  | FETCHED                                                         | FETCHED
            RESCHEDULE_LOST           | NEW SCHEDULED                                                   | SCHEDULED
            RESCHEDULE_LOST_FORWARDED | LOST                                                            | SCHEDULED
            """;

    private static final Set<Transition> COMMIT_AT_ONCE = Set.of(
            Transition.RECORD_FETCH,
            Transition.RECORD_POLL,
            Transition.SUSPEND_WITHOUT_OUTLET,
            Transition.MARK_CONSUMER_QUEUE_LOST);

    /** The four states, with {@code pending} and {@code delivered} divided by the columns that transitions test. */
    enum Phase {
        NEW,
        BLOCKED,
        SCHEDULED,
        DEFERRED,
        FORWARDED,
        FETCHED,
        LOST,
        SUSPENDED,
        COMMITTING,
        DELIVERED,
        TERMINATED
    }

    enum Transition {
        CREATE_OR_REPLACE,
        UNBLOCK_NEXT,
        AWAIT_CONSUMER,
        RECORD_FETCH,
        RECORD_POLL,
        MARK_DELIVERED,
        CONFIRM_DELIVERED,
        MARK_FAILED_WITH_RETRY,
        MARK_FAILED,
        MARK_NACK_HANDLED,
        DEFER_RETRY,
        TAKE_DEFERRED_RETRIES,
        REOPEN,
        RETRY_NOW,
        TERMINATE,
        SUSPEND_WITHOUT_OUTLET,
        MARK_CONSUMER_QUEUE_LOST,
        RESCHEDULE_LOST,
        RESCHEDULE_LOST_FORWARDED
    }

    static Stream<Arguments> allowed() {
        return ALLOWED.lines()
                .map(line -> line.split(" *\\| *", -1))
                .flatMap(cells -> Stream.of(cells[1].split(" ", -1))
                        .map(from -> Arguments.of(
                                Transition.valueOf(cells[0]), Phase.valueOf(from), Phase.valueOf(cells[2]))));
    }

    static Stream<Arguments> forbidden() {
        return Stream.of(Transition.values())
                .flatMap(transition -> Stream.of(Phase.values())
                        .filter(from -> allowedPhases(transition).noneMatch(from::equals))
                        .map(from -> Arguments.of(transition, from)));
    }

    @ParameterizedTest(name = "{0}: {1} to {2}")
    @MethodSource("allowed")
    void anAllowedTransitionChangesTheDelivery(Transition transition, Phase from, Phase to) {
        AttemptId attempt = createIn(from);
        String before = row(attempt);

        assertThat(apply(transition, attempt)).isNotEqualTo(Optional.of(false));

        assertThat(row(attempt)).isNotEqualTo(before);
        assertThat(phaseOf(attempt)).isEqualTo(to);
    }

    @ParameterizedTest(name = "{0} from {1}")
    @MethodSource("forbidden")
    void anyOtherTransitionChangesNothing(Transition transition, Phase from) {
        AttemptId attempt = createIn(from);
        String before = row(attempt);

        assertThat(apply(transition, attempt)).isNotEqualTo(Optional.of(true));

        assertThat(row(attempt)).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource(Transition.class)
    void aRollbackUndoesATransitionUnlessItCommitsAtOnce(Transition transition) {
        AttemptId attempt = createIn(allowedPhases(transition).findFirst().orElseThrow());
        String before = row(attempt);

        rollBack(() -> apply(transition, attempt));

        assertThat(!row(attempt).equals(before)).as("still changed").isEqualTo(COMMIT_AT_ONCE.contains(transition));
    }

    @Test
    void aRollbackRemovesANewMessageAndItsDeliveries() {
        rollBack(Fixtures::receive);

        assertThat(select(UUID.class, "SELECT id FROM cloakroom.message UNION SELECT id FROM cloakroom.delivery"))
                .isEmpty();
    }

    private static Stream<Phase> allowedPhases(Transition transition) {
        return allowed()
                .map(Arguments::get)
                .filter(cells -> cells[0] == transition)
                .map(cells -> (Phase) cells[1]);
    }

    /** Returns the next attempt of a new delivery in the given phase. */
    private static AttemptId createIn(Phase phase) {
        // The earlier delivery is settled, so that unblockNext applies to the tested one.
        List<AttemptId> batch = receiveOrdered(2);
        AttemptId first = batch.get(1);
        STATES.terminate(batch.get(0).deliveryId(), null, NOON);
        if (phase != Phase.BLOCKED) {
            STATES.unblockNext(batch.get(0).messageId(), OUTLET, NOON);
        }
        switch (phase) {
            case NEW, BLOCKED -> {}
            case SCHEDULED, DEFERRED -> STATES.markFailed(first, ERROR, null, minute(60), NOON);
            case FORWARDED, FETCHED, LOST -> STATES.awaitConsumer(first, minute(60), NOON);
            case SUSPENDED -> suspend(first);
            case COMMITTING -> deliverWithUnfinishedCommit(first);
            case DELIVERED -> deliver(first);
            case TERMINATED -> STATES.terminate(first.deliveryId(), null, NOON);
        }
        switch (phase) {
            case DEFERRED -> STATES.deferRetry(first.deliveryId());
            case FETCHED -> STATES.recordFetch(first, minute(60));
            case LOST -> STATES.markConsumerQueueLost(List.of(OUTLET));
            default -> {}
        }
        assertThat(phaseOf(first)).isEqualTo(phase);
        return new AttemptId(first.messageId(), first.deliveryId(), shown(first).attempts() + 1);
    }

    /** Returns whether the transition reported a change, or empty if it has no result. */
    private static Optional<Boolean> apply(Transition transition, AttemptId attempt) {
        UUID delivery = attempt.deliveryId();
        List<String> outlets = List.of(OUTLET);
        Instant now = minute(1);
        Instant later = minute(120);
        return switch (transition) {
            case CREATE_OR_REPLACE ->
                Optional.of(STATES.createOrReplace(
                        attempt.messageId(), new NewDelivery(Ids.next(), OUTLET, null), true, now));
            case UNBLOCK_NEXT ->
                Optional.of(STATES.unblockNext(attempt.messageId(), OUTLET, now).isPresent());
            case AWAIT_CONSUMER -> Optional.of(STATES.awaitConsumer(attempt, later, now));
            case RECORD_POLL -> Optional.of(STATES.recordPoll(attempt, later, Duration.ofMinutes(1)));
            case RECORD_FETCH -> withoutResult(() -> STATES.recordFetch(attempt, later));
            case MARK_DELIVERED ->
                Optional.of(STATES.markDelivered(List.of(attempt), Map.of(), "other", now)
                        .containsKey(delivery));
            case CONFIRM_DELIVERED -> withoutResult(() -> STATES.confirmDelivered(List.of(delivery)));
            case MARK_FAILED_WITH_RETRY -> Optional.of(STATES.markFailed(attempt, ERROR, null, later, now));
            case MARK_FAILED -> Optional.of(STATES.markFailed(attempt, ERROR, null, null, now));
            case MARK_NACK_HANDLED -> withoutResult(() -> STATES.markNackHandled(delivery, attempt.attempt() - 1));
            case DEFER_RETRY -> withoutResult(() -> STATES.deferRetry(delivery));
            case TAKE_DEFERRED_RETRIES ->
                Optional.of(!STATES.takeDeferredRetries(later, now, 10).isEmpty());
            case REOPEN -> Optional.of(STATES.reopen(delivery, 0, later, now).isPresent());
            case RETRY_NOW -> Optional.of(STATES.retryNow(delivery, now).isPresent());
            case TERMINATE -> Optional.of(STATES.terminate(delivery, null, now));
            case SUSPEND_WITHOUT_OUTLET -> Optional.of(STATES.suspendWithoutOutlet(now) > 0);
            case MARK_CONSUMER_QUEUE_LOST -> withoutResult(() -> STATES.markConsumerQueueLost(outlets));
            case RESCHEDULE_LOST ->
                Optional.of(!STATES.rescheduleLost(outlets, false, now, 10).isEmpty());
            case RESCHEDULE_LOST_FORWARDED ->
                Optional.of(!STATES.rescheduleLost(outlets, true, now, 10).isEmpty());
        };
    }

    private static Optional<Boolean> withoutResult(Runnable transition) {
        transition.run();
        return Optional.empty();
    }

    private static Phase phaseOf(AttemptId attempt) {
        return select(Phase.class, """
                SELECT CASE WHEN d.state != v.state THEN 'COMMITTING'
                            WHEN d.state != 'pending' THEN upper(d.state)
                            WHEN waits THEN 'BLOCKED'
                            WHEN deadline IS NOT NULL AND fetched THEN 'FETCHED'
                            WHEN deadline = lost_for THEN 'LOST'
                            WHEN deadline IS NOT NULL THEN 'FORWARDED'
                            WHEN d.next_attempt_at = parked_for THEN 'DEFERRED'
                            WHEN d.next_attempt_at IS NOT NULL THEN 'SCHEDULED'
                            ELSE 'NEW' END
                FROM cloakroom.delivery d JOIN cloakroom.visible_delivery v USING (id)
                WHERE d.message = ?""", attempt.messageId()).get(0);
    }
}
