package dev.cloakroom.engine.settings;

import dev.cloakroom.routes.policy.OutletPolicies;
import java.util.function.Supplier;

/** Holds the routing in effect. A reload can change it between two calls. */
public final class CurrentRouting implements Supplier<Routing> {
    private volatile Routing current;
    private volatile boolean isOutdated;

    public CurrentRouting(Routing initial) {
        this.current = initial;
    }

    @Override
    public Routing get() {
        return current;
    }

    public void set(Routing next) {
        current = next;
    }

    /** The outlets' policies, which route no message while the settings are outdated. */
    public OutletPolicies policies() {
        return new OutletPolicies(current.policies(), isOutdated);
    }

    public void setOutdated(boolean outdated) {
        isOutdated = outdated;
    }
}
