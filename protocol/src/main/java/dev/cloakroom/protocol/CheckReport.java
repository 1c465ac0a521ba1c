package dev.cloakroom.protocol;

import java.util.List;

/**
 * The result of checking the catalog, stores, queues and transaction log against each other.
 *
 * @param repairs one sentence for each repair that was made before the check
 */
public record CheckReport(boolean ok, List<Finding> problems, List<String> repairs) {

    /** One problem. {@code kind} is stable, for programs, and {@code detail} is for people. */
    public record Finding(String kind, String detail) {}
}
