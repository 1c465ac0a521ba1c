package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientProducer;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.commons.io.input.NullInputStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.commons.io.output.NullOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invalid messages on the node's own queues, and outlets that throw. Neither may block other messages. */
class WhenOneMessageIsBadIT {
    private static final String DEAD_LETTERS = "cloakroom.dead-letters";
    private static final String OUTLET_QUEUE = "cloakroom.outlet.out";
    private static final byte TEXT = ClientMessage.TEXT_TYPE;

    private static ExternalServers servers;
    private static NodeProcess node;
    private static ServerLocator locator;
    private static ClientSession session;

    @BeforeAll
    static void start() throws Exception {
        servers = new ExternalServers();
        node = new NodeProcess(servers.yaml() + """
                inboxes: { in: {} }
                outlets:
                  out: { type: folder, path: out, ifExists: rename, retry: { attempts: 1 } }
                """);
        String rules = throwing("runtime", "IllegalStateException", "null")
                + throwing("error", "AssertionError", "null")
                + throwing("sql", "RuntimeException", "new java.sql.SQLException(\"password=hunter2\", \"08006\")");
        node.environment.put("JAVA_OPTS", "-Xmx128m " + PackagedProduct.byteman(node.home, rules));
        node.start();
        locator = ActiveMQClient.createServerLocator("tcp://127.0.0.1:"
                + servers.broker.getRemotingService().getAcceptor("tcp").getActualPort());
        session = locator.createSessionFactory()
                .createSession("app", ExternalServers.BROKER_PASSWORD, false, true, true, false, 0)
                .start();
    }

    @AfterAll
    static void stop() throws Exception {
        session.close();
        locator.close();
        node.close();
        servers.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {OUTLET_QUEUE, "cloakroom.notifications", "cloakroom.replies"})
    void invalidMessagesMoveToTheDeadLetterQueueWithoutARollback(String address) throws Exception {
        String ids = "\"messageId\": \"%s\", \"deliveryId\": \"%s\"".formatted(UUID.randomUUID(), UUID.randomUUID());
        ClientMessage truncated = message(TEXT);
        truncated.getBodyBuffer().writeByte((byte) 1);
        truncated.getBodyBuffer().writeInt(Integer.MAX_VALUE);
        List<ClientMessage> invalid = List.of(
                message(ClientMessage.BYTES_TYPE).writeBodyBufferBytes(new byte[] {1, 2, 3}),
                message(ClientMessage.OBJECT_TYPE),
                message(ClientMessage.MAP_TYPE).writeBodyBufferBytes(new byte[] {9, 9}),
                message(TEXT),
                truncated,
                message(TEXT).setBodyInputStream(new NullInputStream(300_000)),
                text("password=hunter2"),
                text("not deflated")
                        .putBooleanProperty(ClientMessage.HDR_LARGE_COMPRESSED, true)
                        .putLongProperty(ClientMessage.HDR_LARGE_BODY_SIZE, 100),
                text("null"),
                text("{}"),
                text("{\"outlet\": \"out\", \"turn\": {}, \"type\": \"dev.cloakroom.ack.v1\", \"data\": {}}"),
                text("{\"outlet\": \"other\", \"turn\": {" + ids + ", \"attempt\": 1}}"),
                text("{\"type\": \"dev.cloakroom.ack.v1\", \"data\": {" + ids + ", \"outlet\": \"\\u0000\"}}"),
                text("{\"outlet\": \"out\", \"turn\": {" + ids + ", \"attempt\": 1}}")
                        .putStringProperty("cloakroomTransaction", "\0"));
        int logged = node.log().length();
        long events = deadLetterEvents();
        List<Message> valid = new ArrayList<>();

        // The pause puts valid and invalid placeholders into the same batches.
        node.client.pause("out");
        try (ClientProducer producer = session.createProducer(address)) {
            for (int i = 0; i < invalid.size(); i++) {
                valid.add(node.send("in", "valid", new byte[10]));
                producer.send(invalid.get(i).putIntProperty("number", i));
            }
        }
        node.client.resume("out");

        for (Message message : valid) {
            assertThat(node.awaitDelivery(message).state()).isEqualTo(State.DELIVERED);
        }
        await().until(() -> deadLetterEvents() == events + invalid.size());
        await().until(() -> node.client.status().warnings().toString().contains(DEAD_LETTERS));
        long[] sizes = new long[invalid.size()];
        try (ClientConsumer consumer = session.createConsumer(DEAD_LETTERS)) {
            for (int i = 0; i < invalid.size(); i++) {
                ClientMessage copy = consumer.receive(60_000);
                assertThat(copy.getStringProperty("cloakroomQueue")).startsWith(address);
                assertThat(copy.getStringProperty("cloakroomReason")).isNotBlank();
                sizes[copy.getIntProperty("number")] = bodySize(copy);
                copy.acknowledge();
            }
        }
        assertThat(sizes).startsWith(3, 0, 2, 0, 5, 300_000);
        node.awaitEmptyStores();
        assertThat(node.log().substring(logged))
                .contains("An invalid message was moved from " + address)
                .doesNotContain("hunter2")
                .doesNotContainIgnoringCase("rollback");
    }

    @Test
    @Tag("long")
    void aMessageLargerThanTheHeapIsMovedIntact() throws Exception {
        long size = 200_000_000;
        long events = deadLetterEvents();
        try (ClientProducer producer = session.createProducer(OUTLET_QUEUE);
                InputStream body = new NullInputStream(size)) {
            producer.send(message(TEXT).setBodyInputStream(body));
        }

        assertThat(node.awaitDelivery(node.send("in", "valid", new byte[10])).state())
                .isEqualTo(State.DELIVERED);
        await().until(() -> deadLetterEvents() > events);
        try (ClientConsumer consumer = session.createConsumer(DEAD_LETTERS)) {
            ClientMessage copy = consumer.receive(60_000);
            assertThat(bodySize(copy)).isEqualTo(size);
            copy.acknowledge();
        }
    }

    @ParameterizedTest
    @CsvSource({"runtime, java.lang.IllegalStateException", "error, java.lang.AssertionError", "sql, SQLSTATE 08006"})
    void whateverAnOutletThrowsFailsTheAttemptAndIsLoggedWithoutSecrets(String name, String logged) throws Exception {
        Message message = node.send("in", name, new byte[10]);
        Delivery delivery = node.awaitDelivery(message);
        node.client.terminate(message.id(), Selection.all());

        assertThat(delivery.state()).isEqualTo(State.SUSPENDED);
        assertThat(delivery.attempts()).isOne();
        assertThat(delivery.error().description()).doesNotContain("hunter2");
        assertThat(node.log()).contains(logged, "FolderOutlet.send").doesNotContain("hunter2");
    }

    private static String throwing(String name, String type, String cause) {
        return """
                RULE %s
                CLASS dev.cloakroom.connectors.folder.FolderOutlet
                METHOD send
                BIND cause:Throwable = %s
                IF $1.message().name().equals("%1$s")
                DO throw new %s("password=hunter2", cause)
                ENDRULE
                """.formatted(name, cause, type);
    }

    /** Creates a message with the properties of a placeholder, so that only its body is invalid. */
    private static ClientMessage message(byte type) {
        return session.createMessage(type, true)
                .putStringProperty("cloakroomTransaction", "0:0:0:0:1")
                .putBooleanProperty("cloakroomQuick", true);
    }

    private static ClientMessage text(String text) {
        ClientMessage message = message(TEXT);
        message.getBodyBuffer().writeNullableSimpleString(SimpleString.of(text));
        return message;
    }

    private static long bodySize(ClientMessage message) throws Exception {
        CountingOutputStream body = new CountingOutputStream(NullOutputStream.INSTANCE);
        message.saveToOutputStream(body);
        return body.getByteCount();
    }

    private static long deadLetterEvents() throws Exception {
        return servers.database()
                .withHandle(handle -> handle.select("SELECT count(*) FROM cloakroom.log WHERE step = 'dead-letter'")
                        .mapTo(Long.class)
                        .one());
    }
}
