package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.inbox;
import static dev.cloakroom.notifier.TestRoutes.scope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.notifier.operator.CommandScope;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.protocol.TerminationPreview;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OperatorCommandsTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @BeforeEach
    void breakTheFirstOutlet() {
        routes.breakOutlet("first", "gone");
    }

    @Test
    void aRetryKeepsTheIdOfTheDelivery() {
        UUID id = routes.sendAndAwaitNack("first");
        UUID delivery = routes.delivery(id).id();
        routes.fixOutlet("first");

        routes.operator.retry(id, scope(null));

        routes.awaitAck(id);
        assertThat(routes.delivery(id).id()).isEqualTo(delivery);
        assertRefused(ErrorCode.WRONG_STATE, () -> routes.operator.retry(id, scope(null)));
    }

    @Test
    void aRetryDoesNotWaitForTheNextScheduledAttempt() {
        routes.setOutlet("first", (attempt, payload) -> {
            throw DeliveryException.retryable("busy", "Try later.");
        });
        UUID id = routes.send("first");
        routes.awaitStep(id, "attempt-failed", 1);
        routes.fixOutlet("first");

        routes.operator.retry(id, scope(null));

        routes.awaitAck(id);
        assertThat(routes.history(id)).containsExactly("received", "attempt-failed", "retried", "delivered");
    }

    @Test
    void aBulkRetryTakesOnlyItsCodeAndADryRunOnlyCounts() {
        routes.breakOutlet("second", "full");
        UUID gone = routes.sendAndAwaitNack("first");
        UUID full = routes.sendAndAwaitNack("second");
        routes.send("unrouted");
        routes.fixOutlet("second");

        assertThat(routes.operator.retryAll(new CommandScope(null, null, null, true, "ann")))
                .isEqualTo(new Tally(2, 10, 1, 0));
        assertThat(routes.operator.retryAll(new CommandScope(null, "full", null, false, "ann")))
                .isEqualTo(new Tally(1, 5));

        routes.awaitAck(full);
        assertThat(routes.history(gone)).doesNotContain("retried");
    }

    @Test
    void aResendOfAKeptPayloadIsANewDelivery() {
        UUID id = routes.send(inbox(PayloadRetention.FOREVER), "second").get(0);
        routes.awaitAck(id);
        UUID delivery = routes.delivery(id).id();

        routes.operator.resend(id, scope(null));

        routes.awaitStep(id, "ACK", 2);
        assertThat(routes.delivery(id).id()).isNotEqualTo(delivery);
    }

    @Test
    void aResendNeedsThePayloadAndAKnownOutlet() {
        UUID id = routes.send("second");
        routes.awaitAck(id);

        assertRefused(ErrorCode.WRONG_STATE, () -> routes.operator.resend(id, scope(null)));
        assertRefused(ErrorCode.NOT_FOUND, () -> routes.operator.resend(id, scope("typo")));
    }

    @Test
    void aConfirmedTerminationDoesWhatItsPreviewSays() throws Exception {
        UUID id = routes.sendAndAwaitNack("first");
        TerminationPreview preview = routes.terminations.preview(id, scope(null));
        assertThat(preview).isEqualTo(new TerminationPreview(1, 5, 1, 5, preview.confirmation()));
        assertThat(routes.storedAfterDeletions()).containsExactly(id);

        routes.terminations.terminate(id, scope(null), preview.confirmation());

        assertThat(routes.delivery(id).state()).isEqualTo(State.TERMINATED);
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aConfirmationIsStaleIfThePayloadWouldNowBeDeleted() throws Exception {
        routes.breakOutlet("second", "full");
        UUID id = routes.send("first and second");
        routes.awaitNackHandled(id, 2);
        TerminationPreview preview = routes.terminations.preview(id, scope("first"));
        assertThat(preview.deletedPayloads()).isZero();
        routes.terminations.terminate(id, scope("second"), null);

        assertRefused(
                ErrorCode.STALE_CONFIRMATION,
                () -> routes.terminations.terminate(id, scope("first"), preview.confirmation()));
        assertThat(routes.storedAfterDeletions()).containsExactly(id);
    }

    @Test
    void aBulkTerminationSparesWhatWasSuspendedAfterItsPreview() throws Exception {
        routes.sendAndAwaitNack("first");
        String confirmation = routes.terminations.previewAll(scope(null)).confirmation();
        routes.clock.advance(Duration.ofSeconds(1));
        UUID later = routes.sendAndAwaitNack("first");

        assertThat(routes.terminations.terminateAll(scope(null), confirmation)).isEqualTo(new Tally(1, 5));
        assertThat(routes.storedAfterDeletions()).containsExactly(later);
    }

    @Test
    void aBulkTerminationRefusesAStaleOrMalformedConfirmation() {
        UUID one = routes.sendAndAwaitNack("first");
        UUID other = routes.sendAndAwaitNack("first");
        String confirmation = routes.terminations.previewAll(scope(null)).confirmation();
        routes.terminations.terminate(one, scope(null), null);

        assertRefused(ErrorCode.STALE_CONFIRMATION, () -> routes.terminations.terminateAll(scope(null), confirmation));
        assertRefused(ErrorCode.BAD_REQUEST, () -> routes.terminations.terminateAll(scope(null), "yes"));
        assertThat(routes.delivery(other).state()).isEqualTo(State.SUSPENDED);
    }

    @Test
    void terminatingTheHeadOfAnOrderedBatchStartsTheNext() {
        routes.breakOutlet("ordered", "gone");
        List<UUID> batch = routes.send(inbox(PayloadRetention.NONE), "ordered 1", "ordered 2", "ordered 3");
        routes.awaitNackHandled(batch.get(0), 1);
        assertThat(routes.history(batch.get(1))).containsExactly("received");
        routes.fixOutlet("ordered");

        routes.terminations.terminate(batch.get(0), scope(null), null);

        routes.awaitAck(batch.get(2));
        assertThat(routes.delivery(batch.get(1)).state()).isEqualTo(State.DELIVERED);
    }

    private static void assertRefused(ErrorCode code, ThrowingCallable command) {
        assertThatThrownBy(command)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        e -> assertThat(e.problem().code()).isEqualTo(code.code()));
    }
}
