package dev.cloakroom.bench;

import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.commons.io.file.PathUtils;

/** Compares the JMS wrapper with the factory that it wraps, on the same Artemis. */
public final class JmsBenchmark {
    private static final String SMALL_QUEUE = "small";

    private JmsBenchmark() {}

    /** The argument is a folder on the disk to measure. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "5 GiB");
        try (BenchNode node = BenchNode.start(
                        home, "inboxes: { jms: { publish: false, sha256: false }, hashed: { publish: false } }");
                BaselineServer broker = BaselineServer.java("1g", ArtemisLargeMessages.class, home.resolve("artemis"));
                ActiveMQConnectionFactory artemis = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker.port());
                SampleFile sample = SampleFile.of(home.resolve("sample"), 1024)) {
            ClaimCheckConnectionFactory.Builder builder =
                    ClaimCheckConnectionFactory.builder(artemis, node.client()).deleteDelay(Duration.ZERO);
            ConnectionFactory wrapped = builder.build();
            ConnectionFactory hashing = builder.inbox("hashed").build();

            compareSmall(
                    "persistent, automatic", artemis, wrapped, Session.AUTO_ACKNOWLEDGE, DeliveryMode.PERSISTENT, 500);
            compareSmall(
                    "persistent, transacted",
                    artemis,
                    wrapped,
                    Session.SESSION_TRANSACTED,
                    DeliveryMode.PERSISTENT,
                    500);
            compareSmall(
                    "non-persistent, automatic",
                    artemis,
                    wrapped,
                    Session.AUTO_ACKNOWLEDGE,
                    DeliveryMode.NON_PERSISTENT,
                    50_000);

            Path result = home.resolve("result");
            new InterleavedRun()
                    .add("Artemis, large messages", () -> ArtemisLargeMessages.transfer(broker, sample, result))
                    .add("the wrapper", () -> transfer(wrapped, node, sample, result))
                    .add("the wrapper, with sha256", () -> transfer(hashing, node, sample, result))
                    .run(1, 5)
                    .print("1 GiB from a producer's file to a consumer's", "%.2f", "s");
        } finally {
            PathUtils.deleteDirectory(home);
        }
    }

    private static void compareSmall(
            String title, ConnectionFactory plain, ConnectionFactory wrapped, int mode, int deliveryMode, int count)
            throws Exception {
        new InterleavedRun()
                .add("unwrapped", () -> rate(plain, mode, deliveryMode, count))
                .add("wrapped", () -> rate(wrapped, mode, deliveryMode, count))
                .run(3, 7)
                .print("1 KiB, " + title, "%.0f", "a second");
    }

    /** One thread sends while another receives. */
    private static double rate(ConnectionFactory factory, int mode, int deliveryMode, int count) throws Exception {
        try (Connection sending = factory.createConnection();
                Connection receiving = factory.createConnection()) {
            Session out = sending.createSession(mode);
            Session in = receiving.createSession(mode);
            MessageProducer producer = out.createProducer(out.createQueue(SMALL_QUEUE));
            producer.setDeliveryMode(deliveryMode);
            MessageConsumer consumer = in.createConsumer(in.createQueue(SMALL_QUEUE));
            receiving.start();
            byte[] body = new byte[1024];
            FutureTask<Boolean> sender = new FutureTask<>(() -> {
                for (int i = 0; i < count; i++) {
                    BytesMessage message = out.createBytesMessage();
                    message.writeBytes(body);
                    producer.send(message);
                    commitIfTransacted(out, mode);
                }
                return true;
            });
            return count
                    / Measurements.seconds(() -> {
                        new Thread(sender).start();
                        for (int i = 0; i < count; i++) {
                            if (consumer.receive().getBody(byte[].class).length != body.length) {
                                throw new IOException("A message has changed");
                            }
                            commitIfTransacted(in, mode);
                        }
                        sender.get();
                    });
        }
    }

    private static void commitIfTransacted(Session session, int mode) throws JMSException {
        if (mode == Session.SESSION_TRANSACTED) {
            session.commit();
        }
    }

    private static double transfer(ConnectionFactory factory, BenchNode node, SampleFile sample, Path result)
            throws Exception {
        double seconds;
        try (JMSContext jms = factory.createContext();
                FileChannel out = FileChannel.open(result, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Queue queue = jms.createQueue("claimed");
            JMSConsumer consumer = jms.createConsumer(queue);
            seconds = Measurements.seconds(() -> {
                BytesMessage message = jms.createBytesMessage();
                ClaimCheck.attach(message, sample.file());
                jms.createProducer().send(queue, message);
                try (InputStream body = ClaimCheck.open(consumer.receive())) {
                    body.transferTo(Channels.newOutputStream(out));
                }
                out.force(true);
            });
        }
        sample.check(result);
        node.awaitEmptyStores();
        return seconds;
    }
}
