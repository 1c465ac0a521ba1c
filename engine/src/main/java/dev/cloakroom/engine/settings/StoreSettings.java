package dev.cloakroom.engine.settings;

import dev.cloakroom.spi.store.StoreDefinition;
import org.jspecify.annotations.Nullable;

/**
 * One store, with the limits that the engine enforces for it.
 *
 * @param quota the most bytes that it may hold, or null for no limit
 * @param minFree the bytes that uploads must leave free on its disk
 */
public record StoreSettings(
        StoreDefinition definition, @Nullable Long quota, long minFree) {
    public static final long DEFAULT_MIN_FREE = 1L << 30;
}
