package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.State;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** ACKs, NACKs, retries and terminations, repeated and in any order. */
@Tag("long")
class WhenAnswersAndOperatorsRaceIT {
    private static final long SEED = 20_261_226;

    private static NodeProcess node;
    private static CloudEventConsumer workers;
    private static CloudEventConsumer notifications;

    private enum Action {
        ACK,
        NACK,
        PERMANENT_NACK,
        RETRY,
        TERMINATE
    }

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(NodeProcess.BROKER + """
                inboxes: { ordered, raced, out }
                outlets:
                  ordered: { type: queue, retry: { attempts: 2, delay: 1h }, filter: inbox = 'ordered' }
                  raced: { type: queue, retry: { attempts: 1 }, filter: inbox = 'raced' }
                  out: { type: folder, path: out, ifExists: rename, retry: { attempts: 1 }, filter: inbox = 'out' }
                """);
        workers = CloudEventConsumer.placeholders(node, "ordered");
        notifications = CloudEventConsumer.notifications(node, "inbox = 'ordered'");
    }

    @AfterAll
    static void stop() throws Exception {
        workers.close();
        notifications.close();
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() {
        node.awaitEmptyStores();
    }

    @Test
    void anySequenceEndsAsTheManualSays() throws Exception {
        Random random = new Random(SEED);
        Set<State> endings = new HashSet<>();
        for (int round = 0; round < 40; round++) {
            ModelledDelivery delivery = new ModelledDelivery();
            for (int step = 0; step < 12; step++) {
                // Actions that settle the delivery are rare, so that most deliveries pass through several states first.
                Action action = random.nextInt(6) == 0
                        ? pick(random, List.of(Action.ACK, Action.TERMINATE))
                        : pick(
                                random,
                                List.of(Action.NACK, Action.NACK, Action.PERMANENT_NACK, Action.RETRY, Action.RETRY));
                delivery.performAndCheck(
                        action,
                        random.nextBoolean()
                                ? delivery.seen.get(delivery.seen.size() - 1)
                                : pick(random, delivery.seen));
            }
            delivery.performAndCheck(Action.TERMINATE, delivery.seen.get(0));
            endings.add(delivery.state);
        }
        assertThat(endings).containsExactlyInAnyOrder(State.DELIVERED, State.TERMINATED);
        assertThat(notifications.poll(Duration.ofMillis(500))).isEmpty();
        assertThat(workers.poll(Duration.ofMillis(1))).isEmpty();
    }

    @Test
    void concurrentActionsHaveOneOutcome() throws Exception {
        Random random = new Random(SEED);
        List<String> delivered = new ArrayList<>();
        try (CloudEventConsumer acks = CloudEventConsumer.notifications(node, "inbox = 'raced' AND outcome = 'ack'");
                CloudEventConsumer placeholders = CloudEventConsumer.placeholders(node, "raced")) {
            for (int round = 0; round < 25; round++) {
                Message message = node.send("raced", "a", new byte[1]);
                Placeholder placeholder;
                do {
                    placeholder = placeholders.receive().placeholder();
                } while (!placeholder.messageid().equals(message.id()));
                List<Action> actions = new ArrayList<>(Collections.nCopies(2, List.of(Action.values())).stream()
                        .flatMap(List::stream)
                        .toList());
                Collections.shuffle(actions, random);

                int terminations = race(actions, message.id(), placeholder);

                assertThat(node.client.message(message.id()).state())
                        .isEqualTo(terminations == 1 ? State.TERMINATED : State.DELIVERED);
                if (terminations == 0) {
                    delivered.add(message.id().toString());
                }
            }
            for (String id : delivered) {
                assertThat(acks.receive().message().getStringProperty("messageId"))
                        .isEqualTo(id);
            }
            assertThat(acks.poll(Duration.ofMillis(500))).isEmpty();
        }
    }

    @Test
    void aFolderGetsAFileOnceIfDeliveredAndNeverIfTerminated() throws Exception {
        Random random = new Random(SEED);
        Path out = node.home.resolve("out");
        Files.move(out, node.home.resolve("away"));
        List<Message> suspended = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            suspended.add(node.awaitSettled(
                    node.send("out", "file" + i, PackagedProduct.bytes(1 + random.nextInt(4_000_000)))));
        }
        Files.move(node.home.resolve("away"), out);

        List<String> delivered = new ArrayList<>();
        for (Message message : suspended) {
            int terminations = race(List.of(Action.RETRY, Action.RETRY, Action.RETRY), message.id(), null);
            Thread.sleep(random.nextInt(20));
            terminations += race(List.of(Action.TERMINATE, Action.RETRY, Action.TERMINATE), message.id(), null);
            assertThat(node.awaitSettled(message).state())
                    .isEqualTo(terminations == 1 ? State.TERMINATED : State.DELIVERED);
            if (terminations == 0) {
                delivered.add(message.name());
            }
        }
        // When this message is delivered, no earlier placeholder is left on the queue.
        node.awaitSettled(node.send("out", "last", new byte[1]));
        delivered.add("last");
        await().until(() -> out.resolve(".cloakroom").toFile().list().length == 1);
        assertThat(PackagedProduct.fileNames(out)).containsExactlyInAnyOrderElementsOf(delivered);
    }

    /** Runs the actions at the same time. Returns how many terminations took effect, which must be 0 or 1. */
    private static int race(List<Action> actions, UUID id, Placeholder placeholder) throws Exception {
        CyclicBarrier start = new CyclicBarrier(actions.size());
        List<Boolean> terminated = PackagedProduct.inParallel(
                actions.size(),
                actions.stream()
                        .<Callable<Boolean>>map(action -> () -> {
                            start.await();
                            int status = perform(action, id, placeholder);
                            assertThat(status).as("%s", action).isIn(200, 204, 409);
                            return action == Action.TERMINATE && status == 200;
                        })
                        .toList());
        assertThat(Collections.frequency(terminated, true)).isLessThan(2);
        return Collections.frequency(terminated, true);
    }

    private static int perform(Action action, UUID id, Placeholder placeholder) throws Exception {
        return (switch (action) {
                    case ACK -> node.post(placeholder.ackurl().getPath(), "");
                    case NACK -> node.post(placeholder.nackurl().getPath(), "");
                    case PERMANENT_NACK -> node.post(placeholder.nackurl().getPath(), "{\"category\": \"permanent\"}");
                    case RETRY -> node.post("/v1/messages/" + id + "/retry", "");
                    case TERMINATE -> node.post("/v1/messages/" + id + "/terminate", "");
                })
                .statusCode();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** A delivery, and a model of its state against which the result of each action is checked. */
    private static final class ModelledDelivery {
        final UUID id = node.send("ordered", "a", new byte[1]).id();
        final List<Placeholder> seen = new ArrayList<>(List.of(workers.receive().placeholder()));
        final List<String> history = new ArrayList<>();
        State state = State.PENDING;
        boolean withConsumer = true;
        int attempts;
        int failures;

        ModelledDelivery() throws Exception {}

        void performAndCheck(Action action, Placeholder placeholder) throws Exception {
            history.add(action + " " + placeholder.attempt());
            int status = perform(action, id, placeholder);
            boolean open = state == State.PENDING || state == State.SUSPENDED;
            assertThat(status)
                    .as("%s", history)
                    .isEqualTo(action != Action.RETRY && action != Action.TERMINATE ? 204 : open ? 200 : 409);
            if (open) {
                predict(action, placeholder.attempt());
            }
            assertThat(node.client
                            .await(id, state == State.PENDING ? Duration.ZERO : Duration.ofSeconds(30))
                            .deliveries()
                            .get(0))
                    .as("%s", history)
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(state, attempts);
        }

        private void predict(Action action, int attempt) throws JMSException {
            switch (action) {
                case ACK -> {
                    attempts = Math.max(attempts, attempt);
                    expectNotification(State.DELIVERED, "ack");
                }
                case NACK, PERMANENT_NACK -> {
                    if (withConsumer && attempt == attempts + 1) {
                        withConsumer = false;
                        attempts++;
                        failures++;
                        if (failures == 2 || action == Action.PERMANENT_NACK) {
                            expectNotification(State.SUSPENDED, "nack");
                        }
                    }
                }
                case RETRY -> {
                    attempts += withConsumer ? 1 : 0;
                    failures = state == State.SUSPENDED ? 0 : failures;
                    state = State.PENDING;
                    withConsumer = true;
                    seen.add(workers.receive().placeholder());
                    assertThat(seen.get(seen.size() - 1))
                            .extracting(Placeholder::messageid, Placeholder::attempt)
                            .containsExactly(id, attempts + 1);
                }
                case TERMINATE -> state = State.TERMINATED;
            }
        }

        private void expectNotification(State next, String outcome) throws JMSException {
            state = next;
            CloudEventConsumer.ReceivedEvent taken = notifications.receive();
            assertThat(List.of(
                            taken.event().getType(),
                            taken.data().get("messageId").asText(),
                            taken.data().get("attempts").asInt()))
                    .as("%s", history)
                    .isEqualTo(List.of("dev.cloakroom." + outcome + ".v1", id.toString(), attempts));
        }
    }
}
