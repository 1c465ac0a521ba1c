package dev.cloakroom.sql;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.execute;
import static dev.cloakroom.sql.CatalogDatabase.select;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.NewDelivery;
import dev.cloakroom.sql.delivery.NewMessage;
import dev.cloakroom.sql.payload.PayloadRetention;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts messages into the catalog, and reads their deliveries back. */
public final class Fixtures {
    public static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    public static final String OUTLET = "out";
    public static final DeliveryError ERROR =
            new DeliveryError("io-error", DeliveryError.Category.TRANSIENT, "The disk is full.");
    public static final DeliveryStateMachine STATES = CATALOG.deliveryStates();

    private Fixtures() {}

    /** Returns the time that many minutes after noon. */
    public static Instant minute(int minute) {
        return NOON.plus(Duration.ofMinutes(minute));
    }

    public static MessageMetadata metadata(String name, String sender, Instant receivedAt) {
        UUID id = Ids.next();
        return new MessageMetadata(
                id, "in", name, sender, 1, null, "0", "text/plain", Map.of(), id, receivedAt, null, null, null);
    }

    public static MessageMetadata metadata() {
        return metadata("a.txt", "me", NOON);
    }

    /** Adds a message with one delivery, and returns its first attempt. */
    public static AttemptId receive() {
        return receive(PayloadRetention.NONE, OUTLET).get(0);
    }

    /** Adds a message, and returns its first attempt at each outlet. */
    public static List<AttemptId> receive(PayloadRetention keep, String... outlets) {
        List<NewDelivery> deliveries = Stream.of(outlets)
                .map(outlet -> new NewDelivery(Ids.next(), outlet, null))
                .toList();
        UUID message = add(new NewMessage(metadata(), keep, false, deliveries));
        return deliveries.stream()
                .map(delivery -> new AttemptId(message, delivery.id(), 1))
                .toList();
    }

    /** Adds a batch for an ordered outlet, and returns the first attempt of each message. */
    public static List<AttemptId> receiveOrdered(int size) {
        List<AttemptId> attempts = new ArrayList<>();
        for (int place = 0; place < size; place++) {
            AttemptId attempt = new AttemptId(Ids.next(), Ids.next(), 1);
            attempts.add(attempt);
            UUID batch = attempts.get(0).messageId();
            add(new NewMessage(
                    new MessageMetadata(
                            attempt.messageId(),
                            "in",
                            "a.txt",
                            "me",
                            1,
                            null,
                            "0",
                            "text/plain",
                            Map.of(),
                            batch,
                            NOON,
                            null,
                            null,
                            null),
                    PayloadRetention.NONE,
                    false,
                    List.of(new NewDelivery(attempt.deliveryId(), OUTLET, place))));
        }
        return attempts;
    }

    public static UUID hold(MessageMetadata message) {
        return add(new NewMessage(message, PayloadRetention.NONE, true, List.of()));
    }

    /** Adds the message with a staged payload in the store {@code disk}. */
    public static UUID add(NewMessage message) {
        UUID id = message.metadata().id();
        execute("INSERT INTO cloakroom.payload (id, store, state) VALUES (?, 'disk', 'staged')", id);
        STATES.createWithMessages(List.of(message));
        return id;
    }

    public static Map<UUID, Integer> deliver(AttemptId attempt) {
        return STATES.markDelivered(List.of(attempt), Map.of(), "finished", NOON);
    }

    /** Delivers in a transaction that stays in the transaction log, as if its other branches had not yet committed. */
    public static void deliverWithUnfinishedCommit(AttemptId attempt) {
        execute("INSERT INTO cloakroom.transaction_log (id, life, record) VALUES ('unfinished', 'node-a', '')");
        STATES.markDelivered(List.of(attempt), Map.of(), "unfinished", NOON);
    }

    public static void finishCommit() {
        execute("DELETE FROM cloakroom.transaction_log");
    }

    public static void suspend(AttemptId attempt) {
        assertThat(STATES.markFailed(attempt, ERROR, null, null, NOON)).isTrue();
    }

    /** Returns the only delivery of the attempt's message, as users see it. */
    public static Delivery shown(AttemptId attempt) {
        List<Delivery> deliveries =
                CATALOG.messages().find(attempt.messageId()).orElseThrow().deliveries();
        assertThat(deliveries).hasSize(1);
        return deliveries.get(0);
    }

    /** Returns every column of the only delivery of the attempt's message. */
    public static String row(AttemptId attempt) {
        return select(
                        String.class,
                        "SELECT row_to_json(d) FROM cloakroom.delivery d WHERE message = ?",
                        attempt.messageId())
                .get(0);
    }

    /** Whether this placeholder would start the attempt. The time is null for a first attempt. */
    public static boolean isDue(AttemptId attempt, @Nullable Instant at) {
        return !CATALOG.deliveries()
                .findDue(List.of(new DispatchMessage(OUTLET, attempt, at)), NOON)
                .isEmpty();
    }
}
