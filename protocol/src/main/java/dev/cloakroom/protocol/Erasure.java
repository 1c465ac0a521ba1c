package dev.cloakroom.protocol;

import java.util.List;

/**
 * What an erasure has removed, or what a dry run would remove.
 *
 * @param payloads the payloads that were still staged, which have {@code bytes} together
 * @param deliveries the unsettled deliveries that were terminated
 * @param events the journal's events whose text was removed
 * @param uploads the unfinished uploads that were cancelled
 * @param undeletedPayloads how many of the payloads were still in their store at the end. They are deleted as soon as a running
 *     backup has ended, or their store works again
 * @param skipped the messages and uploads that were left alone, because a client's transaction must be settled first
 * @param notReached one sentence for each place that may still have a copy
 */
public record Erasure(
        boolean dryRun,
        long messages,
        long payloads,
        long bytes,
        long deliveries,
        long events,
        long uploads,
        long undeletedPayloads,
        long skipped,
        List<String> notReached) {}
