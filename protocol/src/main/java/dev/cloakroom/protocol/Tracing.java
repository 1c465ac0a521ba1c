package dev.cloakroom.protocol;

/** Whether a node journals its fine steps. */
public record Tracing(String node, boolean tracing) {}
