package dev.cloakroom.routes;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Deliveries;
import dev.cloakroom.sql.Deliveries.Attempt;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Turn;
import dev.cloakroom.staging.PayloadException;
import dev.cloakroom.staging.VerifiedStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps of one outlet's attempts. The catalog joins the transaction only in the last, after the bytes. */
final class Sending {
    private static final Duration FIRST_DELAY = Duration.ofSeconds(5);
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

    private final Outlet outlet;
    private final Services services;
    private final Deliveries deliveries;

    Sending(Outlet outlet, Services services) {
        this.outlet = outlet;
        this.services = services;
        this.deliveries = services.catalog().deliveries();
    }

    /** How a transfer ended. */
    sealed interface Outcome {}

    private record Succeeded(Attempt attempt, Outlet.Sent sent) implements Outcome {}

    private record Failed(Attempt attempt, DeliveryError error) implements Outcome {}

    /** Null for a placeholder that is repeated or late, which is then just taken off its queue. */
    @Nullable
    Attempt currentAttempt(String placeholder) {
        return deliveries.attempt(Json.read(placeholder, Turn.class)).orElse(null);
    }

    Outcome transfer(Attempt attempt) {
        Facts message = attempt.message();
        try (VerifiedStream payload = services.staging().open(message.id(), message.size(), message.crc32c())) {
            try {
                return new Succeeded(attempt, outlet.send(attempt, payload));
            } catch (Refusal refusal) {
                return new Failed(
                        attempt,
                        payload.failure()
                                .map(Sending::unreadable)
                                .orElse(refusal)
                                .error());
            }
        } catch (IOException e) {
            return new Failed(attempt, unreadable(e).error());
        }
    }

    /** Records the outcome, and returns what is to be published with it. */
    List<Publication> settle(Outcome outcome) throws IOException {
        return outcome instanceof Succeeded success ? acknowledge(success) : schedule((Failed) outcome);
    }

    private List<Publication> acknowledge(Succeeded success) throws IOException {
        Turn turn = success.attempt().turn();
        if (!deliveries.deliver(turn, services.coordinator().transactionId(), services.now())) {
            success.sent().discard();
            return List.of();
        }
        services.tell(
                Step.Kind.DELIVERED, turn.messageId(), "to outlet " + turn.outlet() + " on attempt " + turn.attempt());
        return List.of(Notification.ack(success.attempt(), services.now()));
    }

    private List<Publication> schedule(Failed failure) {
        Turn turn = failure.attempt().turn();
        long millis = (long)
                Math.min(FIRST_DELAY.toMillis() * Math.pow(2, turn.attempt() - 1), (double) LONGEST_DELAY.toMillis());
        Instant next = services.now().plusMillis(millis);
        if (!deliveries.fail(turn, failure.error(), next, services.now())) {
            return List.of();
        }
        services.tell(
                Step.Kind.ATTEMPT_FAILED,
                turn.messageId(),
                "at outlet " + turn.outlet() + ", " + failure.error().code() + ": "
                        + failure.error().description());
        return List.of(Publication.placeholder(turn.next(), next));
    }

    private static Refusal unreadable(IOException failure) {
        return failure instanceof PayloadException damage
                ? Refusal.forGood(damage.code().code(), String.valueOf(damage.getMessage()))
                : Refusal.forNow(
                        "io-error", "The payload cannot be read from its store: " + Faults.describe(failure) + ".");
    }
}
