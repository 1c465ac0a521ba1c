package dev.cloakroom.protocol;

/** Whether an alert receiver has accepted a sample. {@code detail} says what happened. */
public record AlertTestResult(String receiver, boolean passed, String detail) {}
