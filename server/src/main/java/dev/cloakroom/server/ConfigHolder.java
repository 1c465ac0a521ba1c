package dev.cloakroom.server;

import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.server.config.Config;
import java.util.function.Supplier;

/** Holds the current configuration. A reload can change it between two calls. */
final class ConfigHolder implements Supplier<Config> {
    private volatile Config current;
    private volatile boolean isOutdated;

    ConfigHolder(Config initial) {
        this.current = initial;
    }

    @Override
    public Config get() {
        return current;
    }

    /** The outlets' policies, which route no message while the settings are outdated. */
    OutletPolicies policies() {
        return new OutletPolicies(current.policies().byName(), isOutdated);
    }

    void setOutdated(boolean outdated) {
        isOutdated = outdated;
    }

    void set(Config next) {
        current = next;
    }
}
