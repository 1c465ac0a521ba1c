package dev.cloakroom.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of checking the catalog, stores, queues and transaction log against each other.
 *
 * @param repairs one sentence for each repair that was made before the check
 * @param keys the keys of the encrypted stores
 */
public record CheckReport(boolean ok, List<Finding> problems, List<String> repairs, List<Key> keys) {
    /** A report without keys. */
    public CheckReport(boolean ok, List<Finding> problems, List<String> repairs) {
        this(ok, problems, repairs, List.of());
    }

    /** One problem. {@code kind} is stable, for programs, and {@code detail} is for people. */
    public record Finding(String kind, String detail) {}

    /**
     * A key of an encrypted store. It is needed if it is the primary key, or if it has payloads.
     *
     * @param id the key's id in its file, or null for the payloads that were stored before encryption was switched on
     * @param payloads how many payloads and unfinished uploads it encrypts
     */
    public record Key(String store, @Nullable String id, boolean primary, long payloads) {}
}
