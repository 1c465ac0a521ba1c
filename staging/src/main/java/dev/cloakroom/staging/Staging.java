package dev.cloakroom.staging;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.DraftDao;
import dev.cloakroom.sql.payload.InlinePayloadDao;
import dev.cloakroom.sql.payload.PayloadDao.Location;
import dev.cloakroom.staging.inline.InlineCapacity;
import dev.cloakroom.staging.inline.InlineDraft;
import dev.cloakroom.xa.NodeInstanceId;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the stores consistent with the catalog. All bytes in a store have a record in the catalog, which ensures that
 * they are eventually deleted.
 */
public final class Staging {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

    /** Each lease uses a little memory, and one archive can need 10,000. */
    private static final int MAX_LEASES = 22_000;

    /** How long other nodes leave a draft alone, unless its owner is fenced. */
    private static final Duration LEASE_DURATION = Duration.ofHours(1);

    private final Map<String, LayeredStore> stores;
    private final InlinePayloadDao inlinePayloads;
    private final PayloadReader reader;
    private final InlineCapacity inlineCapacity;
    private final DraftDao drafts;
    private final PayloadDeleter deleter;
    private final QuotaManager quotaManager;
    private final String node;
    private final Runnable fence;
    private final Clock clock;
    private final Set<UUID> leased = ConcurrentHashMap.newKeySet();
    private final Map<UUID, InlineDraft> inlineDrafts = new ConcurrentHashMap<>();

    /**
     * Background tasks briefly lock drafts and their rows. This lock makes a request wait for them, instead of failing
     * as if another request had the draft.
     */
    private final ReadWriteLock maintenanceLock = new ReentrantReadWriteLock(true);

    /**
     * {@code fence} runs before each write. It ends the process if other nodes have taken over its drafts, for example
     * after a long freeze.
     */
    public Staging(
            Map<String, LayeredStore> stores,
            Catalog catalog,
            QuotaManager quotaManager,
            NodeInstanceId nodeInstanceId,
            Runnable fence,
            Clock clock) {
        this.fence = fence;
        this.quotaManager = quotaManager;
        this.stores = stores;
        this.reader = new PayloadReader(stores, catalog.payloads());
        this.inlineCapacity = new InlineCapacity(catalog.inlinePayloads()::tableSize, clock);
        this.drafts = catalog.drafts();
        this.inlinePayloads = catalog.inlinePayloads();
        this.node = nodeInstanceId.id();
        this.clock = clock;
        this.deleter = new PayloadDeleter(this::store, catalog.payloads(), node, clock);
    }

    public PayloadReader reader() {
        return reader;
    }

    public Map<String, PayloadStore> stores() {
        Map<String, PayloadStore> outer = new LinkedHashMap<>();
        stores.forEach((name, store) -> outer.put(name, store.outer()));
        return outer;
    }

    /**
     * Begins a draft that is written in one go, is never read before its commit, and need not survive without it. A small one is kept in memory, and its commit puts it into the catalog, unless that is short of space.
     *
     * @param needsRow whether another row will refer to the draft before its commit
     */
    public Lease beginWithSize(String store, @Nullable String token, long size, boolean needsRow) {
        LayeredStore layers = stores.get(store);
        if (layers == null
                || !layers.keepsInline(size)
                || !quotaManager.isDataDiskAboveMinFree()
                || !inlineCapacity.hasRoom()) {
            return begin(store, token);
        }
        Location location = new Location(Ids.next(), store);
        // A row names the encryption key, and holds the reservation against a quota.
        boolean hasRow = needsRow || layers.primaryKey() != null || quotaManager.hasQuota(store, token);
        requireResponsive(store);
        // Without a row, a quota that a reload adds during the upload cannot apply to it.
        Lease lease = hasRow ? begin(location.id(), store, token) : new Lease(location, null, 0);
        inlineDrafts.put(location.id(), new InlineDraft(location, token, hasRow));
        return lease;
    }

    /** Records a new draft in the catalog, and returns its lease. */
    public Lease begin(String store, @Nullable String token) {
        return begin(Ids.next(), store, token);
    }

    /** Records a new draft under an id that the caller has generated, and returns its lease. */
    public Lease begin(UUID id, String store, @Nullable String token) {
        return begin(List.of(id), store, token).get(0);
    }

    /** Records several new drafts at once. Close their leases with {@link #closeAll}. */
    public List<Lease> beginAll(String store, @Nullable String token, int count) {
        return begin(Stream.generate(Ids::next).limit(count).toList(), store, token);
    }

    private List<Lease> begin(List<UUID> ids, String store, @Nullable String token) {
        if (leased.size() >= MAX_LEASES) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE,
                    "The node is already receiving " + MAX_LEASES + " files. Try again shortly.");
        }
        requireResponsive(store);
        List<Lease> leases = ids.stream()
                .map(id -> new Lease(new Location(id, store), token, 0))
                .toList();
        leased.addAll(ids);
        try {
            String key = Optional.ofNullable(stores.get(store))
                    .map(LayeredStore::primaryKey)
                    .orElse(null);
            drafts.addAll(ids, store, key, token, node, clock.instant().plus(LEASE_DURATION));
            return leases;
        } catch (RuntimeException e) {
            closeAll(store, leases);
            throw e;
        }
    }

    /** Closes the leases of drafts that are not an upload's own, with a few statements however many they are. */
    public void closeAll(String store, List<Lease> leases) {
        List<UUID> ids = leases.stream().map(lease -> lease.draft.id()).toList();
        leases.forEach(lease -> lease.reservation.close());
        try {
            if (!ids.isEmpty()) {
                Instant now = clock.instant();
                List<UUID> released = drafts.releaseAll(ids, node, now);
                drafts.lease(ids, node, now, now);
                if (!released.isEmpty()) {
                    deleter.delete(store, released);
                }
            }
        } catch (IOException | JdbiException e) {
            LOG.warn("Could not clean up {} drafts. A background task will retry: {}", ids.size(), e.toString());
        } finally {
            ids.forEach(leased::remove);
        }
    }

    /**
     * Leases an existing draft. Returns empty if another writer has it, or if its commit is being completed.
     *
     * @param allowed the number of bytes that are already reserved for the draft
     */
    public Optional<Lease> resume(Location draft, @Nullable String token, long allowed) {
        return withLock(maintenanceLock.readLock(), () -> tryLease(draft, token, allowed));
    }

    /** Fails fast, so that uploads to a hung store do not use up the upload slots that other stores need. */
    private void requireResponsive(String name) {
        try {
            LayeredStore store = stores.get(name);
            if (store != null) {
                store.base().requireResponsive();
            }
        } catch (IOException e) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, e.getMessage() + ". Try again later.", e);
        }
    }

    /** Whether the id is that of a draft whose commit has begun, and is not yet complete in the catalog. */
    public boolean isBeingCommitted(UUID id) {
        return withLock(maintenanceLock.readLock(), () -> drafts.isBeingCommitted(id));
    }

    private Optional<Lease> tryLease(Location draft, @Nullable String token, long allowed) {
        if (!leased.add(draft.id())) {
            return Optional.empty();
        }
        boolean taken = false;
        try {
            taken = drafts.lease(
                            List.of(draft.id()),
                            node,
                            clock.instant(),
                            clock.instant().plus(LEASE_DURATION))
                    == 1;
            return taken ? Optional.of(new Lease(draft, token, allowed)) : Optional.empty();
        } finally {
            if (!taken) {
                leased.remove(draft.id());
            }
        }
    }

    /** Adds finished drafts to the thread's transaction. They become payloads if it commits. */
    public void enlist(List<CompletedDraft> finished) throws IOException {
        List<CompletedDraft> recorded =
                finished.stream().filter(completed -> hasRow(completed.id())).toList();
        if (!recorded.isEmpty() && !drafts.stage(recorded)) {
            throw new IOException("A draft was discarded while this node was unresponsive");
        }
        List<InlinePayloadDao.NewPayload> inline = new ArrayList<>();
        for (CompletedDraft completed : finished) {
            InlineDraft inMemory = inlineDrafts.get(completed.id());
            if (inMemory == null) {
                store(completed.draft().store())
                        .enlist(completed.id(), completed.digest().size());
            } else {
                inline.add(inMemory.toPayload(completed.digest().size()));
            }
        }
        if (!inline.isEmpty()) {
            inlinePayloads.addAll(inline);
        }
    }

    private boolean hasRow(UUID draft) {
        InlineDraft inline = inlineDrafts.get(draft);
        return inline == null || inline.hasDraftRow();
    }

    /**
     * Releases the drafts that have no writer and belong to no upload. It also ends the leases that could not be ended
     * during an outage.
     */
    public void releaseAbandonedDrafts() {
        Instant now = clock.instant();
        forEachUnleased(drafts.findUnreferenced(node, now), id -> drafts.release(id, node, now));
        forEachUnleased(drafts.findLeasedBy(node, now), id -> drafts.lease(List.of(id), node, now, now));
    }

    private void forEachUnleased(List<UUID> ids, Consumer<UUID> work) {
        for (UUID id : ids) {
            if (leased.contains(id)) {
                continue;
            }
            maintenanceLock.writeLock().lock();
            try {
                if (!leased.contains(id)) {
                    work.accept(id);
                }
            } finally {
                maintenanceLock.writeLock().unlock();
            }
        }
    }

    private static <T> T withLock(Lock lock, Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** Must be called several times an hour. */
    public void renewLeases() {
        withLock(
                maintenanceLock.writeLock(),
                () -> drafts.lease(
                        List.copyOf(leased),
                        node,
                        clock.instant(),
                        clock.instant().plus(LEASE_DURATION)));
    }

    /**
     * Deletes the bytes of a store's released payloads, and notifies the listener of each. A payload that cannot be
     * deleted does not block the others. Each store needs its own thread for this, since a deletion can hang.
     *
     * @throws IOException the first failure, after all other payloads have been deleted
     */
    public void deleteReleased(String store, Consumer<UUID> listener) throws IOException {
        deleter.deleteReleased(store, listener);
    }

    private PayloadStore store(String name) throws IOException {
        return reader.layers(name).outer();
    }

    /**
     * The exclusive right to write a draft. Closing the lease deletes the draft, unless the draft belongs to an upload,
     * has been committed, or may still be committed by recovery.
     */
    public final class Lease implements AutoCloseable {
        private final Location draft;

        private final QuotaManager.QuotaReservation reservation;
        private volatile boolean isCommitted;
        private volatile long expectedSize;

        private Lease(Location draft, @Nullable String token, long allowed) {
            this.draft = draft;
            this.reservation = quotaManager.new QuotaReservation(draft, token, allowed);
            this.expectedSize = allowed;
        }

        /** Reserves space for the whole draft, or fails with {@code store-full}. */
        public void reserveSpace(long size, long written) throws IOException {
            requireResponsive(draft.store());
            reservation.reserveTotal(size, written);
            expectedSize = size;
        }

        public Location draft() {
            return draft;
        }

        /** Opens the draft for writing, at the offset that {@code soFar} has reached. */
        public DraftOutput open(DigestCalculator soFar) throws IOException {
            fence.run();
            InlineDraft inline = inlineDrafts.get(draft.id());
            return new DraftOutput(
                    inline == null
                            ? store(draft.store()).draft(draft.id(), soFar.size(), expectedSize)
                            : reader.layers(draft.store()).encryptTo(inline, draft.id()),
                    soFar,
                    reservation,
                    fence);
        }

        /** Marks the draft committed, so {@link #close} skips its query. */
        public void markCommitted() {
            isCommitted = true;
        }

        @Override
        public void close() {
            reservation.close();
            try {
                if (isCommitted || !hasRow(draft.id())) {
                    return;
                }
                Instant now = clock.instant();
                if (drafts.release(draft.id(), node, now)) {
                    deleter.delete(draft.store(), List.of(draft.id()));
                } else {
                    drafts.lease(List.of(draft.id()), node, now, now);
                }
            } catch (IOException | JdbiException e) {
                LOG.warn("Could not clean up draft {}. A background task will retry: {}", draft.id(), e.toString());
            } finally {
                inlineDrafts.remove(draft.id());
                leased.remove(draft.id());
            }
        }
    }
}
