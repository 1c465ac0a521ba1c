package dev.cloakroom.spi;

import java.time.Clock;
import java.time.Duration;

/** What a node gives to one outlet, source or store. Everything obtained from it ends when its owner is closed. */
public interface PluginContext {
    /** The name of the outlet, the store, or the source's inbox. */
    String name();

    /** The name of this node. It stays the same across restarts. */
    String node();

    /** The node's clock, which tests can move. */
    Clock clock();

    /**
     * Repeats a task on a thread of its own, with a pause before each run. A task that hangs or keeps failing shows in
     * the node's status.
     *
     * @param description completes "The background task for ...", such as "files in /srv/in"
     */
    void every(Duration pause, String description, BackgroundTask task);

    /** Where to report a problem that needs an operator. */
    Warnings warnings();
}
