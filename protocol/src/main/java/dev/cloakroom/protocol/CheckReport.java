package dev.cloakroom.protocol;

import java.util.List;

/** The result of an audit of catalog, stores, queues and transaction log against each other. */
public record CheckReport(boolean ok, List<Finding> problems) {

    /** One thing that is wrong. The kind is stable; the detail is for people. */
    public record Finding(String kind, String detail) {}
}
