package dev.cloakroom.protocol;

/**
 * What an operation on all suspended deliveries acted on, or in a dry run would act on.
 *
 * @param count deliveries, and messages that no outlet wanted
 * @param bytes the size of their payloads, each counted once
 */
public record Tally(long count, long bytes) {}
