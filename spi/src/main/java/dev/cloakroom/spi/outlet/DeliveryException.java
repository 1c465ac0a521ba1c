package dev.cloakroom.spi.outlet;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.store.PayloadException;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Thrown when a delivery attempt fails. The reason is recorded on the delivery. */
public final class DeliveryException extends Exception {
    private static final long serialVersionUID = 1;
    private static final int MAX_DESCRIPTION_LENGTH = 1_000;

    private final transient DeliveryError error;
    private final Duration retryAfter;

    private final @Nullable String answer;
    private final boolean isLocal;

    private DeliveryException(DeliveryError error, Duration pause, @Nullable String answer, boolean isLocal) {
        super(error.description());
        this.error = error;
        this.retryAfter = pause;
        this.answer = answer;
        this.isLocal = isLocal;
    }

    /** The description may quote another program, so it is reduced to one line of limited length. */
    public static DeliveryException of(String code, Category category, String description) {
        if (!code.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new IllegalArgumentException("An error code must be up to 64 letters, digits, dots, - and _");
        }
        requireNonNull(category);
        String line = description.replaceAll("[\\p{Cc}\\p{Cs}]+", " ").strip();
        int end = line.offsetByCodePoints(0, Math.min(MAX_DESCRIPTION_LENGTH, line.codePointCount(0, line.length())));
        return new DeliveryException(
                new DeliveryError(code, category, line.substring(0, end)), Duration.ZERO, null, false);
    }

    /** Creates a failure that a later attempt may avoid. The description tells an operator what to fix. */
    public static DeliveryException retryable(String code, String description) {
        return of(code, Category.TRANSIENT, description);
    }

    /** Creates a failure that will repeat until somebody fixes the cause. */
    public static DeliveryException permanent(String code, String description) {
        return of(code, Category.PERMANENT, description);
    }

    /** Creates the failure for a staged payload that cannot be read. */
    public static DeliveryException unreadable(IOException failure) {
        return failure instanceof PayloadException payloadFailure
                ? permanent(payloadFailure.code().code(), String.valueOf(payloadFailure.getMessage()))
                : retryable(
                                "io-error",
                                "The payload cannot be read from its store: " + Failures.describe(failure) + ".")
                        .local();
    }

    /** Creates the failure for a transfer that has reached its idle timeout. */
    public static DeliveryException stalled(String destination, Duration idleTimeout) {
        return retryable(
                "io-error",
                "The transfer to " + destination + " stalled, and was ended after " + idleTimeout.toMillis() / 1000.0
                        + " s. Check the receiver, or raise the outlet's idleTimeout.");
    }

    /** Returns a copy with the delay that the destination has requested. All of the outlet's deliveries wait for it. */
    public DeliveryException withRetryAfter(Duration pause) {
        return new DeliveryException(error, pause, answer, isLocal);
    }

    /** Returns a copy with the start of the destination's reply, which must hold no secret. The node keeps its first 1 KiB. */
    public DeliveryException withAnswer(@Nullable String reply) {
        return new DeliveryException(error, retryAfter, Answers.shorten(reply), isLocal);
    }

    /** Returns a copy that says nothing about the destination's health, because the cause is on the node or in the message. */
    public DeliveryException local() {
        return new DeliveryException(error, retryAfter, answer, true);
    }

    public boolean isLocal() {
        return isLocal;
    }

    public @Nullable String answer() {
        return answer;
    }

    public DeliveryError error() {
        return error;
    }

    /** The delay that the destination has requested, or zero. */
    public Duration retryAfter() {
        return retryAfter;
    }
}
