package dev.cloakroom.routes.policy;

import org.jspecify.annotations.Nullable;

/**
 * The settings that every outlet has, whatever its type.
 *
 * @param ordered whether messages that were committed together are delivered one after another
 * @param timeouts null unless the outlet passes placeholders to consumers
 * @param consumerQueue the queue on the node's broker that those consumers read, if there is one
 */
public record OutletPolicy(
        Selector filter,
        RetryPolicy retry,
        int concurrency,
        boolean ordered,
        @Nullable ConsumerTimeouts timeouts,
        @Nullable String consumerQueue,
        FlowPolicy flow) {
    public static final OutletPolicy DEFAULT =
            new OutletPolicy(Selector.ALL, RetryPolicy.DEFAULT, 4, false, null, null, FlowPolicy.DEFAULT);
}
