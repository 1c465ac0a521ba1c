package dev.cloakroom.notifier;

import dev.cloakroom.routes.policy.Selector;
import java.time.Duration;

/** What to do about a NACK that matches. */
public record Rule(Selector when, Action then) {
    /** The two ways out of a suspension. */
    public sealed interface Action {}

    /** Begins a new run of attempts. */
    public record RetryAfter(Duration pause) implements Action {}

    /** Gives the delivery up, and with it its claim on the payload. */
    public record Terminate() implements Action {}
}
