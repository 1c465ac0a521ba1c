package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Placeholder;
import io.cloudevents.CloudEvent;
import io.cloudevents.jackson.JsonFormat;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** An external JMS consumer on the embedded broker. It parses every message with the CloudEvents SDK. */
final class CloudEventConsumer implements AutoCloseable {
    final JMSContext context;
    private final JMSConsumer consumer;

    private CloudEventConsumer(NodeProcess node, Function<JMSContext, JMSConsumer> open) {
        context = node.broker().createContext();
        consumer = open.apply(context);
    }

    static CloudEventConsumer placeholders(NodeProcess node, String queue) {
        return new CloudEventConsumer(node, context -> context.createConsumer(context.createQueue(queue)));
    }

    static CloudEventConsumer notifications(NodeProcess node, String selector) {
        return new CloudEventConsumer(
                node, context -> context.createConsumer(context.createTopic("cloakroom.notifications"), selector));
    }

    record ReceivedEvent(Message message, String json, CloudEvent event) {
        Placeholder placeholder() {
            return Json.read(json, Placeholder.class);
        }

        JsonNode data() {
            return Json.read(new String(event.getData().toBytes(), UTF_8), JsonNode.class);
        }
    }

    ReceivedEvent receive() throws JMSException {
        return poll(Duration.ofSeconds(60)).orElseThrow(() -> new AssertionError("No message arrived"));
    }

    Optional<ReceivedEvent> poll(Duration time) throws JMSException {
        Message message = consumer.receive(time.toMillis());
        if (message == null) {
            return Optional.empty();
        }
        String json = message.getBody(String.class);
        return Optional.of(new ReceivedEvent(message, json, new JsonFormat().deserialize(json.getBytes(UTF_8))));
    }

    @Override
    public void close() {
        context.close();
    }
}
