package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.staging.Staging;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The drafts that the steps of one upload write, except the upload's own. They are recorded and deleted in groups, because
 * an archive can need thousands. Closing it deletes those that have not been committed.
 */
final class TemporaryDrafts implements AutoCloseable {
    private static final int MAX_GROUP_SIZE = 200;
    private static final long MAX_UNUSED_BYTES = 16 << 20;

    private final Staging staging;
    private final String store;
    private final @Nullable String token;
    private final Map<UUID, Staging.Lease> inUse = new LinkedHashMap<>();
    private final Deque<Staging.Lease> spare = new ArrayDeque<>();
    private final List<Staging.Lease> unused = new ArrayList<>();
    private long unusedBytes;

    TemporaryDrafts(Staging staging, String store, @Nullable String token) {
        this.staging = staging;
        this.store = store;
        this.token = token;
    }

    Staging.Lease next() {
        if (spare.isEmpty()) {
            spare.addAll(staging.beginAll(store, token, Math.min(MAX_GROUP_SIZE, 1 + inUse.size() / 2)));
        }
        Staging.Lease lease = spare.remove();
        inUse.put(lease.draft().id(), lease);
        return lease;
    }

    /** Deletes a step's input soon, so that it does not use up the quota. It ignores the upload's own drafts. */
    void discard(CompletedDraft draft) {
        Staging.Lease lease = inUse.remove(draft.id());
        if (lease != null) {
            unused.add(lease);
            unusedBytes += draft.digest().size();
        }
        if (unused.size() >= MAX_GROUP_SIZE || unusedBytes >= MAX_UNUSED_BYTES) {
            deleteUnused();
        }
    }

    /** Deletes all drafts that are not results. */
    void trim() {
        unused.addAll(spare);
        spare.clear();
        deleteUnused();
    }

    @Override
    public void close() {
        unused.addAll(inUse.values());
        inUse.clear();
        trim();
    }

    private void deleteUnused() {
        staging.closeAll(store, unused);
        unused.clear();
        unusedBytes = 0;
    }
}
