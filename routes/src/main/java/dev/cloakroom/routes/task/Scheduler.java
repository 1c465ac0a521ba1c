package dev.cloakroom.routes.task;

/** Runs periodic background tasks, such as recovery, expiry and cleanup after a crash or an outage. */
public interface Scheduler {
    /** Returns an empty group, whose tasks stop together. */
    TaskGroup newGroup();
}
