package dev.cloakroom.server;

import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.server.config.Config;
import java.util.function.Supplier;

/** Holds the current configuration. A reload can change it between two calls. */
final class Settings implements Supplier<Config> {
    private volatile Config current;
    private volatile boolean isOutdated;

    Settings(Config initial) {
        this.current = initial;
    }

    @Override
    public Config get() {
        return current;
    }

    /** The outlets' policies, which route no message while the settings are outdated. */
    Policies policies() {
        return new Policies(current.policies().byName(), isOutdated);
    }

    void setOutdated(boolean outdated) {
        isOutdated = outdated;
    }

    void set(Config next) {
        current = next;
    }
}
