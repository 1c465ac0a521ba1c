package dev.cloakroom.protocol;

/**
 * What an operation on all suspended deliveries acted on, or in a dry run would act on.
 *
 * @param count deliveries, and messages that no outlet wanted
 * @param bytes the size of their payloads, each counted once
 * @param noOutlet those that a retry left suspended because they still have no outlet. They are not in {@code count}
 * @param paused those of {@code count} that were retried at a paused outlet, and wait until it is resumed
 */
public record Tally(long count, long bytes, long noOutlet, long paused) {
    public Tally(long count, long bytes) {
        this(count, bytes, 0, 0);
    }
}
