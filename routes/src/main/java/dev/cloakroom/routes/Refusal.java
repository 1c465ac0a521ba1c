package dev.cloakroom.routes;

import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.DeliveryError.Category;
import dev.cloakroom.staging.PayloadException;
import java.io.IOException;
import java.time.Duration;

/** An attempt has failed, for a reason that is recorded on its delivery. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_DESCRIPTION = 1_000;

    private final transient DeliveryError error;
    private final Duration pause;

    private Refusal(DeliveryError error, Duration pause) {
        super(error.description());
        this.error = error;
        this.pause = pause;
    }

    /** The description may quote a stranger, so it is cut to one bounded line. */
    public static Refusal of(String code, Category category, String description) {
        String line = description.replaceAll("[\\p{Cc}\\p{Cs}]+", " ").strip();
        int end = line.offsetByCodePoints(0, Math.min(LONGEST_DESCRIPTION, line.codePointCount(0, line.length())));
        return new Refusal(new DeliveryError(code, category, line.substring(0, end)), Duration.ZERO);
    }

    /** One that another attempt may not meet. The description tells an operator what to fix. */
    public static Refusal forNow(String code, String description) {
        return of(code, Category.TRANSIENT, description);
    }

    /** One that every attempt will meet until somebody acts. */
    public static Refusal forGood(String code, String description) {
        return of(code, Category.PERMANENT, description);
    }

    /** The staged payload cannot be read. */
    public static Refusal unreadable(IOException failure) {
        return failure instanceof PayloadException damage
                ? forGood(damage.code().code(), String.valueOf(damage.getMessage()))
                : forNow("io-error", "The payload cannot be read from its store: " + Faults.describe(failure) + ".");
    }

    /** A transfer has moved no byte for its idle timeout. */
    public static Refusal stalled(String destination, Duration idleTimeout) {
        return forNow(
                "io-error",
                "The transfer to " + destination + " stalled, and was ended after " + idleTimeout.toMillis() / 1000.0
                        + " s. Check the receiver, or raise the outlet's idleTimeout.");
    }

    /** The same, from a destination that has asked to be left alone for a time. */
    public Refusal askingFor(Duration pause) {
        return new Refusal(error, pause);
    }

    public DeliveryError error() {
        return error;
    }

    Duration pause() {
        return pause;
    }
}
