package dev.cloakroom.protocol;

/** Whether an outlet starts new attempts. */
public record Valve(String outlet, boolean paused) {}
