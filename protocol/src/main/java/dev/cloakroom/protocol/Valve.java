package dev.cloakroom.protocol;

/** Whether an outlet is paused. A paused outlet starts no new attempts. */
public record Valve(String outlet, boolean paused) {}
