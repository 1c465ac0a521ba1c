package dev.cloakroom.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import java.nio.file.Path;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestBrokerTest {
    private static final long TIMEOUT_MILLIS = 10_000;

    @Test
    void redeliversMoreOftenThanArtemisDoesByDefault() throws Exception {
        try (TestBroker broker = TestBroker.inMemory();
                ActiveMQConnectionFactory connections = broker.connections();
                JMSContext session = connections.createContext(JMSContext.SESSION_TRANSACTED)) {
            broker.createQueue("work");
            session.createProducer().send(session.createQueue("work"), "job");
            session.commit();

            JMSConsumer consumer = session.createConsumer(session.createQueue("work"));
            for (int i = 0; i < 12; i++) {
                assertThat(consumer.receiveBody(String.class, TIMEOUT_MILLIS)).isEqualTo("job");
                session.rollback();
            }
            assertThatThrownBy(() -> session.createProducer().send(session.createQueue("absent"), "job"))
                    .isInstanceOf(JMSRuntimeException.class);
        }
    }

    @Test
    void aPersistentBrokerKeepsAMessageAcrossARestart(@TempDir Path folder) throws Exception {
        try (TestBroker broker = TestBroker.persistent(folder);
                ActiveMQConnectionFactory connections = broker.connections()) {
            broker.createQueue("work");
            try (JMSContext session = connections.createContext()) {
                session.createProducer().send(session.createQueue("work"), "job");
            }

            broker.stop();
            assertThatThrownBy(connections::createConnection).isInstanceOf(JMSException.class);
            broker.start();

            try (JMSContext session = connections.createContext()) {
                assertThat(session.createConsumer(session.createQueue("work"))
                                .receiveBody(String.class, TIMEOUT_MILLIS))
                        .isEqualTo("job");
            }
        }
    }
}
