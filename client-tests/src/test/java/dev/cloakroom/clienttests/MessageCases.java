package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.protocol.Reference.Phase.RECEIVED;
import static dev.cloakroom.protocol.Reference.Phase.SENT;
import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The consumer gets the message that was sent. */
abstract class MessageCases extends JmsCases {
    MessageCases(Provider provider) {
        super(provider);
    }

    @Test
    void aTextMessageKeepsItsBodyHeadersAndProperties() throws Exception {
        Session out = session("producer", AUTO_ACKNOWLEDGE);
        TextMessage sent = out.createTextMessage(LARGE_TEXT);
        Map<String, Object> properties = Map.of("s", "text", "i", 7, "l", 8L, "b", true, "d", 1.5, "JMSXGroupID", "g");
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            sent.setObjectProperty(property.getKey(), property.getValue());
        }
        sent.setJMSCorrelationID("order-7");
        sent.setJMSType("order");
        sent.setJMSReplyTo(out.createQueue("replies"));
        producer(out).send(sent, DeliveryMode.PERSISTENT, 7, 600_000);

        Session in = session("consumer", AUTO_ACKNOWLEDGE);
        TextMessage got = (TextMessage) in.createConsumer(in.createQueue(queueName), "i = 7 AND JMSType = 'order'")
                .receive(WAIT);

        assertThat(states()).containsExactly(RECEIVED);
        assertThat(got.getText()).isEqualTo(LARGE_TEXT).isEqualTo(got.getBody(CharSequence.class));
        assertThat(headers(got))
                .isEqualTo(headers(sent))
                .contains(7, "order-7", "order")
                .doesNotContainNull();
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            assertThat(got.getObjectProperty(property.getKey())).isEqualTo(property.getValue());
        }
        Enumeration<?> names = got.getPropertyNames();
        assertThat(Collections.list(names)).noneMatch("cloakroomReference"::equals);
        assertThat(got.isBodyAssignableTo(byte[].class)).isFalse();
        assertThatThrownBy(() -> got.setText("x")).isInstanceOf(MessageNotWriteableException.class);
    }

    @Test
    void aBytesMessageKeepsItsTypedValues() throws Exception {
        Session out = session("producer", AUTO_ACKNOWLEDGE);
        BytesMessage sent = out.createBytesMessage();
        sent.writeInt(-7);
        sent.writeUTF("größe");
        sent.writeBytes(LARGE);
        sent.writeDouble(1.5);
        sent.writeShort((short) 9);
        producer(out).send(sent);

        Session in = session("consumer", SESSION_TRANSACTED);
        BytesMessage got = (BytesMessage) consumer(in).receive(WAIT);
        assertThat(got.getBodyLength()).isEqualTo(LARGE.length + 23);
        for (int pass = 0; pass < 2; pass++) {
            got.reset();
            byte[] block = new byte[LARGE.length];
            assertThat(List.of(got.readInt(), got.readUTF(), got.readBytes(block), got.readDouble()))
                    .containsExactly(-7, "größe", LARGE.length, 1.5);
            assertThat(block).isEqualTo(LARGE);
            assertThatThrownBy(got::readInt).isInstanceOf(MessageEOFException.class);
            assertThat(got.readUnsignedShort()).isEqualTo(9);
            assertThat(got.readBytes(block)).isEqualTo(-1);
        }
        in.commit();
    }

    @Test
    void smallMessagesAndOtherTypesPassThroughWithoutACallToTheNode() throws Exception {
        FaultyProxy node = nodeProxy();
        Session session = session(wrapper(through(node, "admin")).build(), AUTO_ACKNOWLEDGE);
        MessageProducer producer = producer(session);
        MapMessage map = session.createMapMessage();
        map.setBytes("large", LARGE);
        BytesMessage attached = session.createBytesMessage();
        ClaimCheck.attach(attached, new ByteArrayInputStream(bytes(THRESHOLD)));
        for (Message message : List.of(
                session.createTextMessage("ö".repeat(THRESHOLD / 2)),
                message(session, bytes(THRESHOLD)),
                attached,
                map,
                session.createTextMessage())) {
            producer.send(message);
            assertThat(message.getJMSMessageID()).startsWith("ID:");
        }
        Session unwrapped = session(provider.factory(), AUTO_ACKNOWLEDGE);
        producer(unwrapped).send(message(unwrapped, LARGE));

        MessageConsumer consumer = consumer(session);
        Message first = consumer.receive(WAIT);
        assertThat(first.getClass().getName()).startsWith("org.apache.activemq");
        assertThat(read(first)).hasSize(THRESHOLD);
        assertThat(read(consumer.receive(WAIT)))
                .isEqualTo(read(consumer.receive(WAIT)))
                .isEqualTo(bytes(THRESHOLD));
        assertThat(((MapMessage) consumer.receive(WAIT)).getBytes("large")).isEqualTo(LARGE);
        assertThat(consumer.receive(WAIT).getBody(String.class)).isNull();
        assertThat(read(consumer.receive(WAIT))).isEqualTo(LARGE);
        assertThat(session.getAcknowledgeMode()).isEqualTo(AUTO_ACKNOWLEDGE);
        assertThat(node.bytesSent).hasValue(0);

        session.close();
        assertThat(consumer(unwrapped).receive(200))
                .as("a message that was not acknowledged")
                .isNull();
    }

    @Test
    void theThresholdCountsBytesAndTheBrokerGetsOnlyAReference() throws Exception {
        Session out = session("producer", AUTO_ACKNOWLEDGE);
        producer(out).send(out.createTextMessage("ö".repeat(THRESHOLD / 2) + "x"));

        Session unwrapped = session(provider.factory(), AUTO_ACKNOWLEDGE);
        Message raw = (Message) unwrapped
                .createBrowser(unwrapped.createQueue(queueName))
                .getEnumeration()
                .nextElement();
        assertThat(raw.getStringProperty("cloakroomReference"))
                .isEqualTo(as("admin").references().list(false).get(0).id().toString());
        assertThat(raw.getBody(String.class))
                .contains("ClaimCheckConnectionFactory")
                .doesNotContain("http");
        assertThat(take(queueName)).hasSize(THRESHOLD + 1);
    }

    @Test
    void filesAndStreamsCanBeAttached(@TempDir Path folder) throws Exception {
        Session out = session("producer", AUTO_ACKNOWLEDGE);
        BytesMessage file = out.createBytesMessage();
        BytesMessage stream = out.createBytesMessage();
        ClaimCheck.attach(file, Files.write(folder.resolve("a"), bytes(2_000_000)));
        ClaimCheck.attach(stream, new ByteArrayInputStream(LARGE));
        producer(out).send(file);
        producer(out).send(stream);

        assertThat(take(queueName)).isEqualTo(bytes(2_000_000));
        assertThat(take(queueName)).isEqualTo(LARGE);
        assertThatThrownBy(() -> producer(out).send(stream)).hasMessageContaining("already been read");
        assertThatThrownBy(() ->
                        producer(session(provider.factory(), AUTO_ACKNOWLEDGE)).send(file))
                .hasMessageContaining("wrapped producer");
        assertThatThrownBy(() -> ClaimCheck.attach(message(out, LARGE), folder))
                .isInstanceOf(MessageNotWriteableException.class);
        Files.delete(folder.resolve("a"));
        assertThatThrownBy(() -> producer(out).send(file))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("NoSuchFile");
    }

    @Test
    void textThatUtf8CannotRepresentIsRefused() throws Exception {
        Session out = session("producer", AUTO_ACKNOWLEDGE);

        assertThatThrownBy(() -> producer(out).send(out.createTextMessage(LARGE_TEXT + "\uD83D")))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining("surrogate");
    }

    @Test
    void aRequestGetsItsReplyThroughTheOlderInterfaces() throws Exception {
        Session server = session("admin", AUTO_ACKNOWLEDGE);
        consumer(server)
                .setMessageListener(request -> assertThatCode(() -> server.createProducer(request.getJMSReplyTo())
                                .send(server.createTextMessage(request.getBody(String.class) + "!")))
                        .doesNotThrowAnyException());
        QueueConnection connection =
                (QueueConnection) closedLater(factory("admin").createConnection());
        connection.start();
        QueueSession session = connection.createQueueSession(false, AUTO_ACKNOWLEDGE);

        Message reply = new jakarta.jms.QueueRequestor(session, session.createQueue(queueName))
                .request(session.createTextMessage(LARGE_TEXT));

        assertThat(reply.getBody(String.class)).isEqualTo(LARGE_TEXT + "!");
    }

    @Test
    void aContextSendsAndReceivesBodies() throws Exception {
        JMSContext context = closedLater(factory("admin").createContext());
        Queue queue = context.createQueue(queueName);
        JMSProducer producer =
                context.createProducer().setPriority(9).setProperty("n", 1).setJMSType("t");
        producer.send(queue, LARGE_TEXT);
        context.createProducer().send(queue, LARGE).send(queue, "small");
        assertThat(List.of(producer.getPriority(), producer.getStringProperty("n"), producer.getPropertyNames()))
                .containsExactly(9, "1", Set.of("n"));
        assertThat(states()).containsExactly(SENT, SENT);

        JMSConsumer consumer = context.createConsumer(queue);
        Message first = consumer.receive(WAIT);
        assertThat(List.of(
                        first.getJMSPriority(),
                        first.getIntProperty("n"),
                        first.getJMSType(),
                        first.getBody(String.class)))
                .containsExactly(9, 1, "t", LARGE_TEXT);
        assertThatThrownBy(() -> consumer.receiveBody(String.class, WAIT))
                .isInstanceOf(MessageFormatRuntimeException.class);
        assertThat(consumer.receiveBody(byte[].class, WAIT)).isEqualTo(LARGE);
        assertThat(consumer.receive(WAIT).getJMSPriority()).isEqualTo(4);
    }

    @Test
    void aContextAcknowledgesAndRollsBack() throws Exception {
        JMSContext context = closedLater(factory("admin").createContext(CLIENT_ACKNOWLEDGE));
        try (JMSContext transacted = context.createContext(SESSION_TRANSACTED)) {
            transacted.createProducer().send(transacted.createQueue(queueName), bytes(5_000));
            transacted.rollback();
            transacted.createProducer().send(transacted.createQueue(queueName), LARGE);
            transacted.commit();
        }

        assertThat(context.createConsumer(context.createQueue(queueName)).receiveBody(byte[].class, WAIT))
                .isEqualTo(LARGE);
        assertThat(states()).containsExactly(RECEIVED);
        context.acknowledge();
        assertThat(states()).isEmpty();
    }

    @Test
    void anAsynchronousSendReportsTheApplicationsMessage() throws Exception {
        assumeTrue(provider == Provider.ARTEMIS, "ActiveMQ Classic has no asynchronous send");
        Session out = session("producer", AUTO_ACKNOWLEDGE);
        Message sent = message(out, LARGE);
        CompletableFuture<Message> completed = new CompletableFuture<>();

        producer(out).send(sent, new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
                completed.complete(message);
            }

            @Override
            public void onException(Message message, Exception failure) {
                completed.completeExceptionally(failure);
            }
        });

        assertThat(completed.get(WAIT, TimeUnit.MILLISECONDS)).isSameAs(sent);
        assertThat(states()).containsExactly(SENT);
        assertThat(take(queueName)).isEqualTo(LARGE);
    }

    @Test
    void aClearedMessageIsAnOrdinaryOne() throws Exception {
        send(LARGE);
        Session session = session("consumer", AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = consumer(session);
        BytesMessage message = (BytesMessage) consumer.receive(WAIT);

        message.clearBody();
        message.writeBytes(bytes(10));
        producer(session).send(message);

        assertThat(read(consumer.receive(WAIT))).isEqualTo(bytes(10));
    }

    @Test
    void aSessionsOwnListenerCanOnlyBeCleared() throws Exception {
        Session session = session("consumer", AUTO_ACKNOWLEDGE);

        session.setMessageListener(null);

        assertThatThrownBy(() -> session.setMessageListener(message -> {})).hasMessageContaining("MessageConsumer");
    }

    @Test
    void anInboxThatPublishesIsRefused() throws Exception {
        Session out = session(wrapper(as("producer")).inbox("work").build(), AUTO_ACKNOWLEDGE);

        assertThatThrownBy(() -> producer(out).send(message(out, LARGE)))
                .hasMessageContaining("Set its publish to false");
    }

    private static List<Object> headers(Message message) throws JMSException {
        return Arrays.asList(
                message.getJMSMessageID(),
                message.getJMSTimestamp(),
                message.getJMSCorrelationID(),
                message.getJMSType(),
                message.getJMSReplyTo(),
                message.getJMSDestination(),
                message.getJMSPriority(),
                message.getJMSDeliveryMode(),
                message.getJMSExpiration());
    }
}
