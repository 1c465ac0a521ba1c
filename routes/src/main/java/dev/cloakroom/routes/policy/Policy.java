package dev.cloakroom.routes.policy;

import org.jspecify.annotations.Nullable;

/**
 * The settings that every outlet has, whatever its type.
 *
 * @param ordered whether messages that were committed together are delivered one after another
 * @param timeouts null unless the outlet passes placeholders to consumers
 */
public record Policy(
        Selector filter,
        Retry retry,
        int concurrency,
        boolean ordered,
        @Nullable Timeouts timeouts) {
    public static final Policy DEFAULT = new Policy(Selector.ALL, Retry.DEFAULT, 4, false, null);
}
