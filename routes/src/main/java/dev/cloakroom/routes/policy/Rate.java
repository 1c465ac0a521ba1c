package dev.cloakroom.routes.policy;

import java.time.Duration;

/** An amount for each period, such as two deliveries a second. */
public record Rate(long amount, Duration period) {
    /** Returns one second's worth, but at least one. */
    public long burst() {
        return Math.max(1, amountIn(Duration.ofSeconds(1)));
    }

    /** Returns how long an amount takes at this rate. */
    public Duration timeFor(long units) {
        return Duration.ofNanos((long) Math.ceil((double) period.toNanos() * units / amount));
    }

    public long amountIn(Duration time) {
        return (long) ((double) amount * time.toNanos() / period.toNanos());
    }
}
