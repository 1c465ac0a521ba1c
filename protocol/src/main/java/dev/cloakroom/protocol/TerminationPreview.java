package dev.cloakroom.protocol;

/**
 * What a termination would do now.
 *
 * @param count the deliveries that it ends, and the messages without a delivery
 * @param bytes the size of their payloads, each counted once
 * @param deletedPayloads the payloads that it deletes at once. Each of the others is deleted when its last claim ends
 * @param deletedBytes the size of those payloads
 * @param confirmation a code to send with the termination, which the node then refuses if its effect has changed
 */
public record TerminationPreview(
        long count, long bytes, long deletedPayloads, long deletedBytes, String confirmation) {}
