package dev.cloakroom.protocol;

/**
 * What a bulk operation on suspended deliveries changed, or would change in a dry run.
 *
 * @param count the number of deliveries, plus messages that matched no outlet
 * @param bytes the total size of their payloads, each counted once
 * @param noOutlet how many stayed suspended after a retry because they still have no outlet. They are not in
 *     {@code count}
 * @param paused how many of {@code count} were retried at a paused outlet, and wait until it is resumed
 */
public record Tally(long count, long bytes, long noOutlet, long paused) {
    public Tally(long count, long bytes) {
        this(count, bytes, 0, 0);
    }
}
