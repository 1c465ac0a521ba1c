package dev.cloakroom.server.http;

import dev.cloakroom.notifier.Answers;
import dev.cloakroom.notifier.Objection;
import dev.cloakroom.notifier.Timers;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.outlet.Placeholders;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Turn;
import dev.cloakroom.staging.PayloadException;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;

/** The three URLs of a placeholder. */
public final class AttemptApi implements Api {
    private static final String ATTEMPT = Placeholders.PATH + "{turn}";

    private final Catalog catalog;
    private final PayloadApi payloads;
    private final Answers answers;
    private final Timers timers;

    public AttemptApi(Catalog catalog, PayloadApi payloads, Answers answers, Timers timers) {
        this.catalog = catalog;
        this.payloads = payloads;
        this.answers = answers;
        this.timers = timers;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(ATTEMPT + "/payload", this::download, Need.CONSUME);
        routes.head(ATTEMPT + "/payload", this::download, Need.CONSUME);
        routes.post(
                ATTEMPT + "/ack", context -> answers.ack(known(context.status(HttpStatus.NO_CONTENT))), Need.CONSUME);
        routes.post(
                ATTEMPT + "/nack",
                context -> answers.nack(known(context.status(HttpStatus.NO_CONTENT)), refusal(context)),
                Need.CONSUME);
    }

    private void download(Context context) throws IOException {
        Turn turn = turn(context);
        Message message = message(context, turn);
        try (Timers.Fetch unused = timers.fetch(turn)
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.PAYLOAD_GONE,
                        "This delivery is settled. Its placeholder needs no work and no answer."))) {
            refuseKnownDamage(message, turn);
            payloads.serve(context, message);
        } catch (PayloadException e) {
            answers.nack(turn, Refusal.unreadable(e));
            throw e;
        }
    }

    /** A consumer that was cut off asks for the rest, and a range cannot be checked. */
    private static void refuseKnownDamage(Message message, Turn turn) {
        for (Delivery delivery : message.deliveries()) {
            DeliveryError error = delivery.error();
            if (delivery.id().equals(turn.deliveryId())
                    && delivery.state() == State.SUSPENDED
                    && error != null
                    && error.code().equals(ErrorCode.PAYLOAD_CORRUPT.code())) {
                throw new ProblemException(ErrorCode.PAYLOAD_CORRUPT, error.description());
            }
        }
    }

    private Turn known(Context context) {
        Turn turn = turn(context);
        message(context, turn);
        return turn;
    }

    /** Refuses a caller that does not consume from the delivery's outlet. One that was replaced is settled for all. */
    private Message message(Context context, Turn turn) {
        Message message = MessageApi.find(catalog, turn.messageId());
        message.deliveries().stream()
                .filter(delivery -> delivery.id().equals(turn.deliveryId()))
                .forEach(delivery ->
                        Gate.access(context).require(caller -> caller.require(Caller.CONSUME + delivery.outlet())));
        return message;
    }

    private static Turn turn(Context context) {
        return Turn.parse(context.pathParam("turn"))
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.NOT_FOUND, "This is not a placeholder's URL. Use those as they are."));
    }

    private static Refusal refusal(Context context) {
        Objection objection = Requests.body(context, Objection.class);
        try {
            return objection.refusal();
        } catch (IllegalArgumentException e) {
            throw Requests.bad(String.valueOf(e.getMessage()));
        }
    }
}
