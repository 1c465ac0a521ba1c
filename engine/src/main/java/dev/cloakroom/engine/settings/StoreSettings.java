package dev.cloakroom.engine.settings;

import dev.cloakroom.spi.store.StoreDefinition;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One store, with the limits that the engine enforces for it.
 *
 * @param quota the most bytes that it may hold, or null for no limit
 * @param minFree the bytes that uploads must leave free on its disk
 * @param keyFile the keys that encrypt its payloads, or null for none
 * @param inline whether small payloads are kept in the catalog
 */
public record StoreSettings(
        StoreDefinition definition,
        @Nullable Long quota,
        long minFree,
        @Nullable Path keyFile,
        boolean inline) {
    public static final long DEFAULT_MIN_FREE = 1L << 30;

    /** A store without encryption. */
    public StoreSettings(StoreDefinition definition, @Nullable Long quota, long minFree) {
        this(definition, quota, minFree, null, true);
    }
}
