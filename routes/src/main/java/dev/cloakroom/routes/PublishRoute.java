package dev.cloakroom.routes;

import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.Coordinator;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.camel.builder.RouteBuilder;
import org.springframework.jms.core.JmsTemplate;

/** Sends a list of {@link Publication}s in the thread's transaction, which each then names as its origin. */
public final class PublishRoute extends RouteBuilder {
    public static final String PUBLISH = "direct:publish";
    static final String ORIGIN = "cloakroomTransaction";

    private final Coordinator coordinator;
    private final JmsTemplate broker;

    public PublishRoute(Coordinator coordinator, BrokerConnections connections) {
        this.coordinator = coordinator;
        this.broker = new JmsTemplate(connections.factory());
    }

    @Override
    public void configure() {
        errorHandler(noErrorHandler());

        from(PUBLISH).routeId("publish").setBody(Camel.steps(Publication.class, this::send));
    }

    /** Through one producer. Camel's would make one for each message, and ask the broker about its address. */
    private List<Publication> send(List<Publication> publications) {
        if (!publications.isEmpty()) {
            broker.execute((session, producer) -> {
                for (Publication publication : publications) {
                    TextMessage message = session.createTextMessage(publication.json());
                    for (Map.Entry<String, Object> property :
                            publication.properties().entrySet()) {
                        message.setObjectProperty(property.getKey(), property.getValue());
                    }
                    message.setStringProperty(ORIGIN, coordinator.transactionId());
                    Publication.Question question = publication.question();
                    if (question != null) {
                        message.setJMSReplyTo(ActiveMQDestination.createQueue(Queues.REPLIES));
                        message.setJMSCorrelationID(question.turn().toString());
                    }
                    producer.send(
                            publication.destination(),
                            message,
                            DeliveryMode.PERSISTENT,
                            Message.DEFAULT_PRIORITY,
                            question == null
                                    ? Message.DEFAULT_TIME_TO_LIVE
                                    : Math.max(
                                            1,
                                            Duration.between(Instant.now(), question.expiry())
                                                    .toMillis()));
                }
                return publications;
            });
        }
        return publications;
    }
}
