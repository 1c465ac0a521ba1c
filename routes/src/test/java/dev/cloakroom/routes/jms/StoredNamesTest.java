package dev.cloakroom.routes.jms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.routes.policy.SelectorFields;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.delivery.DispatchMessage;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pins the names that are stored on the broker or in the journal, or that users write in selectors. */
class StoredNamesTest {
    private static final UUID MESSAGE_ID = UUID.fromString("00000000-0000-7000-8000-000000000001");
    private static final UUID DELIVERY_ID = UUID.fromString("00000000-0000-7000-8000-000000000002");
    private static final Instant NOW = Instant.parse("2026-01-02T03:04:05.678Z");
    private static final AttemptId ATTEMPT_ID = new AttemptId(MESSAGE_ID, DELIVERY_ID, 3);
    private static final MessageMetadata MESSAGE = new MessageMetadata(
            MESSAGE_ID,
            "in",
            "a.csv",
            "acme",
            5,
            null,
            "00000000",
            "text/csv",
            Map.of("region", "eu"),
            MESSAGE_ID,
            NOW.minusSeconds(60),
            null,
            null,
            null);
    private static final Attempt ATTEMPT = new Attempt(ATTEMPT_ID, "out", MESSAGE, 1, 2, null, NOW, null, false);
    private static final DeliveryError ERROR = new DeliveryError("http-410", DeliveryError.Category.PERMANENT, "Gone.");

    @Test
    void queuesAndAddresses() {
        assertThat(QueueAdmin.nameOf("out")).isEqualTo("cloakroom.outlet.out");
        assertThat(QueueAdmin.REPLIES).isEqualTo("cloakroom.replies");
        assertThat(QueueAdmin.DEAD_LETTERS).isEqualTo("cloakroom.dead-letters");
        assertThat(QueueAdmin.NOTIFICATIONS_ADDRESS).isEqualTo("cloakroom.notifications");
        assertThat(QueueAdmin.NOTIFIER_QUEUE).isEqualTo("cloakroom.notifier");
        assertThat(QueueAdmin.NOTIFIER).isEqualTo("cloakroom.notifications::cloakroom.notifier");
        assertThat(QueueAdmin.IDENTITY_QUEUE.toString()).isEqualTo("cloakroom.broker");
    }

    @Test
    void messageProperties() {
        assertThat(Publisher.TRANSACTION_PROPERTY).isEqualTo("cloakroomTransaction");
        assertThat(BrokerMessage.of(new DispatchMessage("out", ATTEMPT_ID, null))
                        .batchableIfSmall(5)
                        .properties())
                .isEqualTo(Map.of("cloakroomQuick", true));
        assertThat(DeadLetterQueue.QUEUE_PROPERTY).isEqualTo("cloakroomQueue");
        assertThat(DeadLetterQueue.REASON_PROPERTY).isEqualTo("cloakroomReason");
    }

    @Test
    void ack() {
        BrokerMessage ack = Notification.of(ATTEMPT, 3, null, NOW);

        assertJson(ack, "dev.cloakroom.ack.v1", "a.csv", "null");
        assertThat(ack.properties()).containsEntry("outcome", "ack");
    }

    @Test
    void nack() {
        BrokerMessage nack = Notification.of(ATTEMPT, 3, ERROR, NOW);

        assertJson(
                nack,
                "dev.cloakroom.nack.v1",
                "a.csv",
                "{\"code\":\"http-410\",\"category\":\"permanent\",\"description\":\"Gone.\"}");
        assertThat(nack.properties())
                .isEqualTo(Map.ofEntries(
                        Map.entry("outcome", "nack"),
                        Map.entry("messageId", MESSAGE_ID.toString()),
                        Map.entry("inbox", "in"),
                        Map.entry("name", "a.csv"),
                        Map.entry("sender", "acme"),
                        Map.entry("size", 5L),
                        Map.entry("contentType", "text/csv"),
                        Map.entry("prop_region", "eu"),
                        Map.entry("outlet", "out"),
                        Map.entry("code", "http-410"),
                        Map.entry("category", "permanent"),
                        Map.entry("attempts", 3),
                        Map.entry("retries", 1),
                        Map.entry("ageSeconds", 60L)));
    }

    @Test
    void gapNotification() {
        BrokerMessage gap = Notification.ofGap(
                MESSAGE_ID, new Delivery(DELIVERY_ID, "out", State.TERMINATED, 3, 0, null, null), NOW);

        assertJson(gap, "dev.cloakroom.gap.v1", MESSAGE_ID.toString(), "null");
        assertThat(gap.properties()).isEqualTo(Map.of("outcome", "gap"));
    }

    @Test
    void journalSteps() {
        assertThat(Stream.of(MessageEventType.values()).map(MessageEventType::toString))
                .containsExactly(
                        "received",
                        "attempt-failed",
                        "suspended",
                        "retried",
                        "resent",
                        "redirected",
                        "terminated",
                        "delivered",
                        "deleted");
    }

    @Test
    void selectorIdentifiers() {
        assertThat(SelectorFields.FOR_FILTERS).containsExactly("inbox", "name", "sender", "size", "contentType");
        assertThat(SelectorFields.FOR_RULES)
                .containsExactly(
                        "inbox",
                        "name",
                        "sender",
                        "size",
                        "contentType",
                        "outlet",
                        "code",
                        "category",
                        "attempts",
                        "retries",
                        "ageSeconds");
    }

    private static void assertJson(BrokerMessage notification, String type, String subject, String error) {
        assertThat(notification.json().replaceFirst("\"id\":\"[0-9a-f-]{36}\"", "\"id\":\"ID\""))
                .isEqualTo("""
                        {"specversion":"1.0","type":"%s","source":"/v1/outlets/out","id":"ID",\
                        "time":"2026-01-02T03:04:05.678Z","subject":"%s","datacontenttype":"application/json",\
                        "data":{"messageId":"00000000-0000-7000-8000-000000000001",\
                        "deliveryId":"00000000-0000-7000-8000-000000000002","outlet":"out","attempts":3,\
                        "error":%s}}""".formatted(type, subject, error));
    }
}
