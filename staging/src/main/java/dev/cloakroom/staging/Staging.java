package dev.cloakroom.staging;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Drafts;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Payloads.Location;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Whole;
import dev.cloakroom.xa.Life;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stores, kept in step with the catalog: no byte lies in one without a record that leads to its deletion. */
public final class Staging {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

    private static final int PAGE = 200;

    /** Each takes a little memory, and one form can have a thousand. */
    private static final int MOST_LEASES = 12_000;

    /** For how long other nodes leave a draft alone, unless its owner is fenced. */
    private static final Duration LEASE = Duration.ofHours(1);

    private final Map<String, Store> stores;
    private final Payloads payloads;
    private final Drafts drafts;
    private final Room room;
    private final String node;
    private final Runnable fence;
    private final Clock clock;
    private final Set<UUID> leased = ConcurrentHashMap.newKeySet();

    /** Housekeeping takes drafts and their rows for a moment. A request waits that out, and is not told that another has them. */
    private final ReadWriteLock housekeeping = new ReentrantReadWriteLock(true);

    /** The fence is asked before each write, and ends a process that has woken to find its drafts in other hands. */
    public Staging(Map<String, Store> stores, Catalog catalog, Room room, Life life, Runnable fence, Clock clock) {
        this.fence = fence;
        this.room = room;
        this.stores = stores;
        this.payloads = catalog.payloads();
        this.drafts = catalog.drafts();
        this.node = life.id();
        this.clock = clock;
    }

    public Map<String, Store> stores() {
        return stores;
    }

    /** Puts a new draft on record. */
    public Lease begin(String store, @Nullable String token) {
        return begin(Ids.next(), store, token);
    }

    /** The same, under a new id that the caller has made. */
    public Lease begin(UUID id, String store, @Nullable String token) {
        if (leased.size() >= MOST_LEASES) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE, "The node is taking in " + MOST_LEASES + " files. Try again shortly.");
        }
        requireResponsive(store);
        Lease lease = new Lease(new Location(id, store), token, 0);
        leased.add(lease.draft.id());
        try {
            drafts.add(lease.draft, token, node, clock.instant().plus(LEASE));
            return lease;
        } catch (RuntimeException e) {
            lease.close();
            throw e;
        }
    }

    /**
     * Takes a draft up again. Empty if another has it, or if its commit is being completed.
     *
     * @param allowed the bytes for which it has been given room
     */
    public Optional<Lease> resume(Location draft, @Nullable String token, long allowed) {
        return holding(housekeeping.readLock(), () -> take(draft, token, allowed));
    }

    /** Fails fast, so that uploads to a hung store do not use up the upload slots that other stores need. */
    private void requireResponsive(String name) {
        try {
            Store store = stores.get(name);
            if (store != null) {
                store.requireResponsive();
            }
        } catch (IOException e) {
            throw new ProblemException(ErrorCode.UNAVAILABLE, e.getMessage() + ". Try again later.", e);
        }
    }

    /** Whether the id is that of a draft whose commit has begun, and is not yet complete in the catalog. */
    public boolean isBeingCommitted(UUID id) {
        return holding(housekeeping.readLock(), () -> drafts.isBeingCommitted(id));
    }

    private Optional<Lease> take(Location draft, @Nullable String token, long allowed) {
        if (!leased.add(draft.id())) {
            return Optional.empty();
        }
        boolean taken = false;
        try {
            taken = drafts.lease(
                            List.of(draft.id()),
                            node,
                            clock.instant(),
                            clock.instant().plus(LEASE))
                    == 1;
            return taken ? Optional.of(new Lease(draft, token, allowed)) : Optional.empty();
        } finally {
            if (!taken) {
                leased.remove(draft.id());
            }
        }
    }

    /** Makes payloads of finished drafts, if the thread's transaction commits. */
    public void enlist(List<Whole> finished) throws IOException {
        if (!drafts.stage(finished)) {
            throw new IOException("A draft was given up while this node was out of touch");
        }
        for (Whole whole : finished) {
            store(whole.draft().store()).enlist(whole.id(), whole.sums().size());
        }
    }

    /** Fails unless a draft is in its store, as far as that can be told without reading it. */
    public void requireDraft(Location draft, long size) throws IOException {
        if (!store(draft.store()).holds(draft.id(), size)) {
            throw PayloadException.missing(draft.id());
        }
    }

    /** Opens a finished or synced draft, checked against its size and CRC32C. */
    public VerifiedStream openDraft(Location draft, Sums sums) throws IOException {
        return open(draft, sums.size(), sums.crc32c());
    }

    /** Opens a payload whose store is known, checked against its size and CRC32C. */
    public VerifiedStream open(Location payload, long size, String crc32c) throws IOException {
        return new VerifiedStream(store(payload.store()).open(payload.id(), 0), payload.id(), size, crc32c);
    }

    /** Opens a whole payload, checked against its size and CRC32C. */
    public VerifiedStream open(UUID id, long size, String crc32c) throws IOException {
        return new VerifiedStream(openFrom(id, 0), id, size, crc32c);
    }

    /** Opens a payload at an offset. A part cannot be checked. */
    public InputStream openFrom(UUID id, long offset) throws IOException {
        return store(payloads.storeOf(id).orElseThrow(() -> PayloadException.missing(id)))
                .open(id, offset);
    }

    /** Releases the drafts that nobody writes and no upload holds, and ends the leases that an outage has left standing. */
    public void releaseAbandonedDrafts() {
        Instant now = clock.instant();
        whereIdle(drafts.unheld(node, now), id -> drafts.release(id, node, now));
        whereIdle(drafts.leasedBy(node, now), id -> drafts.lease(List.of(id), node, now, now));
    }

    private void whereIdle(List<UUID> ids, Consumer<UUID> work) {
        for (UUID id : ids) {
            if (leased.contains(id)) {
                continue;
            }
            housekeeping.writeLock().lock();
            try {
                if (!leased.contains(id)) {
                    work.accept(id);
                }
            } finally {
                housekeeping.writeLock().unlock();
            }
        }
    }

    private static <T> T holding(Lock lock, Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** To be called several times an hour. */
    public void renewLeases() {
        holding(
                housekeeping.writeLock(),
                () -> drafts.lease(
                        List.copyOf(leased),
                        node,
                        clock.instant(),
                        clock.instant().plus(LEASE)));
    }

    /**
     * Deletes the bytes of a store's released payloads, and tells the listener of each. A payload that cannot be deleted
     * holds up no other. Each store needs a thread of its own for this, since a deletion can hang.
     *
     * @throws IOException the first failure, after all that can be deleted has been
     */
    public void deleteReleased(String store, Consumer<UUID> listener) throws IOException {
        List<IOException> failures = new ArrayList<>();
        List<UUID> page = payloads.releasedAfter(store, new UUID(0, 0), PAGE);
        while (!page.isEmpty()) {
            deleteAllThatCanBe(store, page, listener, failures);
            page = page.size() < PAGE ? List.of() : payloads.releasedAfter(store, page.get(PAGE - 1), PAGE);
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Throws only if the store as a whole cannot be reached. */
    private void deleteAllThatCanBe(String store, List<UUID> ids, Consumer<UUID> listener, List<IOException> failures)
            throws IOException {
        try {
            delete(store, ids);
            ids.forEach(listener);
        } catch (IOException e) {
            store(store).identity();
            if (ids.size() > 1) {
                for (UUID id : ids) {
                    deleteAllThatCanBe(store, List.of(id), listener, failures);
                }
            } else if (failures.isEmpty()) {
                failures.add(e);
            }
        }
    }

    private void delete(String store, List<UUID> ids) throws IOException {
        Instant start = clock.instant();
        store(store).delete(ids);
        payloads.forget(ids, Duration.between(start, clock.instant()), clock.instant());
    }

    private Store store(String name) throws IOException {
        Store store = stores.get(name);
        if (store == null) {
            throw new IOException("This node has no store named " + name);
        }
        return store;
    }

    /**
     * The sole right to write a draft. Closing it deletes the draft, unless an upload holds that, or it has been
     * committed, or recovery may still commit it.
     */
    public final class Lease implements AutoCloseable {
        private final Location draft;

        private final Room.Share share;
        private volatile boolean isCommitted;
        private volatile long expectedSize;

        private Lease(Location draft, @Nullable String token, long allowed) {
            this.draft = draft;
            this.share = room.new Share(draft, token, allowed);
            this.expectedSize = allowed;
        }

        /** Reserves room for the whole draft, or refuses with {@code store-full}. */
        public void expect(long size, long written) throws IOException {
            requireResponsive(draft.store());
            share.expect(size, written);
            expectedSize = size;
        }

        public Location draft() {
            return draft;
        }

        /** Writes on after the bytes that the checksums have seen. */
        public DraftOutput open(Checksums soFar) throws IOException {
            fence.run();
            return new DraftOutput(
                    store(draft.store()).draft(draft.id(), soFar.size(), expectedSize), soFar, share, fence);
        }

        /** Spares the closing its question to the catalog. */
        public void committed() {
            isCommitted = true;
        }

        @Override
        public void close() {
            share.close();
            try {
                if (isCommitted) {
                    return;
                }
                Instant now = clock.instant();
                if (drafts.release(draft.id(), node, now)) {
                    delete(draft.store(), List.of(draft.id()));
                } else {
                    drafts.lease(List.of(draft.id()), node, now, now);
                }
            } catch (IOException | JdbiException e) {
                LOG.warn("The draft {} is left to the sweeper: {}", draft.id(), e.toString());
            } finally {
                leased.remove(draft.id());
            }
        }
    }
}
