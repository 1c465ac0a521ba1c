package dev.cloakroom.protocol;

import org.jspecify.annotations.Nullable;

/**
 * The result of testing an outlet's destination.
 *
 * @param code the error code that a delivery would get, or null if the test has passed
 * @param detail what was checked, or why it failed
 */
public record OutletTestResult(
        String outlet, boolean passed, @Nullable String code, String detail) {}
