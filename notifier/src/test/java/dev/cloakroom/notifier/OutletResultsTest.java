package dev.cloakroom.notifier;

import static dev.cloakroom.notifier.TestRoutes.eventually;
import static dev.cloakroom.notifier.TestRoutes.scope;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutletResultsTest {
    @RegisterExtension
    final TestRoutes routes = TestRoutes.SHARED;

    @Test
    void anIoExceptionIsRetriedAndThenSuspends() {
        routes.setOutlet("first", (attempt, payload) -> {
            throw new IOException("Connection reset");
        });
        UUID id = routes.send("first");
        routes.awaitStep(id, "attempt-failed", 1);
        assertThat(routes.delivery(id).error())
                .isEqualTo(new DeliveryError(
                        "io-error",
                        DeliveryError.Category.TRANSIENT,
                        "The outlet failed unexpectedly with IOException. The node's log has the stack trace."));

        routes.advance(Duration.ofMinutes(1));

        routes.awaitStep(id, "suspended", 1);
        assertThat(routes.delivery(id).attempts()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "first, false, , returned no result",
        "first, true, , does not await an ACK",
        "workers, true, cloakroom.replies, is not its consumer queue"
    })
    void anInvalidResultFailsTheAttempt(String outlet, boolean forwards, String queue, String error) {
        routes.setOutlet(outlet, (attempt, payload) -> forwards ? new Outlet.Forwarded(queue) : null);

        UUID id = routes.send(outlet);

        routes.awaitStep(id, "attempt-failed", 1);
        assertThat(routes.delivery(id).error().description()).contains(error);
    }

    @Test
    void aPayloadCannotBeUsedAfterItsAttempt() throws Exception {
        CompletableFuture<Payload> kept = new CompletableFuture<>();
        CompletableFuture<InputStream> opened = new CompletableFuture<>();
        routes.setOutlet("workers", (attempt, payload) -> {
            kept.complete(payload);
            opened.complete(payload.open());
            return new Outlet.Forwarded(null);
        });

        routes.awaitStep(routes.send("workers"), "forwarded", 1);

        assertThatThrownBy(opened.get()::read).isInstanceOf(IOException.class);
        assertThatThrownBy(kept.get()::open).isInstanceOf(DeliveryException.class);
        assertThatThrownBy(kept.get()::placeholder).hasMessage("The attempt has ended");
    }

    @Test
    void eventsAndAHeldMessageCommitWithTheDelivery() throws Exception {
        CompletableFuture<UUID> held = new CompletableFuture<>();
        routes.setOutlet("first", (attempt, payload) -> {
            held.complete(hold(payload));
            return new Outlet.Written(
                    () -> {},
                    false,
                    Map.of(),
                    List.of(new DeliveryEvent("row-skipped", true, "Line 7.", "bad-row", Map.of("line", 7L))));
        });

        UUID id = routes.send("first");

        routes.awaitAck(id);
        assertThat(routes.database.query(
                        "SELECT concat_ws(' ', level, outlet, code, counts) FROM cloakroom.log WHERE step = 'row-skipped' AND message_id = '"
                                + id + "'"))
                .containsExactly("warn first bad-row {\"line\": 7}");
        assertThat(routes.message(held.get()))
                .extracting(Message::state, Message::name, Message::size, Message::sender, Message::properties)
                .containsExactly(State.HELD, "rest", 3L, "acme", Map.of("region", "eu"));
        assertThat(routes.history(held.get())).containsExactly("received");
        assertThat(routes.storedAfterDeletions()).containsExactly(held.get());
    }

    @Test
    void theHeldMessageOfAFailedAttemptIsDeleted() throws Exception {
        routes.setOutlet("first", (attempt, payload) -> {
            throw DeliveryException.permanent("bad-data", "Held " + hold(payload));
        });

        UUID id = routes.sendAndAwaitNack("first");

        eventually()
                .untilAsserted(() -> assertThat(routes.storedAfterDeletions()).containsExactly(id));
    }

    @Test
    void aWriteIsUndoneIfTheDeliveryWasTerminatedMeanwhile() throws Exception {
        CompletableFuture<Boolean> discarded = new CompletableFuture<>();
        routes.setOutlet("first", (attempt, payload) -> {
            hold(payload);
            CompletableFuture.runAsync(() ->
                            routes.terminations.terminate(attempt.message().id(), scope(null), null))
                    .join();
            return new Outlet.Written(() -> discarded.complete(true), false, Map.of(), List.of());
        });

        UUID id = routes.send("first");

        assertThat(discarded).succeedsWithin(Duration.ofSeconds(30));
        eventually()
                .untilAsserted(() -> assertThat(routes.storedAfterDeletions()).isEmpty());
        assertThat(routes.history(id)).containsExactly("received", "terminated", "deleted");
    }

    private static UUID hold(Payload payload) throws IOException {
        HeldMessage held = payload.newHeldMessage("rest");
        try (OutputStream out = held.output()) {
            out.write(new byte[3]);
        }
        held.finish("Holds the rest.");
        return held.id();
    }
}
