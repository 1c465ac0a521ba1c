package dev.cloakroom.routes.policy;

import java.time.Duration;

/** An amount for each period, such as two deliveries a second. */
public record Rate(long amount, Duration period) {
    private static final int MIN_ROUNDED_BURST = 10;

    /** Returns how many may start together: one second's worth, or one if dropping a fraction would lower the rate much. */
    public long burst() {
        long perSecond = amount / period.toSeconds();
        return perSecond >= MIN_ROUNDED_BURST || amount % period.toSeconds() == 0 ? perSecond : 1;
    }

    /** Returns the time in which only one {@link #burst} may start. */
    public Duration burstInterval() {
        return burst() > 1 ? Duration.ofSeconds(1) : timeFor(1);
    }

    /** Returns how long an amount takes at this rate. */
    public Duration timeFor(long units) {
        return Duration.ofNanos((long) Math.ceil(1e9 * period.toSeconds() * units / amount));
    }

    public long amountIn(Duration time) {
        return (long) ((double) amount * time.toNanos() / period.toNanos());
    }
}
