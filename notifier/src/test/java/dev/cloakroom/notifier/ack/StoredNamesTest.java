package dev.cloakroom.notifier.ack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.protocol.Json;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.message.impl.CoreMessage;
import org.junit.jupiter.api.Test;

/** Pins the names that consumers use in their answers. */
class StoredNamesTest {
    private static final String ATTEMPT = "00000000-0000-7000-8000-000000000001.00000000-0000-7000-8000-000000000002.3";
    private static final DeliveryError ERROR = new DeliveryError("bad-order", Category.PERMANENT, "No such customer.");

    @Test
    void propertiesOfAReply() {
        Message message = new CoreMessage()
                .putStringProperty("JMSCorrelationID", ATTEMPT)
                .putStringProperty("cloakroomToken", "billing")
                .putStringProperty("outcome", "nack")
                .putStringProperty("code", "bad-order")
                .putStringProperty("category", "permanent")
                .putStringProperty("description", "No such customer.");

        Reply reply = Reply.parse(message);

        assertThat(reply.attemptId()).hasToString(ATTEMPT);
        assertThat(reply.token()).isEqualTo("billing");
        assertThat(reply.failure().error()).isEqualTo(ERROR);
    }

    @Test
    void jsonOfANack() {
        String json = """
                {"code":"bad-order","category":"permanent","description":"No such customer."}""";

        assertThat(Json.read(json, NackRequest.class).toException().error()).isEqualTo(ERROR);
        assertThat(Json.read("{}", NackRequest.class).toException().error().code())
                .isEqualTo("consumer-nack");
    }
}
