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
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.commons.io.file.PathUtils;

/** Compares the JMS wrapper with the factory that it wraps, on the same Artemis. */
public final class JmsBenchmark {
    private static final String SMALL_QUEUE = "small";
    private static final List<String> PARTS = List.of("persistent", "non-persistent", "large");

    private JmsBenchmark() {}

    /** The arguments are a folder on the disk to measure, and the parts to run. */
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

            List<String> parts = arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : PARTS;
            if (parts.contains("persistent")) {
                compareSmall(
                        "persistent, automatic",
                        artemis,
                        wrapped,
                        Session.AUTO_ACKNOWLEDGE,
                        DeliveryMode.PERSISTENT,
                        500);
                compareSmall(
                        "persistent, transacted",
                        artemis,
                        wrapped,
                        Session.SESSION_TRANSACTED,
                        DeliveryMode.PERSISTENT,
                        500);
            }
            if (parts.contains("non-persistent")) {
                compareSmall(
                        "non-persistent, automatic",
                        artemis,
                        wrapped,
                        Session.AUTO_ACKNOWLEDGE,
                        DeliveryMode.NON_PERSISTENT,
                        50_000);
                compareSmall(
                        "non-persistent, acknowledged by the application",
                        artemis,
                        wrapped,
                        Session.CLIENT_ACKNOWLEDGE,
                        DeliveryMode.NON_PERSISTENT,
                        50_000);
            }
            if (parts.contains("large")) {
                Path result = home.resolve("result");
                Map<String, Measurements> phases = new LinkedHashMap<>();
                new InterleavedRun()
                        .add("Artemis, large messages", () -> ArtemisLargeMessages.transfer(broker, sample, result))
                        .add("the wrapper", () -> transfer(wrapped, node, sample, result, phases))
                        .add("the wrapper, with sha256", () -> transfer(hashing, node, sample, result, new HashMap<>()))
                        .add("two synced copies by dd", () -> copyTwice(sample, home.resolve("staged"), result))
                        .run(1, 5)
                        .print("1 GiB from a producer's file to a consumer's", "%.2f", "s");
                phases.forEach((phase, times) ->
                        System.out.println("the wrapper, " + phase + ": " + times.summary("%.2f", "s")));
            }
        } finally {
            PathUtils.deleteDirectory(home);
        }
    }

    private static void compareSmall(
            String title, ConnectionFactory plain, ConnectionFactory wrapped, int mode, int deliveryMode, int count)
            throws Exception {
        InterleavedRun run = new InterleavedRun()
                .add("unwrapped", () -> rate(plain, mode, deliveryMode, count))
                .add("wrapped", () -> rate(wrapped, mode, deliveryMode, count));
        if (deliveryMode == DeliveryMode.NON_PERSISTENT && mode == Session.AUTO_ACKNOWLEDGE) {
            // This is what the wrapper does in an automatic session, so it separates the provider's cost from the
            // wrapper's.
            run.add(
                    "unwrapped, with acknowledge()",
                    () -> rate(plain, Session.CLIENT_ACKNOWLEDGE, deliveryMode, count));
        }
        run.run(3, 7).print("1 KiB, " + title, "%.0f", "a second");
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
                            Message message = consumer.receive();
                            if (mode == Session.CLIENT_ACKNOWLEDGE) {
                                message.acknowledge();
                            }
                            if (message.getBody(byte[].class).length != body.length) {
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

    /** The least that any durable transfer does: it syncs one copy before the send returns, and one at the consumer. */
    private static double copyTwice(SampleFile sample, Path staged, Path result) throws Exception {
        double seconds = Measurements.seconds(() -> {
            BenchSupport.run("dd", "if=" + sample.file(), "of=" + staged, "bs=1M", "conv=fsync", "status=none");
            BenchSupport.run("dd", "if=" + staged, "of=" + result, "bs=1M", "conv=fsync", "status=none");
        });
        Files.delete(staged);
        sample.check(result);
        return seconds;
    }

    private static double transfer(
            ConnectionFactory factory, BenchNode node, SampleFile sample, Path result, Map<String, Measurements> phases)
            throws Exception {
        Map<String, Double> seconds = new LinkedHashMap<>();
        try (JMSContext jms = factory.createContext();
                FileChannel out = FileChannel.open(result, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            Queue queue = jms.createQueue("claimed");
            JMSConsumer consumer = jms.createConsumer(queue);
            seconds.put("the send", Measurements.seconds(() -> {
                BytesMessage message = jms.createBytesMessage();
                ClaimCheck.attach(message, sample.file());
                jms.createProducer().send(queue, message);
            }));
            seconds.put("the receive", Measurements.seconds(() -> {
                try (InputStream body = ClaimCheck.open(consumer.receive())) {
                    body.transferTo(Channels.newOutputStream(out));
                }
            }));
            seconds.put("the consumer's sync", Measurements.seconds(() -> out.force(true)));
        }
        sample.check(result);
        node.awaitEmptyStores();
        seconds.forEach((phase, time) ->
                phases.computeIfAbsent(phase, first -> new Measurements()).add(time));
        return seconds.values().stream().mapToDouble(Double::doubleValue).sum();
    }
}
