package dev.cloakroom.notifier.rule;

import dev.cloakroom.routes.policy.Selector;
import java.time.Duration;

/** An action, and the selector for the NACKs that it applies to. */
public record Rule(Selector when, Action then) {
    /** What a rule does with a suspended delivery. */
    public sealed interface Action {}

    /** Starts a new run of attempts after a delay. */
    public record RetryAfter(Duration pause) implements Action {}

    /** Replaces the delivery with one to another outlet. */
    public record Redirect(String to) implements Action {}

    /** Terminates the delivery, which ends its claim on the payload. */
    public record Terminate() implements Action {}
}
