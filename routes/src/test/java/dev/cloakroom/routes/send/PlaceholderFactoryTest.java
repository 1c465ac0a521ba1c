package dev.cloakroom.routes.send;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Pins the names that consumers rely on. */
class PlaceholderFactoryTest {
    private static final UUID ID = UUID.fromString("019b5c1e-0000-7000-8000-000000000001");
    private static final String TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    private static final Attempt ATTEMPT = new Attempt(
            new AttemptId(ID, UUID.fromString("019b5c1e-0000-7000-8000-000000000002"), 3),
            "out",
            new MessageMetadata(
                    ID,
                    "orders",
                    "a.txt",
                    null,
                    5,
                    null,
                    "00000000",
                    "text/plain",
                    Map.of(),
                    ID,
                    Instant.EPOCH,
                    TRACEPARENT,
                    null,
                    null),
            0,
            0,
            null,
            Instant.EPOCH,
            "disk",
            true);

    private final PlaceholderFactory placeholders =
            new PlaceholderFactory(URI.create("http://127.0.0.1:8750"), Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));

    @Test
    void pathsInPlaceholders() {
        String attemptUrl = "http://127.0.0.1:8750/v1/attempts/" + ID + ".019b5c1e-0000-7000-8000-000000000002.3";

        assertThat(placeholders.json(ATTEMPT, ConsumerTimeouts.DEFAULT))
                .contains(
                        "\"source\":\"/v1/inboxes/orders\"",
                        "\"dataref\":\"" + attemptUrl + "/payload\"",
                        "\"ackurl\":\"" + attemptUrl + "/ack\"",
                        "\"nackurl\":\"" + attemptUrl + "/nack\"");
    }

    @Test
    void propertiesOnAConsumerQueue() {
        BrokerMessage message = placeholders.message(ATTEMPT, ConsumerTimeouts.DEFAULT, "work", Instant.MAX);

        assertThat(message.replyRequest()).isEqualTo(new BrokerMessage.ReplyRequest(ATTEMPT.id(), Instant.MAX));
        assertThat(message.properties())
                .isEqualTo(Map.of(
                        "messageId",
                        ID.toString(),
                        "inbox",
                        "orders",
                        "name",
                        "a.txt",
                        "size",
                        5L,
                        "contentType",
                        "text/plain",
                        "traceparent",
                        TRACEPARENT,
                        "JMS_AMQP_ContentType",
                        "application/cloudevents+json;charset=utf-8",
                        "_AMQ_CONTENT_TYPE",
                        "application/cloudevents+json;charset=utf-8"));
    }
}
