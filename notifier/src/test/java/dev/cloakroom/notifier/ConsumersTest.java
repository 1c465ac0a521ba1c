package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.notifier.ack.ConsumerReplyRoute;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.ack.PlaceholderPoller;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.UUID;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConsumersTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    private UUID id;
    private AttemptId attempt;

    @BeforeEach
    void forwardAPlaceholder() {
        id = routes.send("workers");
        routes.awaitStep(id, "forwarded", 1);
        attempt = new AttemptId(id, routes.delivery(id).id(), 1);
    }

    @Test
    void aReplyToThePlaceholderDeliversTheMessage() throws Exception {
        try (JMSContext jms = routes.broker.connections().createContext()) {
            Message placeholder = jms.createConsumer(jms.createQueue(TestRoutes.CONSUMER_QUEUE))
                    .receive(30_000);
            assertThat(Json.read(placeholder.getBody(String.class), Placeholder.class)
                            .dataref())
                    .hasPath("/v1/attempts/" + attempt + "/payload");
            assertThat(placeholder.getStringProperty("prop_region")).isEqualTo("eu");

            jms.createProducer()
                    .setJMSCorrelationID(placeholder.getJMSCorrelationID())
                    .setProperty("outcome", "ack")
                    .send(placeholder.getJMSReplyTo(), "");
        }

        routes.awaitAck(id);
        assertThat(routes.storedAfterDeletions()).isEmpty();
    }

    @Test
    void aReplyFromATokenThatMayNotConsumeIsDropped() {
        try (JMSContext jms = routes.broker.connections().createContext()) {
            jms.createProducer()
                    .setJMSCorrelationID(attempt.toString())
                    .setProperty("outcome", "ack")
                    .setProperty(ConsumerReplyRoute.TOKEN_PROPERTY, "stranger")
                    .send(jms.createQueue(QueueAdmin.REPLIES), "");
        }

        eventually()
                .until(() ->
                        routes.broker.server().locateQueue(QueueAdmin.REPLIES).getMessageCount() == 0);
        assertThat(routes.delivery(id).state()).isEqualTo(State.PENDING);
    }

    @Test
    void aPolledPlaceholderThatIsNeverFetchedComesBackWithoutAFailure() {
        try (PlaceholderPoller poller = routes.newPoller()) {
            assertThat(poller.next("workers", Duration.ofSeconds(30), null, () -> {}))
                    .get()
                    .asString()
                    .contains(attempt.toString(), "region");

            routes.clock.advance(Duration.ofSeconds(29));
            routes.consumerTimeouts.expire();
            assertThat(poller.next("workers", Duration.ofMillis(200), null, () -> {}))
                    .isEmpty();
            routes.clock.advance(Duration.ofSeconds(2));
            routes.consumerTimeouts.expire();

            assertThat(poller.next("workers", Duration.ofSeconds(30), null, () -> {}))
                    .get()
                    .asString()
                    .contains(attempt.next().toString());
            assertThat(routes.delivery(id).error()).isNull();
        }
    }

    @Test
    void aPolledPlaceholderThatWasFetchedHasTheAckTimeout() {
        try (PlaceholderPoller poller = routes.newPoller()) {
            assertThat(poller.next("workers", Duration.ofSeconds(30), Duration.ofDays(1), () -> {}))
                    .isPresent();
        }
        routes.consumerTimeouts.beginFetch(attempt).orElseThrow().close();

        routes.clock.advance(routes.timeouts.ack().minusSeconds(1));
        routes.consumerTimeouts.expire();
        assertThat(routes.delivery(id).attempts()).isZero();
        routes.clock.advance(Duration.ofSeconds(2));
        routes.consumerTimeouts.expire();

        assertThat(routes.delivery(id).error().code()).isEqualTo("ack-timeout");
    }

    @Test
    void aRepeatedAckChangesNothing() {
        routes.acks.ack(attempt);
        routes.acks.ack(attempt);

        assertThat(routes.history(id)).containsExactly("received", "delivered");
        assertThat(routes.acks.outletOf(attempt)).isEmpty();
    }

    @Test
    void aPermanentNackSuspendsTheDelivery() {
        routes.acks.nack(attempt, DeliveryException.permanent("bad-order", "No such customer."));

        assertThat(routes.delivery(id).state()).isEqualTo(State.SUSPENDED);
        assertThat(routes.delivery(id).error().code()).isEqualTo("bad-order");
    }

    @Test
    void aLateNackIsIgnoredButALateAckCounts() {
        routes.acks.nack(attempt, DeliveryException.retryable("busy", "Try later."));
        routes.advance(Duration.ofMinutes(1));
        routes.awaitStep(id, "forwarded", 2);

        routes.acks.nack(attempt, DeliveryException.permanent("late", "Too late."));
        assertThat(routes.delivery(id).state()).isEqualTo(State.PENDING);

        routes.acks.ack(attempt);
        assertThat(routes.history(id)).containsExactly("received", "attempt-failed", "delivered");
    }

    @Test
    void aPlaceholderThatNobodyFetchesTimesOut() {
        assertTimesOutAfter(routes.timeouts.fetch(), "fetch-timeout");
    }

    @Test
    void theAckTimeoutStartsWhenTheFetchEndsHoweverLongThatTakes() {
        try (ConsumerTimeoutService.Fetch unused =
                routes.consumerTimeouts.beginFetch(attempt).orElseThrow()) {
            for (int i = 0; i < 8; i++) {
                routes.clock.advance(Duration.ofSeconds(90));
                routes.consumerTimeouts.expire();
                routes.consumerTimeouts.renew();
            }
            routes.clock.advance(Duration.ofSeconds(30));
        }

        assertTimesOutAfter(routes.timeouts.ack(), "ack-timeout");
    }

    @Test
    void anOutletWithoutConsumersTakesNoAck() {
        routes.breakOutlet("first", "gone");
        UUID other = routes.sendAndAwaitNack("first");

        routes.acks.ack(new AttemptId(other, routes.delivery(other).id(), 1));

        assertThat(routes.delivery(other).state()).isEqualTo(State.SUSPENDED);
    }

    @Test
    void aRepairReplacesThePlaceholdersOfALostQueue() throws Exception {
        routes.broker.server().destroyQueue(SimpleString.of(TestRoutes.CONSUMER_QUEUE));
        routes.clock.advance(Duration.ofSeconds(3));

        assertThat(routes.reconciler.repair()).containsExactly("Published 1 placeholders again for the queue orders.");

        routes.awaitStep(id, "forwarded", 2);
        assertThat(routes.reconciler.repair()).isEmpty();
    }

    private void assertTimesOutAfter(Duration timeout, String code) {
        routes.clock.advance(timeout.minusMillis(1));
        routes.consumerTimeouts.expire();
        assertThat(routes.delivery(id).error()).isNull();

        routes.clock.advance(Duration.ofMillis(2));
        routes.consumerTimeouts.expire();
        assertThat(routes.delivery(id).error().code()).isEqualTo(code);
        assertThat(routes.delivery(id).state()).isEqualTo(State.PENDING);
    }
}
