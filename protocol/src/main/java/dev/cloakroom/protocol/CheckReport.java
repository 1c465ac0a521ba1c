package dev.cloakroom.protocol;

import java.util.List;

/**
 * The result of an audit of catalog, stores, queues and transaction log against each other.
 *
 * @param repairs a sentence for each thing that was repaired before it
 */
public record CheckReport(boolean ok, List<Finding> problems, List<String> repairs) {

    /** One thing that is wrong. The kind is stable; the detail is for people. */
    public record Finding(String kind, String detail) {}
}
