package dev.cloakroom.staging;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Payloads.Location;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stores, kept in step with the catalog: no byte lies in one without a record that leads to its deletion. */
public final class Staging {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);
    private static final int BLOCK = 64 * 1024;
    private static final int PAGE = 200;

    /** How long other nodes leave a draft alone after its owner has fallen silent. */
    private static final Duration LEASE = Duration.ofHours(1);

    private final Map<String, Store> stores;
    private final Payloads payloads;
    private final String node;
    private final Clock clock;
    private final Set<UUID> beingWritten = ConcurrentHashMap.newKeySet();

    public Staging(Map<String, Store> stores, Payloads payloads, String node, Clock clock) {
        this.stores = stores;
        this.payloads = payloads;
        this.node = node;
        this.clock = clock;
    }

    public Map<String, Store> stores() {
        return stores;
    }

    /** Streams a body into a draft. If that fails, nothing is left of it. */
    public Written write(String store, InputStream body, boolean withSha256) throws IOException {
        Written written = new Written(new Location(Ids.next(), store));
        try {
            written.fill(body, withSha256);
            return written;
        } catch (Throwable e) {
            written.close();
            throw e;
        }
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

    /** Releases the drafts that nobody is writing any more, and renews the lease on this node's live ones. */
    public void releaseAbandonedDrafts() {
        Instant now = clock.instant();
        for (UUID id : payloads.draftsOwnedOrExpired(node, now)) {
            if (beingWritten.contains(id)) {
                payloads.extendDraft(id, now.plus(LEASE.dividedBy(2)), now.plus(LEASE));
            } else {
                payloads.releaseDraft(id);
            }
        }
    }

    /** Deletes the bytes of every released payload, and tells the listener of each. */
    public void deleteReleased(Consumer<UUID> listener) {
        Set<String> failing = new HashSet<>();
        List<Location> page = payloads.releasedAfter(new UUID(0, 0), PAGE);
        while (!page.isEmpty()) {
            for (Location released : page) {
                try {
                    delete(released);
                    listener.accept(released.id());
                } catch (IOException e) {
                    if (failing.add(released.store())) {
                        LOG.warn("Store {} cannot delete payloads now: {}", released.store(), e.toString());
                    }
                }
            }
            page = page.size() < PAGE
                    ? List.of()
                    : payloads.releasedAfter(page.get(PAGE - 1).id(), PAGE);
        }
    }

    private void delete(Location released) throws IOException {
        store(released.store()).delete(released.id());
        payloads.forget(released.id());
    }

    private Store store(String name) throws IOException {
        Store store = stores.get(name);
        if (store == null) {
            throw new IOException("This node has no store named " + name);
        }
        return store;
    }

    /** A whole draft. Closing it deletes it, unless it has been committed or recovery may still commit it. */
    public final class Written implements AutoCloseable {
        private final Location location;
        private Store.@Nullable Draft draft;
        private Checksums.@Nullable Result checksums;

        private Written(Location location) {
            this.location = location;
        }

        public UUID id() {
            return location.id();
        }

        public Checksums.Result checksums() {
            return requireNonNull(checksums);
        }

        /** Makes it a payload if the thread's transaction commits. */
        public void enlist() throws IOException {
            if (!payloads.stage(id(), checksums().size())) {
                throw new IOException("The draft " + id() + " was given up while this node was out of touch");
            }
            requireNonNull(draft).enlist();
        }

        @Override
        public void close() {
            try {
                if (draft != null) {
                    draft.close();
                }
                if (payloads.releaseDraft(id())) {
                    delete(location);
                }
            } catch (IOException | JdbiException e) {
                LOG.warn("The draft {} is left to the sweeper: {}", id(), e.toString());
            } finally {
                beingWritten.remove(id());
            }
        }

        private void fill(InputStream body, boolean withSha256) throws IOException {
            beingWritten.add(id());
            payloads.addDraft(id(), location.store(), node, clock.instant().plus(LEASE));
            draft = store(location.store()).draft(id());
            Checksums running = new Checksums(withSha256);
            byte[] block = new byte[BLOCK];
            for (int count = body.read(block); count >= 0; count = body.read(block)) {
                running.update(block, count);
                draft.write(block, 0, count);
            }
            draft.finish();
            checksums = running.finish();
        }
    }
}
