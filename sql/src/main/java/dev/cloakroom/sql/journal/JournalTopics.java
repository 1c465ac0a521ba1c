package dev.cloakroom.sql.journal;

import java.util.Set;

/** The topics of Cloakroom's own events, which no application may use. */
public final class JournalTopics {
    public static final String MESSAGE = "cloakroom.message";
    public static final String OUTLET = "cloakroom.outlet";
    public static final String NODE = "cloakroom.node";
    public static final String TRACE = "cloakroom.trace";
    public static final String AUDIT = "cloakroom.audit";

    public static final Set<String> RESERVED = Set.of(MESSAGE, OUTLET, NODE, TRACE, AUDIT);

    private JournalTopics() {}
}
