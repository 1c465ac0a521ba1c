package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.PayloadDao;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOFunction;

/** Deletes released payloads from their stores, and then from the catalog. Every node does this, each with its own pages. */
final class PayloadDeleter {
    private static final int PAGE_SIZE = 1_000;

    private final IOFunction<String, PayloadStore> stores;
    private final PayloadDao payloads;
    private final String instanceId;
    private final Clock clock;

    PayloadDeleter(IOFunction<String, PayloadStore> stores, PayloadDao payloads, String instanceId, Clock clock) {
        this.instanceId = instanceId;
        this.stores = stores;
        this.payloads = payloads;
        this.clock = clock;
    }

    /** Implements {@link Staging#deleteReleased}. */
    void deleteReleased(String store, Consumer<UUID> listener) throws IOException {
        List<IOException> failures = new ArrayList<>();
        List<UUID> page = leasePage(store, new UUID(0, 0));
        while (!page.isEmpty()) {
            deleteSkippingFailures(store, page, listener, failures);
            page = page.size() < PAGE_SIZE ? List.of() : leasePage(store, page.get(PAGE_SIZE - 1));
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    private List<UUID> leasePage(String store, UUID after) {
        return payloads.leaseReleasedAfter(store, after, PAGE_SIZE, instanceId, clock.instant());
    }

    /** Throws only if the store as a whole cannot be reached. */
    private void deleteSkippingFailures(
            String store, List<UUID> ids, Consumer<UUID> listener, List<IOException> failures) throws IOException {
        try {
            delete(store, ids);
            ids.forEach(listener);
        } catch (IOException e) {
            stores.apply(store).identity();
            if (ids.size() > 1) {
                for (UUID id : ids) {
                    deleteSkippingFailures(store, List.of(id), listener, failures);
                }
            } else if (failures.isEmpty()) {
                failures.add(e);
            }
        }
    }

    /** Deletes the bytes first, so that the catalog has a record of all bytes in a store. */
    void delete(String store, List<UUID> ids) throws IOException {
        Instant start = clock.instant();
        stores.apply(store).delete(ids);
        payloads.deleteReleased(ids, Duration.between(start, clock.instant()), clock.instant());
    }
}
