package dev.cloakroom.server.broker;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.xa.NodeInstanceId;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
    @Test
    void restartsAfterADiskFailure(@TempDir Path folder) throws Exception {
        try (EmbeddedBroker broker = EmbeddedBroker.start(folder, NodeInstanceId.ofThisProcess("test"), null);
                ActiveMQConnectionFactory connections = broker.connections();
                QueueAdmin queues = new QueueAdmin(connections, QueueAdmin.AddressConfigurer.NONE)) {
            queues.ping();
            broker.server
                    .getIoCriticalErrorListener()
                    .onIOException(new IOException("No space left on device"), "write", null);
            await().until(() -> !broker.server.isActive());
            assertThatThrownBy(queues::ping).isInstanceOf(JMSException.class);

            await().ignoreExceptions().untilAsserted(() -> {
                broker.maintain();
                queues.ping();
            });
        }
    }
}
