package dev.cloakroom.bench;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** A baseline that transfers the file as an Artemis large message, with chunks of 1 MiB and windows of 8 MiB. */
public final class ArtemisLargeMessages {
    private static final String QUEUE = "large";
    private static final int CHUNK = 1 << 20;

    private ArtemisLargeMessages() {}

    /** Runs the broker. The arguments are a port and a folder. */
    public static void main(String[] arguments) throws Exception {
        Configuration settings = new ConfigurationImpl()
                .addAcceptorConfiguration(
                        "tcp",
                        "tcp://127.0.0.1:" + arguments[0] + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576")
                .setSecurityEnabled(false)
                .setJournalType(JournalType.NIO)
                .setMaxDiskUsage(-1);
        settings.setBrokerInstance(Path.of(arguments[1]).toFile());
        ActiveMQServers.newActiveMQServer(settings).start();
        Thread.currentThread().join();
    }

    static double transfer(BaselineServer broker, SampleFile sample, Path result) throws Exception {
        double seconds;
        try (ActiveMQConnectionFactory connections = new ActiveMQConnectionFactory(
                "tcp://127.0.0.1:" + broker.port() + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576")) {
            connections.setMinLargeMessageSize(CHUNK);
            connections.setProducerWindowSize(8 * CHUNK);
            connections.setConsumerWindowSize(8 * CHUNK);
            try (JMSContext jms = connections.createContext();
                    InputStream in = Files.newInputStream(sample.file());
                    FileChannel out =
                            FileChannel.open(result, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                JMSConsumer consumer = jms.createConsumer(jms.createQueue(QUEUE));
                seconds = Measurements.seconds(() -> {
                    BytesMessage message = jms.createBytesMessage();
                    message.setObjectProperty("JMS_AMQ_InputStream", in);
                    jms.createProducer().send(jms.createQueue(QUEUE), message);
                    consumer.receive()
                            .setObjectProperty(
                                    "JMS_AMQ_SaveStream", CloseShieldOutputStream.wrap(Channels.newOutputStream(out)));
                    out.force(true);
                });
            }
        }
        sample.check(result);
        return seconds;
    }
}
