package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.inbox;
import static dev.cloakroom.notifier.TestRoutes.scope;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PayloadReleaseTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @Test
    void aPayloadIsDeletedAfterItsLastDeliveryAndNotBefore() throws Exception {
        routes.breakOutlet("second", "full");
        UUID id = routes.sendAndAwaitNack("first and second");
        routes.awaitAck(id);
        assertThat(routes.storedAfterDeletions()).containsExactly(id);

        routes.fixOutlet("second");
        routes.operator.retry(id, scope(null));

        routes.awaitStep(id, "ACK", 2);
        assertThat(routes.storedAfterDeletions()).isEmpty();
        assertThat(routes.history(id)).endsWith("delivered", "deleted");
    }

    @Test
    void keepCountsFromTheLastDelivery() throws Exception {
        routes.breakOutlet("first", "gone");
        UUID id = routes.send(inbox(PayloadRetention.of(Duration.ofHours(1))), "first")
                .get(0);
        routes.awaitNackHandled(id, 1);
        routes.clock.advance(Duration.ofHours(2));
        routes.fixOutlet("first");
        routes.operator.retry(id, scope(null));
        routes.awaitAck(id);

        routes.clock.advance(Duration.ofHours(1).minusMillis(1));
        routes.releaser.expireKept();
        assertThat(routes.storedAfterDeletions()).containsExactly(id);

        routes.clock.advance(Duration.ofMillis(1));
        routes.releaser.expireKept();
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void onlyATerminationOfTheWholeMessageEndsKeep() throws Exception {
        routes.breakOutlet("first", "gone");
        UUID id = routes.send(inbox(PayloadRetention.FOREVER), "first").get(0);
        routes.awaitNackHandled(id, 1);

        routes.terminations.terminate(id, scope("first"), null);
        assertThat(routes.storedAfterDeletions()).containsExactly(id);

        routes.terminations.terminate(id, scope(null), null);
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aMessageThatMatchesNoOutletKeepsItsPayloadUntilItIsResent() throws Exception {
        UUID id = routes.send("unrouted");
        assertThat(routes.message(id).error().code()).isEqualTo("no-outlet");
        assertThat(routes.storedAfterDeletions()).containsExactly(id);

        routes.operator.resend(id, scope("second"));

        routes.awaitAck(id);
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }
}
