package dev.cloakroom.routes;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Due;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The steps of one outlet's attempts. The catalog joins the transaction only in the last, after the bytes. */
final class Sending {
    private final Outlet outlet;
    private final Services services;
    private final Outcomes outcomes;
    private final BooleanSupplier nodeRuns;

    Sending(Outlet outlet, Services services, BooleanSupplier nodeRuns) {
        this.outlet = outlet;
        this.nodeRuns = nodeRuns;
        this.services = services;
        this.outcomes = new Outcomes(services);
    }

    /** How a transfer ended. */
    sealed interface Result {}

    private record Succeeded(Attempt attempt, Outlet.Sent sent) implements Result {}

    private record Failed(Attempt attempt, Refusal refusal) implements Result {}

    /** Null for a placeholder that is repeated or late, which is then just taken off its queue. */
    @Nullable
    Attempt dueAttempt(String placeholder) {
        return services.catalog()
                .deliveries()
                .due(Json.read(placeholder, Due.class), services.now())
                .orElse(null);
    }

    Result transfer(Attempt attempt) {
        services.trace()
                .note(
                        attempt.message().id(),
                        "attempt",
                        () -> "In transaction " + services.coordinator().transactionId() + ": Attempt "
                                + attempt.turn().attempt() + " at outlet " + attempt.outlet() + " begins.");
        try (Outgoing payload = new Outgoing(attempt, services)) {
            try {
                return new Succeeded(attempt, outlet.send(attempt, payload));
            } catch (Refusal refusal) {
                if (!nodeRuns.getAsBoolean()) {
                    // The stop may be the cause, and must not use up an attempt.
                    throw new IllegalStateException("The node is stopping", refusal);
                }
                return new Failed(attempt, payload.failure().orElse(refusal));
            } catch (RuntimeException e) {
                if (Faults.isOfOurServers(e) || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                // A rollback would bring it back for ever, uncounted and unseen.
                return new Failed(
                        attempt,
                        Refusal.forNow(
                                "io-error",
                                "The outlet failed: " + e.getClass().getSimpleName() + ". Check its settings."));
            }
        }
    }

    /** Records the result, and returns what is to be published with it. */
    List<Publication> settle(Result result) throws IOException {
        if (result instanceof Failed failure) {
            return outcomes.failed(failure.attempt(), failure.refusal());
        }
        Succeeded success = (Succeeded) result;
        if (success.sent() instanceof Outlet.Forwarded forwarded) {
            return outcomes.forwarded(success.attempt(), forwarded);
        }
        Outlet.Written written = (Outlet.Written) success.sent();
        List<Publication> ack = outcomes.succeeded(success.attempt(), written);
        if (ack.isEmpty()) {
            written.discard().close();
        }
        return ack;
    }
}
