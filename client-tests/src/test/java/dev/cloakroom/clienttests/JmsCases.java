package dev.cloakroom.clienttests;

import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.NODE;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.as;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.bytes;
import static dev.cloakroom.clienttests.WhenApplicationsUseTheClientsIT.secret;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/** What the cases of the JMS wrapper share: a queue of their own, and wrappers with the least permissions. */
abstract class JmsCases {
    static final int THRESHOLD = 1_000;
    static final long WAIT = 60_000;
    static final byte[] LARGE = bytes(40_000);
    static final String LARGE_TEXT = "größer \uD83D\uDE00 ".repeat(20_000);

    final Provider provider;
    final String queueName = "q" + UUID.randomUUID();
    private final Deque<AutoCloseable> toClose = new ArrayDeque<>();

    JmsCases(Provider provider) {
        this.provider = provider;
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!toClose.isEmpty()) {
            toClose.pop().close();
        }
    }

    <T extends AutoCloseable> T closedLater(T resource) {
        toClose.push(resource);
        return resource;
    }

    static ClaimCheckConnectionFactory.Builder configure(ClaimCheckConnectionFactory.Builder builder) {
        return builder.threshold(THRESHOLD).deleteDelay(Duration.ZERO);
    }

    ClaimCheckConnectionFactory.Builder wrapper(Cloakroom client) {
        return configure(ClaimCheckConnectionFactory.builder(provider.factory(), client));
    }

    ConnectionFactory factory(String token) {
        return wrapper(as(token)).build();
    }

    Session session(ConnectionFactory factory, int mode) throws JMSException {
        Connection connection = closedLater(factory.createConnection());
        connection.start();
        return connection.createSession(mode);
    }

    Session session(String token, int mode) throws JMSException {
        return session(factory(token), mode);
    }

    MessageProducer producer(Session session) throws JMSException {
        return session.createProducer(session.createQueue(queueName));
    }

    MessageConsumer consumer(Session session) throws JMSException {
        return session.createConsumer(session.createQueue(queueName));
    }

    static BytesMessage message(Session session, byte[] body) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        return message;
    }

    void send(byte[] body) throws JMSException {
        try (Session session = session("producer", Session.AUTO_ACKNOWLEDGE)) {
            producer(session).send(message(session, body));
        }
    }

    /** Reads a body in blocks, so that the wrapper has no copy of it. */
    static byte[] read(Message message) throws JMSException, IOException {
        try (InputStream body = ClaimCheck.open(message)) {
            return body.readAllBytes();
        }
    }

    /** Receives, reads and acknowledges the next message of a queue. */
    byte[] take(String queue) throws JMSException, IOException {
        try (Session session = session("consumer", Session.AUTO_ACKNOWLEDGE)) {
            return read(session.createConsumer(session.createQueue(queue)).receive(WAIT));
        }
    }

    /** Returns the states of the references that keep a payload. */
    static List<Reference.Phase> states() throws IOException {
        return as("admin").references().list(false).stream()
                .map(Reference::state)
                .toList();
    }

    /** Returns a proxy of the node's port, for outages. */
    FaultyProxy nodeProxy() throws IOException {
        return closedLater(new FaultyProxy(NODE.url().getPort()));
    }

    static Cloakroom through(FaultyProxy proxy, String token) {
        return Cloakroom.at(proxy.url()).withToken(secret(token)).withPatience(Duration.ZERO);
    }

    static void cut(FaultyProxy proxy) {
        proxy.refuses = true;
        proxy.disconnectAll();
    }
}
