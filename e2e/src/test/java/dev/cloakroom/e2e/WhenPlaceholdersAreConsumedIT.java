package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Nack;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.State;
import io.cloudevents.CloudEvent;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.jms.client.ActiveMQSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhenPlaceholdersAreConsumedIT {
    private static final byte[] BYTES = PackagedProduct.bytes(300_000);

    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(NodeProcess.BROKER + """
                http: { idleTimeout: 2s }
                inboxes: { orders, hasty, ignored }
                outlets:
                  workers: { type: queue, queue: orders, retry: { attempts: 1 }, filter: inbox = 'orders' }
                  hasty: { type: queue, ackTimeout: 1500ms, retry: { attempts: 1 }, filter: inbox = 'hasty' }
                  ignored: { type: queue, fetchTimeout: 300ms, retry: { attempts: 2, delay: 10ms }, filter: inbox = 'ignored' }
                """);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() throws IOException {
        node.client.terminateAll(Selection.all());
        node.awaitEmptyStores();
    }

    @Test
    void aPlaceholderIsACloudEventAndTakingItIsNoAck() throws Exception {
        Message message = node.client.send(
                "orders",
                Parcel.of(new ByteArrayInputStream(BYTES))
                        .name("größe.csv")
                        .sender("acme")
                        .contentType("text/csv")
                        .property("region", "eu"));
        try (CloudEventConsumer orders = CloudEventConsumer.placeholders(node, "orders")) {
            CloudEventConsumer.ReceivedEvent taken = orders.receive();
            CloudEvent event = taken.event();
            String dataref = taken.placeholder().dataref().getPath();

            assertThat(List.of(
                            event.getType(),
                            event.getSource().toString(),
                            event.getSubject(),
                            event.getDataContentType()))
                    .containsExactly("dev.cloakroom.placeholder.v1", "/v1/inboxes/orders", "größe.csv", "text/csv");
            assertThat(Stream.of("size", "sha256", "messageid", "outlet", "attempt", "sender")
                            .map(event::getExtension))
                    .containsExactly("300000", message.sha256(), message.id().toString(), "workers", 1, "acme");
            assertThat(taken.message().getObjectProperty("size")).isEqualTo(300_000L);
            assertThat(taken.message().getStringProperty("prop_region")).isEqualTo("eu");
            assertThat(node.get(dataref).body()).isEqualTo(BYTES);
            assertThat(NodeProcess.problem(
                                    node.post(taken.placeholder().nackurl().getPath(), "{\"category\": \"fatal\"}"))
                            .code())
                    .isEqualTo("bad-request");

            JMSContext transaction = orders.context.createContext(JMSContext.SESSION_TRANSACTED);
            reply(transaction, taken, Map.of("outcome", "ack"));
            transaction.rollback();
            reply(orders.context, taken, Map.of("outcome", "perhaps"));
            await().until(() -> node.log().contains("A reply needs the property outcome"));
            assertThat(node.client.message(message.id()).state()).isEqualTo(State.PENDING);

            reply(transaction, taken, Map.of("outcome", "ack"));
            transaction.commit();
            assertThat(node.awaitSettled(message).state()).isEqualTo(State.DELIVERED);
            assertThat(node.get(dataref).statusCode()).isEqualTo(410);
        }
    }

    @Test
    void aSilentConsumerTimesOutAndItsLateAckStillCounts() throws Exception {
        Message message = node.send("hasty", "a", BYTES);
        try (CloudEventConsumer hasty = CloudEventConsumer.placeholders(node, "hasty")) {
            Placeholder placeholder = hasty.receive().placeholder();
            node.get(placeholder.dataref().getPath());

            assertThat(node.awaitDelivery(message).error().code()).isEqualTo("ack-timeout");
            node.post(placeholder.ackurl().getPath(), "");
            assertThat(node.awaitSettled(message).state()).isEqualTo(State.DELIVERED);
        }
    }

    @Test
    void aPlaceholderThatNobodyFetchesExpires() throws Exception {
        Delivery delivery = node.awaitDelivery(node.send("ignored", "a", BYTES));

        assertThat(List.of(delivery.attempts(), delivery.error().code())).containsExactly(2, "fetch-timeout");
        try (CloudEventConsumer late = CloudEventConsumer.placeholders(node, "ignored")) {
            assertThat(late.poll(Duration.ofMillis(300))).isEmpty();
        }
    }

    @Test
    void aDownloadThatMakesProgressDoesNotTimeOut() throws Exception {
        Message message = node.send("hasty", "a", new byte[100_000_000]);
        try (CloudEventConsumer hasty = CloudEventConsumer.placeholders(node, "hasty")) {
            Placeholder placeholder = hasty.receive().placeholder();
            node.shell("curl -fsS --limit-rate 25M " + placeholder.dataref() + " >/dev/null")
                    .ok();

            assertThat(node.client.message(message.id()).deliveries().get(0).error())
                    .isNull();
            node.post(placeholder.ackurl().getPath(), "");
        }
    }

    /** The handler pauses for longer than both the outlet's ackTimeout and the idle timeout of the download. */
    @Test
    void theJavaConsumerKeepsItsAttemptAliveAndResumesItsDownload() throws Exception {
        byte[] bytes = PackagedProduct.bytes(40_000_000);
        ByteArrayOutputStream arrived = new ByteArrayOutputStream();
        try (CloudEventConsumer nacks = CloudEventConsumer.notifications(node, "outcome = 'nack'");
                PlaceholderConsumer unused = PlaceholderConsumer.start(node.broker(), "hasty", arrival -> {
                    arrived.write(arrival.payload().read());
                    Thread.sleep(4_000);
                    arrival.payload().transferTo(arrived);
                })) {
            assertThat(node.awaitDelivery(node.send("hasty", "a", bytes)).state())
                    .isEqualTo(State.DELIVERED);
            assertThat(nacks.poll(Duration.ofMillis(1))).isEmpty();
        }
        assertThat(arrived.toByteArray()).isEqualTo(bytes);
    }

    @Test
    @Tag("long")
    void theJavaConsumerSurvivesARestartOfTheNode() throws Exception {
        List<String> handled = new CopyOnWriteArrayList<>();
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(node.broker(), "orders", arrival -> {
            handled.add(arrival.placeholder().subject());
            if (handled.size() == 1) {
                arrival.payload().skipNBytes(1);
                node.kill();
                node.start();
            }
        })) {
            Message first = node.send("orders", "first", new byte[40_000_000]);
            await().ignoreExceptions()
                    .until(() -> node.client.message(first.id()).state() == State.DELIVERED);
            node.awaitSettled(node.send("orders", "second", BYTES));
        }
        assertThat(handled).containsExactly("first", "second");
    }

    @Test
    void theJavaConsumerAnswersWithTheHandlersNack() throws Exception {
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(node.broker(), "orders", arrival -> {
            throw new Nack("no-such-region", DeliveryError.Category.PERMANENT, "Add\n" + arrival.properties());
        })) {
            Message message = node.client.send(
                    "orders", Parcel.of(new ByteArrayInputStream(BYTES)).property("region", "mars"));
            assertThat(node.awaitDelivery(message).error())
                    .isEqualTo(
                            new DeliveryError("no-such-region", DeliveryError.Category.PERMANENT, "Add {region=mars}"));
        }
        assertThatThrownBy(() -> PlaceholderConsumer.start(node.broker(), "odrers", arrival -> {}))
                .isInstanceOf(JMSException.class);
    }

    @Test
    void aReplyWithALargeBodyIsRefused() {
        try (JMSContext context = node.broker().createContext()) {
            assertThatThrownBy(() -> context.createProducer()
                            .send(context.createQueue("cloakroom.replies"), "x".repeat(40_000_000)))
                    .hasMessageContaining("needs no body");
        }
        assertThat(node.data("broker").resolve("data/largemessages")).isEmptyDirectory();
    }

    @Test
    @Tag("long")
    void anAttemptTimesOutThoughItsOutletIsNoLongerAQueue() throws Exception {
        try (NodeProcess other =
                NodeProcess.started(NodeProcess.BROKER + "outlets: { out: { type: queue, fetchTimeout: 5s } }")) {
            Message message = other.send("default", "a", BYTES);
            await().until(() -> other.log().contains("forwarded"));
            other.stop();
            other.configure("outlets: { out: { type: folder, path: out, retry: { delay: 10ms } } }");

            assertThat(other.start().awaitDelivery(message))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 2);
        }
    }

    @Test
    void aCorruptPayloadIsSuspendedEvenIfTheHandlerReadsOnlyItsStart() throws Exception {
        Message message = node.send("orders", "a", BYTES);
        Files.write(node.data("staging/" + message.id()), new byte[BYTES.length]);
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(
                node.broker(), "orders", arrival -> arrival.payload().skipNBytes(10))) {
            node.awaitSettled(message);
        }
        assertThat(node.awaitDelivery(message).error().code()).isEqualTo("payload-corrupt");
    }

    @Test
    void anAmqpConsumerCanAnswerOnTheBroker() throws Exception {
        PackagedProduct.requirePython("proton");
        Message good = node.send("orders", "good", BYTES);
        Message bad = node.send("orders", "bad", BYTES);

        assertThat(PackagedProduct.exec(
                                node.home,
                                Map.of(),
                                List.of(PackagedProduct.PYTHON, "-c", """
                import json, sys, urllib.request
                from proton import Message
                from proton.utils import BlockingConnection
                connection = BlockingConnection("127.0.0.1:" + sys.argv[1], timeout=30)
                orders, replies = connection.create_receiver("orders"), None
                for _ in range(2):
                    placeholder = orders.receive(timeout=30)
                    print(len(urllib.request.urlopen(json.loads(placeholder.body)["dataref"]).read()))
                    answer = {"outcome": "ack"} if placeholder.properties["name"] == "good" else {"outcome": "nack", "code": "stale"}
                    replies = replies or connection.create_sender(placeholder.reply_to)
                    replies.send(Message(correlation_id=placeholder.correlation_id, properties=answer, durable=True))
                    orders.accept()
                connection.close()
                """, Integer.toString(node.brokerPort)))
                        .ok())
                .isEqualTo("300000\n300000\n");
        assertThat(node.awaitSettled(good).state()).isEqualTo(State.DELIVERED);
        assertThat(node.awaitDelivery(bad).error().code()).isEqualTo("stale");
    }

    @Test
    void aStompSubscriberCanSelectNotifications() throws Exception {
        PackagedProduct.requirePython("stomp");
        String printed = PackagedProduct.exec(
                        node.home,
                        Map.of(),
                        List.of(
                                PackagedProduct.PYTHON,
                                "-c",
                                """
                import queue, stomp, sys, urllib.request
                heard = queue.Queue()
                class Listener(stomp.ConnectionListener):
                    def on_message(self, frame): heard.put(frame.body)
                    def on_receipt(self, frame): heard.put("subscribed")
                    def on_error(self, frame): heard.put(str(frame))
                connection = stomp.Connection12([("127.0.0.1", int(sys.argv[1]))])
                connection.set_listener("", Listener())
                connection.connect(wait=True)
                connection.subscribe("topic://cloakroom.notifications", id="1", headers={"selector": "name = 'b'", "receipt": "r"})
                print(heard.get(timeout=30))
                for name in "ab":
                    urllib.request.urlopen(sys.argv[2] + name, data=b"x")
                print(heard.get(timeout=30))
                """,
                                Integer.toString(node.brokerPort),
                                node.url("/v1/inboxes/ignored/").toString()))
                .ok();

        assertThat(printed).containsSubsequence("subscribed", "dev.cloakroom.nack.v1", "\"subject\":\"b\"");
        await().until(() -> node.client.status().outlets().get("ignored").pending() == 0);
    }

    @ParameterizedTest
    @CsvSource({
        "send, cloakroom.notifications", "send, cloakroom.outlet.workers", "send, orders", "send, activemq.management",
        "consume, cloakroom.outlet.workers", "consume, cloakroom.replies", "consume, cloakroom.notifier",
                "consume, cloakroom.notifications::cloakroom.notifier",
        "browse, cloakroom.notifier", "delete, cloakroom.notifier", "delete, orders"
    })
    void externalClientsCannotUseTheNodesOwnQueues(String action, String name) throws Exception {
        try (jakarta.jms.Connection connection = node.broker().createConnection("node", "guess")) {
            ClientSession session = ((ActiveMQSession) connection.createSession()).getCoreSession();
            assertThatThrownBy(() -> {
                        switch (action) {
                            case "send" -> session.createProducer(name).send(session.createMessage(true));
                            case "delete" -> session.deleteQueue(name);
                            default -> session.createConsumer(name, action.equals("browse"));
                        }
                    })
                    .isInstanceOf(ActiveMQSecurityException.class);
        }
    }

    @Test
    void subscriptionsAreBounded() {
        try (JMSContext context = node.broker().createContext()) {
            assertThatThrownBy(() -> IntStream.range(0, 65)
                            .forEach(i -> context.createConsumer(context.createTopic("cloakroom.notifications"))))
                    .hasMessageContaining("64 subscriptions");
        }
    }

    @ParameterizedTest
    @CsvSource({"ACTIVEMQ.CLUSTER.ADMIN.USER, CHANGE ME!!", "cloakroom.node, guess"})
    void noClientCanLogInAsAPrivilegedUser(String user, String password) {
        assertThatThrownBy(() -> node.broker().createConnection(user, password)).isInstanceOf(JMSException.class);
    }

    @Test
    void aBusyBrokerPortFailsTheStartWithAnExplanation() throws Exception {
        try (NodeProcess other = new NodeProcess("broker: { listen: '127.0.0.1:" + node.brokerPort + "' }")) {
            assertThat(other.startAndAwaitExit().err())
                    .contains("cannot listen on 127.0.0.1:" + node.brokerPort, "broker.listen");
        }
    }

    private static void reply(
            JMSContext context, CloudEventConsumer.ReceivedEvent taken, Map<String, String> properties)
            throws JMSException {
        jakarta.jms.Message reply = context.createMessage();
        reply.setJMSCorrelationID(taken.message().getJMSCorrelationID());
        for (Map.Entry<String, String> property : properties.entrySet()) {
            reply.setStringProperty(property.getKey(), property.getValue());
        }
        context.createProducer().send(taken.message().getJMSReplyTo(), reply);
    }
}
