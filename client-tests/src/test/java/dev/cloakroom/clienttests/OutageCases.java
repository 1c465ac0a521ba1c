package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.awaitNothingStaged;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.terminateLeftovers;
import static dev.cloakroom.protocol.Reference.Phase.RECEIVED;
import static dev.cloakroom.protocol.Reference.Phase.SENDING;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No message is lost while the node or the broker is unavailable. */
abstract class OutageCases extends JmsCases {
    OutageCases(Provider provider) {
        super(provider);
    }

    @Test
    void aSendFailsWhileTheNodeIsDown() throws Exception {
        FaultyProxy node = nodeProxy();
        Session session = session(wrapper(through(node, "producer")).build(), AUTO_ACKNOWLEDGE);
        cut(node);

        assertThatThrownBy(() -> producer(session).send(message(session, LARGE)))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("was not sent");

        producer(session).send(message(session, bytes(1)));
        assertThat(take(queueName)).hasSize(1);
        node.refuses = false;
    }

    @ParameterizedTest
    @ValueSource(ints = {SESSION_TRANSACTED, AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE})
    void aReceiveFailsWhileTheNodeIsDownAndUsesOnlyOneRedelivery(int mode) throws Exception {
        send(LARGE);
        FaultyProxy node = nodeProxy();
        Session session = session(wrapper(through(node, "consumer")).build(), mode);
        MessageConsumer consumer = consumer(session);
        cut(node);

        assertThatThrownBy(() -> consumer.receive(WAIT)).hasMessageContaining("cannot be received");
        if (session.getTransacted()) {
            assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
        }
        assertThatThrownBy(() -> consumer.receive(WAIT)).hasMessageContaining("stays on the broker");

        node.refuses = false;
        Message message = consumer.receive(WAIT);
        assertThat(message.getIntProperty("JMSXDeliveryCount")).isEqualTo(2);
        assertThat(read(message)).isEqualTo(LARGE);
        message.acknowledge();
        if (session.getTransacted()) {
            session.commit();
        }
    }

    @Test
    void aListenerWaitsForTheNode() throws Exception {
        send(LARGE);
        FaultyProxy node = nodeProxy();
        AtomicBoolean hasFailed = new AtomicBoolean();
        node.dropsResponse = response -> !hasFailed.getAndSet(true);
        CompletableFuture<Message> delivered = new CompletableFuture<>();

        consumer(session(wrapper(through(node, "consumer")).build(), AUTO_ACKNOWLEDGE))
                .setMessageListener(delivered::complete);

        Message message = delivered.get(WAIT, TimeUnit.MILLISECONDS);
        assertThat(hasFailed).isTrue();
        assertThat(message.getJMSRedelivered()).isFalse();
        assertThat(read(message)).isEqualTo(LARGE);
        awaitNothingStaged();
    }

    @Test
    void aMessageWhoseBodyCouldNotBeReadIsDeliveredAgain() throws Exception {
        send(LARGE);
        FaultyProxy node = nodeProxy();
        MessageConsumer consumer =
                consumer(session(wrapper(through(node, "consumer")).build(), AUTO_ACKNOWLEDGE));
        Message first = consumer.receive(WAIT);
        cut(node);
        assertThatThrownBy(() -> first.getBody(byte[].class)).isInstanceOf(JMSException.class);
        node.refuses = false;

        assertThat(consumer.receive(WAIT).getBody(byte[].class)).isEqualTo(LARGE);
        awaitNothingStaged();
    }

    @Test
    void anUnwrappedProducerNeverSendsAPartOfABody() throws Exception {
        send(LARGE);
        FaultyProxy node = nodeProxy();
        Message message = consumer(session(wrapper(through(node, "consumer")).build(), AUTO_ACKNOWLEDGE))
                .receive(WAIT);
        Session unwrapped = session(provider.factory(), AUTO_ACKNOWLEDGE);
        MessageProducer producer = unwrapped.createProducer(unwrapped.createQueue(queueName + "2"));
        cut(node);

        assertThatThrownBy(() -> producer.send(message)).hasMessageContaining("cannot be read");

        node.refuses = false;
        producer.send(message);
        assertThat(take(queueName + "2")).isEqualTo(LARGE);
        ClaimCheck.discard(message);
    }

    @Test
    void aReleaseIsRepeatedAfterAnOutage() throws Exception {
        send(LARGE);
        FaultyProxy node = nodeProxy();
        Session session = session(wrapper(through(node, "consumer")).build(), SESSION_TRANSACTED);
        read(consumer(session).receive(WAIT));
        cut(node);

        session.commit();

        assertThat(states()).containsExactly(RECEIVED);
        node.refuses = false;
        awaitNothingStaged();
    }

    @Test
    void anAcknowledgementThatNeverReachesTheBrokerReleasesNothing() throws Exception {
        send(LARGE);
        FaultyProxy broker = closedLater(new FaultyProxy(provider.port()));
        ConnectionFactory factory = configure(ClaimCheckConnectionFactory.builder(
                        provider.factory(broker.url().getPort()), as("consumer")))
                .build();
        Connection connection = factory.createConnection();
        connection.start();
        Message message = consumer(connection.createSession(CLIENT_ACKNOWLEDGE)).receive(WAIT);
        read(message);
        long before = broker.bytesSent.get();
        broker.holdAt = before;
        FutureTask<Void> acknowledge = new FutureTask<>(() -> {
            message.acknowledge();
            return null;
        });
        new Thread(acknowledge).start();

        await().until(() -> broker.bytesSent.get() > before);
        await().during(Duration.ofMillis(500)).until(() -> states().equals(List.of(RECEIVED)));
        cut(broker);

        assertThatThrownBy(acknowledge::get).hasCauseInstanceOf(JMSException.class);
        assertThat(take(queueName)).isEqualTo(LARGE);
        afterLostConnection(connection);
    }

    @Test
    void aCommitWithAnUnknownOutcomeKeepsThePayload() throws Exception {
        FaultyProxy broker = closedLater(new FaultyProxy(provider.port()));
        Connection connection = configure(ClaimCheckConnectionFactory.builder(
                        provider.factory(broker.url().getPort()), as("producer")))
                .build()
                .createConnection();
        Session session = connection.createSession(SESSION_TRANSACTED);
        producer(session).send(message(session, LARGE));
        // Both providers wait for the broker in one of these calls, so the next response is that of the commit.
        session.createProducer(session.createQueue(queueName + "2"));
        broker.dropsResponse = response -> true;

        assertThatThrownBy(session::commit).isInstanceOf(JMSException.class);
        afterLostConnection(session::rollback);
        afterLostConnection(connection);

        assertThat(states()).containsExactly(SENDING);
        terminateLeftovers();
    }

    @Test
    void anAcknowledgementAfterAReconnectReleasesNothing() throws Exception {
        send(LARGE);
        FaultyProxy broker = closedLater(new FaultyProxy(provider.port()));
        String url = "tcp://" + broker.url().getAuthority();
        ConnectionFactory reconnecting = provider == Provider.CLASSIC
                ? new org.apache.activemq.ActiveMQConnectionFactory("failover:(" + url + ")")
                : new ActiveMQConnectionFactory(url + "?reconnectAttempts=-1&retryInterval=50");
        Session session = session(
                configure(ClaimCheckConnectionFactory.builder(reconnecting, as("consumer")))
                        .build(),
                CLIENT_ACKNOWLEDGE);
        Message message = consumer(session).receive(WAIT);
        read(message);
        long before = broker.bytesSent.get();
        broker.disconnectAll();
        await().until(() -> broker.bytesSent.get() > before);
        await().ignoreExceptions().until(() -> session.createTemporaryQueue() != null);

        afterLostConnection(message::acknowledge);

        assertThat(states()).containsExactly(RECEIVED);
        closeAll();
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void aTransactedListenerIsNotHeldUpByAnUnknownReference() throws Exception {
        Session unwrapped = session(provider.factory(), AUTO_ACKNOWLEDGE);
        forge(unwrapped, UUID.randomUUID().toString());
        Session session = session("consumer", SESSION_TRANSACTED);
        consumer(session).setMessageListener(message -> {
            try {
                ClaimCheck.discard(message);
                session.commit();
            } catch (JMSException e) {
                throw new AssertionError(e);
            }
        });

        assertThat(unwrapped
                        .createConsumer(unwrapped.createQueue(provider.deadLetterQueue))
                        .receive(WAIT))
                .isNotNull();
        send(LARGE);
        awaitNothingStaged();
    }

    @Test
    void aTokenWithoutThePermissionLeavesTheMessage() throws Exception {
        send(LARGE);
        try (Session session = session("stranger", AUTO_ACKNOWLEDGE)) {
            MessageConsumer consumer = consumer(session);
            assertThatThrownBy(() -> consumer.receive(WAIT)).hasMessageContaining("receive:jms");
            assertThatThrownBy(() -> consumer.receive(WAIT)).hasMessageContaining("stays on the broker");
        }

        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void aReferenceThatTheNodeDoesNotKnowEndsInTheDeadLetterQueue() throws Exception {
        Session unwrapped = session(provider.factory(), AUTO_ACKNOWLEDGE);
        forge(unwrapped, UUID.randomUUID().toString());
        MessageConsumer consumer = consumer(session("consumer", AUTO_ACKNOWLEDGE));

        for (int delivery = 0; delivery < 4; delivery++) {
            assertThatThrownBy(() -> consumer.receive(WAIT)).hasMessageContaining("There is no reference");
        }

        forge(unwrapped, "../status");
        assertThat(consumer.receive(WAIT).getBody(String.class)).isEqualTo("../status");
        assertThat(unwrapped
                        .createConsumer(unwrapped.createQueue(provider.deadLetterQueue))
                        .receive(WAIT))
                .isNotNull();
    }

    private static void afterLostConnection(AutoCloseable call) throws Exception {
        try {
            call.close();
        } catch (JMSException e) {
            // Only some providers report the lost connection again.
        }
    }

    private void forge(Session unwrapped, String reference) throws JMSException {
        Message forged = unwrapped.createTextMessage(reference);
        forged.setStringProperty("cloakroomReference", reference);
        producer(unwrapped).send(forged);
    }
}
