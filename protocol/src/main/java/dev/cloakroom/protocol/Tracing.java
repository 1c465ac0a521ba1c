package dev.cloakroom.protocol;

/** Whether a node records its detailed steps in the journal. */
public record Tracing(String node, boolean tracing) {}
