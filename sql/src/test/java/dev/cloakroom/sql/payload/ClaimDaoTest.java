package dev.cloakroom.sql.payload;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.commit;
import static dev.cloakroom.sql.CatalogDatabase.rollBack;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.OUTLET;
import static dev.cloakroom.sql.Fixtures.STATES;
import static dev.cloakroom.sql.Fixtures.add;
import static dev.cloakroom.sql.Fixtures.deliver;
import static dev.cloakroom.sql.Fixtures.deliverWithUnfinishedCommit;
import static dev.cloakroom.sql.Fixtures.finishCommit;
import static dev.cloakroom.sql.Fixtures.hold;
import static dev.cloakroom.sql.Fixtures.metadata;
import static dev.cloakroom.sql.Fixtures.minute;
import static dev.cloakroom.sql.Fixtures.receive;
import static dev.cloakroom.sql.Fixtures.suspend;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.delivery.NewDelivery;
import dev.cloakroom.sql.delivery.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(CatalogDatabase.class)
class ClaimDaoTest {
    private static final PayloadRetention AN_HOUR = PayloadRetention.of(Duration.ofHours(1));

    private final ClaimDao claims = CATALOG.claims();

    @Test
    void aPayloadIsReleasedOnceWhenItsLastDeliveryIsSettled() {
        List<AttemptId> attempts = receive(PayloadRetention.NONE, "a", "b");
        UUID message = attempts.get(0).messageId();
        assertThat(isLastClaim(attempts.get(1))).isFalse();
        deliver(attempts.get(0));
        assertThat(isLastClaim(attempts.get(1))).isTrue();
        assertThat(release(message, NOON)).as("pending").isFalse();
        suspend(attempts.get(1));
        assertThat(release(message, NOON)).as("suspended").isFalse();
        assertThat(CATALOG.payloads().storeOf(message)).contains("disk");

        STATES.terminate(attempts.get(1).deliveryId(), null, NOON);

        assertThat(release(message, NOON)).isTrue();
        assertThat(release(message, NOON)).as("repeated").isFalse();
        assertThat(CATALOG.payloads().storeOf(message)).isEmpty();
        assertThat(CATALOG.payloads().leaseReleasedAfter("disk", new UUID(0, 0), 10, "test", Instant.now()))
                .containsExactly(message);
    }

    @Test
    void anotherNodeTakesOverADeletionOnlyAfterItsLeaseOrItsNodeHasEnded() {
        AttemptId attempt = receive();
        deliver(attempt);
        release(attempt.messageId(), NOON);
        BiFunction<String, Instant, List<UUID>> lease =
                (node, now) -> CATALOG.payloads().leaseReleasedAfter("disk", new UUID(0, 0), 10, node, now);
        Stream.of("first", "second").forEach(node -> CATALOG.nodes().join(node, node));
        try {
            assertThat(lease.apply("first", NOON)).hasSize(1);
            assertThat(lease.apply("second", NOON.plusSeconds(59))).isEmpty();
            assertThat(lease.apply("first", minute(1)))
                    .as("a retry, which does not extend the lease")
                    .hasSize(1);
            assertThat(lease.apply("second", minute(1))).hasSize(1);
            CATALOG.nodes().leave("second");
            assertThat(lease.apply("first", minute(1))).hasSize(1);
        } finally {
            Stream.of("first", "second").forEach(CATALOG.nodes()::leave);
        }
    }

    @Test
    void aDeliveryKeepsItsClaimUntilAllItsBranchesHaveCommitted() {
        AttemptId attempt = receive();
        deliverWithUnfinishedCommit(attempt);
        assertThat(release(attempt.messageId(), NOON)).isFalse();

        finishCommit();
        assertThat(release(attempt.messageId(), NOON)).isTrue();
    }

    @ParameterizedTest(name = "held: {0}")
    @ValueSource(booleans = {true, false})
    void aMessageWithoutDeliveriesClaimsItsPayloadUntilItIsTerminated(boolean held) {
        UUID message = add(new NewMessage(metadata(), PayloadRetention.NONE, held, List.of()));
        assertThat(release(message, minute(600))).isFalse();

        CATALOG.messages().setOwnState(message, State.TERMINATED, minute(600));
        assertThat(release(message, minute(600))).isTrue();
    }

    @Test
    void theKeepTimeStartsWhenTheLastDeliveryIsSettled() {
        AttemptId attempt = receive(AN_HOUR, OUTLET).get(0);
        assertThat(isLastClaim(attempt)).isFalse();
        STATES.markDelivered(List.of(attempt), Map.of(), "t", minute(30));

        assertThat(release(attempt.messageId(), minute(89))).isFalse();
        assertThat(claims.findKeepExpired(minute(89), 10)).isEmpty();
        assertThat(claims.findKeepExpired(minute(90), 10)).containsExactly(attempt.messageId());
        assertThat(release(attempt.messageId(), minute(90))).isTrue();
    }

    @Test
    void aResendClaimsAKeptPayloadBeyondItsKeepTime() {
        AttemptId attempt = receive(AN_HOUR, OUTLET).get(0);
        deliver(attempt);
        assertThat(release(attempt.messageId(), NOON)).isFalse();

        STATES.createOrReplace(attempt.messageId(), new NewDelivery(Ids.next(), "other", null), true, minute(59));

        assertThat(release(attempt.messageId(), minute(60))).isFalse();
        assertThat(claims.findKeepExpired(minute(600), 10)).isEmpty();
    }

    @Test
    void aPayloadThatIsKeptForeverIsReleasedOnlyWhenAnOperatorEndsItsRetention() {
        AttemptId attempt = receive(PayloadRetention.FOREVER, OUTLET).get(0);
        deliver(attempt);
        assertThat(release(attempt.messageId(), minute(100_000_000))).isFalse();

        CATALOG.messages().stopKeeping(attempt.messageId());
        assertThat(release(attempt.messageId(), NOON)).isTrue();
    }

    @Test
    void aRollbackUndoesARelease() {
        AttemptId attempt = receive();
        deliver(attempt);

        rollBack(() -> assertThat(release(attempt.messageId(), NOON)).isTrue());

        assertThat(CATALOG.payloads().storeOf(attempt.messageId())).contains("disk");
    }

    @Test
    void aMessageIsLockedUntilTheTransactionEnds() {
        UUID message = hold(metadata());
        String unlocked = "SELECT id FROM cloakroom.message FOR NO KEY UPDATE SKIP LOCKED";

        commit(() -> {
            claims.lock(List.of(message));
            assertThat(select(UUID.class, unlocked)).isEmpty();
        });

        assertThat(select(UUID.class, unlocked)).containsExactly(message);
    }

    private boolean release(UUID message, Instant now) {
        claims.lock(List.of(message));
        return claims.releaseUnclaimed(List.of(message), now) == 1;
    }

    private static boolean isLastClaim(AttemptId attempt) {
        return CATALOG.deliveries().findOpen(attempt).orElseThrow().isLastClaim();
    }
}
