package org.example;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.jms.ClaimCheck;
import dev.cloakroom.jms.ClaimCheckConnectionFactory;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** Sends a file of any size through a queue on your own broker, and saves what arrives. */
public final class CopyThroughQueue {
    public static void main(String[] arguments) throws Exception {
        Cloakroom cloakroom = Cloakroom.at(URI.create(arguments[0]));
        try (ActiveMQConnectionFactory artemis = new ActiveMQConnectionFactory(arguments[1])) {
            ConnectionFactory factory = ClaimCheckConnectionFactory.builder(artemis, cloakroom)
                    .inbox("jms")
                    .build();
            try (JMSContext jms = factory.createContext(JMSContext.CLIENT_ACKNOWLEDGE)) {
                Queue queue = jms.createQueue("files");
                BytesMessage message = jms.createBytesMessage();
                ClaimCheck.attach(message, Path.of(arguments[2]));
                jms.createProducer().send(queue, message);

                try (InputStream body =
                        ClaimCheck.open(jms.createConsumer(queue).receive())) {
                    System.out.println("Received " + Files.copy(body, Path.of(arguments[3])) + " bytes");
                }
                jms.acknowledge();
            }
        }
    }
}
