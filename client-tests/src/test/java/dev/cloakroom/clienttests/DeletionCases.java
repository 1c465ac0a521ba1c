package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.terminateLeftovers;
import static dev.cloakroom.protocol.Reference.Phase.RECEIVED;
import static dev.cloakroom.protocol.Reference.Phase.RELEASING;
import static dev.cloakroom.protocol.Reference.Phase.SENDING;
import static dev.cloakroom.protocol.Reference.Phase.SENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Selection;
import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.protocol.Event;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.State;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A payload is kept for as long as a message needs it, and no longer. */
abstract class DeletionCases extends JmsCases {
    DeletionCases(Provider provider) {
        super(provider);
    }

    @Test
    void aBodyCanBeReadAfterItsConnectionHasClosed() throws Exception {
        send(LARGE);
        Message message;
        try (JMSContext context = factory("consumer").createContext()) {
            message = context.createConsumer(context.createQueue(queueName)).receive(WAIT);
        }
        Reference reference = as("admin").references().list(true).get(0);

        assertThat(read(message)).isEqualTo(LARGE);

        assertThat(as("admin").message(reference.messageId()))
                .matches(settled -> settled.state() == State.DELIVERED && !settled.staged());
        assertThat(as("admin").journal().history(reference.messageId()))
                .extracting(Event::step)
                .contains("reference-added", "reference-released");
        assertThatThrownBy(() -> read(message)).hasMessageContaining("deleted, because the message was acknowledged");
    }

    @Test
    void acknowledgingASmallMessageCoversTheLargeOnesBeforeIt() throws Exception {
        send(LARGE);
        send(LARGE);
        send(bytes(1));
        MessageConsumer consumer = consumer(session("consumer", CLIENT_ACKNOWLEDGE));
        read(consumer.receive(WAIT));
        Message unread = consumer.receive(WAIT);
        Message small = consumer.receive(WAIT);
        assertThat(states()).containsExactly(RECEIVED, RECEIVED);

        small.acknowledge();

        assertThat(states()).containsExactly(RECEIVED);
        ClaimCheck.discard(unread);
        assertThat(states()).isEmpty();
    }

    @Test
    void anAcknowledgementDoesNotReleaseTheMessageOfAClosedConsumer() throws Exception {
        send(LARGE);
        Session session = session("consumer", CLIENT_ACKNOWLEDGE);
        try (MessageConsumer first = consumer(session)) {
            read(first.receive(WAIT));
        }
        Queue other = session.createQueue(queueName + "2");
        session.createProducer(other).send(session.createTextMessage("small"));

        session.createConsumer(other).receive(WAIT).acknowledge();

        assertThat(states()).containsExactly(RECEIVED);
        terminateLeftovers();
    }

    @Test
    void anUnreadBodyIsGivenUpWhenItsMessageIsCollected() throws Exception {
        send(LARGE);
        Session session = session("consumer", SESSION_TRANSACTED);
        assertThat(consumer(session).receive(WAIT) != null).isTrue();
        session.commit();

        await().pollInterval(Duration.ofMillis(300)).untilAsserted(() -> {
            System.gc();
            assertThat(states()).isEmpty();
        });
    }

    @Test
    void rollbacksRedeliveriesAndTheDeadLetterQueueKeepTheBody() throws Exception {
        send(LARGE);
        Session session = session("consumer", SESSION_TRANSACTED);
        MessageConsumer consumer = consumer(session);
        for (int delivery = 1; delivery <= 4; delivery++) {
            Message message = consumer.receive(WAIT);
            assertThat(message.getJMSRedelivered()).isEqualTo(delivery > 1);
            assertThat(read(message)).isEqualTo(LARGE);
            session.rollback();
            assertThat(states()).containsExactly(SENT);
        }

        assertThat(take(provider.deadLetterQueue)).isEqualTo(LARGE);
    }

    @Test
    void aListenerThatThrowsOrRecoversGetsTheMessageAgain() throws Exception {
        send(LARGE);
        Session session = session("consumer", AUTO_ACKNOWLEDGE);
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        consumer(session).setMessageListener(message -> {
            try {
                sizes.add(read(message).length);
                if (sizes.size() == 1) {
                    throw new IllegalStateException("The first delivery fails");
                } else if (sizes.size() == 2) {
                    session.recover();
                }
            } catch (JMSException | IOException e) {
                throw new AssertionError(e);
            }
        });

        awaitNothingStaged();
        assertThat(sizes).hasSize(3).containsOnly(LARGE.length);
    }

    @Test
    void aBrowserLeavesTheBody() throws Exception {
        send(LARGE);
        Session session = session("consumer", AUTO_ACKNOWLEDGE);

        assertThat(read((Message) session.createBrowser(session.createQueue(queueName))
                        .getEnumeration()
                        .nextElement()))
                .isEqualTo(LARGE);

        assertThat(states()).containsExactly(SENT);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @ParameterizedTest
    @CsvSource({"0, false", "0, true", "1, false", "1, true", "2, false", "2, true"})
    void aMessageThatIsSentOnTwiceSharesItsPayload(int mode, boolean isRead) throws Exception {
        send(LARGE);
        try (Session session = session("consumer", mode)) {
            Message message = consumer(session).receive(WAIT);
            if (isRead) {
                read(message);
            }
            for (String next : List.of("a", "b")) {
                session.createProducer(session.createQueue(queueName + next)).send(message);
            }
            message.acknowledge();
            if (session.getTransacted()) {
                session.commit();
            }
        }

        assertThat(states()).containsExactly(SENT, SENT);
        assertThat(take(queueName + "a")).isEqualTo(LARGE);
        assertThat(take(queueName + "b")).isEqualTo(LARGE);
    }

    @Test
    void aReceiverCanSendOnAMessageThatItHasJustReleased() throws Exception {
        send(LARGE);
        Session session =
                session(wrapper(as("consumer")).deleteDelay(Duration.ofHours(1)).build(), AUTO_ACKNOWLEDGE);
        Message message = consumer(session).receive(WAIT);
        assertThat(message.getBody(byte[].class)).isEqualTo(LARGE);

        session.createProducer(session.createQueue(queueName + "2")).send(message);

        assertThat(states()).containsExactly(RELEASING, SENT);
        terminateLeftovers();
    }

    @Test
    void aListenerThatClosesItsConsumerStillAcknowledges() throws Exception {
        send(LARGE);
        MessageConsumer consumer = consumer(session("consumer", AUTO_ACKNOWLEDGE));

        consumer.setMessageListener(message -> {
            try (consumer) {
                ClaimCheck.discard(message);
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        });

        awaitNothingStaged();
        await().untilAsserted(() ->
                assertThatThrownBy(consumer::getMessageSelector).isInstanceOf(jakarta.jms.IllegalStateException.class));
    }

    @Test
    void aBodyInMemoryCanBeSentOnAfterItsPayloadIsDeleted() throws Exception {
        send(LARGE);
        Session session = session("admin", AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = consumer(session);
        Message message = consumer.receive(WAIT);
        byte[] body = message.getBody(byte[].class);
        assertThat(states()).isEmpty();

        producer(session).send(message);
        assertThat(consumer.receive(WAIT).getBody(byte[].class)).isEqualTo(LARGE);

        body[0]++;
        assertThatThrownBy(() -> producer(session).send(message)).hasMessageContaining("deleted");
    }

    @Test
    void aBodyCanBeReadAgainDuringTheDelay() throws Exception {
        send(LARGE);
        Session session =
                session(wrapper(as("consumer")).deleteDelay(Duration.ofHours(1)).build(), SESSION_TRANSACTED);
        Message message = consumer(session).receive(WAIT);
        read(message);
        session.commit();
        assertThat(states()).containsExactly(RELEASING);

        try (InputStream again = ClaimCheck.open(message)) {
            assertThat(states()).containsExactly(RECEIVED);
            assertThat(again).hasBinaryContent(LARGE);
        }

        assertThat(states()).containsExactly(RELEASING);
        terminateLeftovers();
    }

    @Test
    void aSendThatIsRolledBackOrNeverCommittedLeavesNothing() throws Exception {
        Session session = session("producer", SESSION_TRANSACTED);
        producer(session).send(message(session, LARGE));
        assertThat(states()).containsExactly(SENDING);
        session.rollback();
        assertThat(states()).isEmpty();

        producer(session).send(message(session, LARGE));
        closeAll();
        assertThat(states()).isEmpty();
    }

    @Test
    void aTopicNeedsARetentionTimeAndEverySubscriberCanRead() throws Exception {
        Session refused = session("producer", AUTO_ACKNOWLEDGE);
        Topic topic = refused.createTopic(queueName);
        assertThatThrownBy(() -> refused.createProducer(topic).send(message(refused, LARGE)))
                .hasMessageContaining("topicRetention");

        Session session =
                session(wrapper(as("admin")).topicRetention(Duration.ofHours(1)).build(), AUTO_ACKNOWLEDGE);
        List<MessageConsumer> subscribers = List.of(session.createConsumer(topic), session.createConsumer(topic));
        session.createProducer(topic).send(message(session, LARGE));
        for (MessageConsumer subscriber : subscribers) {
            assertThat(subscriber.receive(WAIT).getBody(byte[].class)).isEqualTo(LARGE);
        }
        session.close();

        assertThat(as("admin").references().list(false))
                .singleElement()
                .satisfies(reference -> assertThat(Duration.between(reference.changedAt(), reference.expiresAt()))
                        .hasHours(1));
        terminateLeftovers();
    }

    @Test
    void anExpiredMessageFreesItsPayloadUnlessItIsKept() throws Exception {
        for (boolean keep : List.of(false, true)) {
            Session session = session(
                    wrapper(as("producer"))
                            .expiryMargin(Duration.ZERO)
                            .keepExpired(keep)
                            .build(),
                    AUTO_ACKNOWLEDGE);
            producer(session)
                    .send(
                            message(session, bytes(keep ? 2_000 : 3_000)),
                            DeliveryMode.PERSISTENT,
                            4,
                            keep ? 3_600_000 : 1);
        }

        await().untilAsserted(() -> assertThat(as("admin").references().list(false))
                .singleElement()
                .matches(reference -> reference.size() == 2_000 && reference.expiresAt() == null));
        terminateLeftovers();
    }

    @Test
    void aMessageWithATimeToLiveThatWasRolledBackNoLongerExpires() throws Exception {
        Session session = session("admin", SESSION_TRANSACTED);
        producer(session).send(message(session, LARGE), DeliveryMode.PERSISTENT, 4, 600_000);
        session.commit();
        consumer(session).receive(WAIT);
        session.close();

        assertThat(as("admin").references().list(true))
                .singleElement()
                .matches(reference -> reference.expiresAt() == null);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void aMessageThatTheBrokerMayDropStaysListedUntilItIsConsumed() throws Exception {
        Session session = session("producer", AUTO_ACKNOWLEDGE);
        producer(session).send(message(session, LARGE), DeliveryMode.NON_PERSISTENT, 4, 0);

        assertThat(states()).containsExactly(SENDING);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void anOperatorCannotRouteABodyButCanTerminateIt() throws Exception {
        send(LARGE);
        Cloakroom admin = as("admin");
        UUID id = admin.references().list(false).get(0).messageId();

        assertThatThrownBy(() -> admin.resend(id, "workers")).hasMessageContaining("body of a JMS message");
        assertThatThrownBy(() -> admin.retry(id, Selection.all())).hasMessageContaining("body of a JMS message");
        admin.terminate(id, Selection.all());

        assertThat(states()).isEmpty();
        assertThatThrownBy(() -> take(queueName)).hasMessageContaining("deleted");
    }
}
