package dev.cloakroom.server.http;

import dev.cloakroom.notifier.ack.ConsumerAckService;
import dev.cloakroom.notifier.ack.ConsumerTimeoutService;
import dev.cloakroom.notifier.ack.NackRequest;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.send.PlaceholderFactory;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.Catalog;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;

/** Serves the three URLs in a placeholder: payload, ack and nack. */
public final class AttemptApi implements Api {
    private static final String ATTEMPT = PlaceholderFactory.PATH + "{turn}";

    private final Catalog catalog;
    private final PayloadApi payloads;
    private final ConsumerAckService acks;
    private final ConsumerTimeoutService timeouts;

    public AttemptApi(Catalog catalog, PayloadApi payloads, ConsumerAckService acks, ConsumerTimeoutService timeouts) {
        this.catalog = catalog;
        this.payloads = payloads;
        this.acks = acks;
        this.timeouts = timeouts;
    }

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get(ATTEMPT + "/payload", this::download, RequiredPermission.CONSUME);
        routes.head(ATTEMPT + "/payload", this::download, RequiredPermission.CONSUME);
        routes.post(
                ATTEMPT + "/ack",
                context -> acks.ack(authorizedAttempt(context.status(HttpStatus.NO_CONTENT))),
                RequiredPermission.CONSUME);
        routes.post(
                ATTEMPT + "/nack",
                context -> acks.nack(authorizedAttempt(context.status(HttpStatus.NO_CONTENT)), readNack(context)),
                RequiredPermission.CONSUME);
    }

    private void download(Context context) throws IOException {
        AttemptId attempt = attempt(context);
        Message message = message(context, attempt);
        try (ConsumerTimeoutService.Fetch unused = timeouts.beginFetch(attempt)
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.PAYLOAD_GONE,
                        "This delivery is already settled. Skip its placeholder, and send no ack or nack."))) {
            rejectKnownCorruption(message, attempt);
            payloads.serve(context, message);
        } catch (PayloadException e) {
            acks.nack(attempt, DeliveryException.unreadable(e));
            throw e;
        }
    }

    /**
     * Rejects a payload that is known to be corrupt. A consumer whose download was cut off asks for the remaining
     * range, and a range cannot be verified against the checksum.
     */
    private static void rejectKnownCorruption(Message message, AttemptId attempt) {
        for (Delivery delivery : message.deliveries()) {
            DeliveryError error = delivery.error();
            if (delivery.id().equals(attempt.deliveryId())
                    && delivery.state() == State.SUSPENDED
                    && error != null
                    && error.code().equals(ErrorCode.PAYLOAD_CORRUPT.code())) {
                throw new ProblemException(ErrorCode.PAYLOAD_CORRUPT, error.description());
            }
        }
    }

    private AttemptId authorizedAttempt(Context context) {
        AttemptId attempt = attempt(context);
        message(context, attempt);
        return attempt;
    }

    /**
     * Returns the message, if the caller may consume from the delivery's outlet. A delivery that has been replaced
     * needs no check, because it is reported as settled to every caller.
     */
    private Message message(Context context, AttemptId attempt) {
        Message message = MessageApi.find(catalog, attempt.messageId());
        message.deliveries().stream()
                .filter(delivery -> delivery.id().equals(attempt.deliveryId()))
                .forEach(delivery -> AuthFilter.access(context)
                        .require(caller -> caller.require(Caller.CONSUME + delivery.outlet())));
        return message;
    }

    private static AttemptId attempt(Context context) {
        return AttemptId.parse(context.pathParam("turn"))
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.NOT_FOUND,
                        "This is not a placeholder's URL. Use the URLs in the placeholder unchanged."));
    }

    private static DeliveryException readNack(Context context) {
        NackRequest nack = Requests.body(context, NackRequest.class);
        try {
            return nack.toException();
        } catch (IllegalArgumentException e) {
            throw Requests.badRequest(String.valueOf(e.getMessage()));
        }
    }
}
