package dev.cloakroom.staging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.QuotaDao;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps stores and tokens within their quotas, and keeps disks from filling up. New uploads stop when free space falls
 * to {@code minFree}, running uploads at half of that, and copies into an outlet's folder at a quarter. The rest is
 * kept for the database and the broker, which are needed to free any space.
 */
public final class QuotaManager {
    private static final long MIB = 1 << 20;

    private final Map<String, Limit> stores;
    private final Limit dataFolderLimit;
    private final Supplier<Map<String, Long>> tokenQuotas;
    private final QuotaDao quotas;

    private final Map<String, PendingBytes> pendingByStore = new ConcurrentHashMap<>();

    private record PendingBytes(long bytes, long at) {}

    /** The limits of one store or disk. {@code diskSpace} is null if the node cannot see the disk. */
    public record Limit(@Nullable Long quota, @Nullable DiskSpace diskSpace, long minFree) {
        public static final Limit NONE = new Limit(null, null, 0);
    }

    /** A store's limits and disk usage. A value is null if there is no such limit, or the node cannot see the disk. */
    public record Space(
            @Nullable Long quota,
            @Nullable Long diskSize,
            @Nullable Long diskFree,
            @Nullable Long minFree) {}

    /** {@code dataFolderLimit} applies to the disk of the embedded database and broker. */
    public QuotaManager(
            Map<String, Limit> stores,
            Limit dataFolderLimit,
            Supplier<Map<String, Long>> tokenQuotas,
            QuotaDao quotas) {
        this.stores = stores;
        this.dataFolderLimit = dataFolderLimit;
        this.tokenQuotas = tokenQuotas;
        this.quotas = quotas;
    }

    boolean isDataDiskAboveMinFree() {
        try {
            return dataFolderLimit.diskSpace() == null
                    || dataFolderLimit.diskSpace().freeBytes() >= dataFolderLimit.minFree();
        } catch (IOException e) {
            return false;
        }
    }

    boolean hasQuota(String store, @Nullable String token) {
        return stores.getOrDefault(store, Limit.NONE).quota() != null
                || (token != null && tokenQuotas.get().containsKey(token));
    }

    public Space space(String store, boolean isReachable) {
        Limit limit = stores.getOrDefault(store, Limit.NONE);
        return Optional.ofNullable(limit.diskSpace())
                .filter(diskSpace -> isReachable)
                .flatMap(DiskSpace::sizeAndFree)
                .map(disk -> new Space(limit.quota(), disk.size(), disk.free(), limit.minFree()))
                .orElse(new Space(limit.quota(), null, null, null));
    }

    /** Returns the bytes that count against the quota of each store that has one. */
    public Map<String, Long> quotaUsage() {
        Map<String, Long> usage = new HashMap<>();
        stores.forEach((name, limit) -> {
            if (limit.quota() != null) {
                usage.put(name, 0L);
            }
        });
        if (!usage.isEmpty()) {
            quotas.usedByStore().forEach(usage::replace);
        }
        return usage;
    }

    /**
     * Reserves disk space for a copy into a folder, and returns the stream to write the copy to. Closing that stream
     * frees the reservation, and does not close {@code copy}.
     */
    public OutputStream reserveForCopy(Path folder, long size, OutputStream copy) throws IOException {
        for (Limit limit : Stream.concat(Stream.of(dataFolderLimit), stores.values().stream())
                .toList()) {
            DiskSpace diskSpace = limit.diskSpace();
            if (diskSpace != null && diskSpace.contains(folder)) {
                DiskSpace.DiskReservation diskReservation = diskSpace.new DiskReservation();
                if (diskReservation.reserve(size, size, limit.minFree() / 4) < 0) {
                    throw new IOException("The folder shares its disk with the node, and " + size
                            + " more bytes would leave too little free space");
                }
                return new ProxyOutputStream(copy) {
                    @Override
                    protected void afterWrite(int count) {
                        diskReservation.recordWritten(count);
                    }

                    @Override
                    public void close() {
                        diskReservation.close();
                    }
                };
            }
        }
        return CloseShieldOutputStream.wrap(copy);
    }

    /** The space that is reserved for one draft while one thread writes it. A lack of space is {@code store-full}. */
    final class QuotaReservation implements AutoCloseable {
        private final PayloadDao.Location draft;
        private final @Nullable String token;
        private final Limit limit;
        private final DiskSpace.@Nullable DiskReservation diskReservation;
        private long allowed;
        private long lastCheckedSize;

        /** {@code allowed} is the number of bytes that were reserved earlier, if the draft is being resumed. */
        QuotaReservation(PayloadDao.Location draft, @Nullable String token, long allowed) {
            this.draft = draft;
            this.token = token;
            this.limit = stores.getOrDefault(draft.store(), Limit.NONE);
            this.diskReservation = limit.diskSpace() == null ? null : limit.diskSpace().new DiskReservation();
            this.allowed = allowed;
        }

        void reserveTotal(long size, long written) throws IOException {
            if (size > allowed || size == 0) {
                reserve(size, size, written);
            }
        }

        void beforeWrite(long written, int count) throws IOException {
            long size = written + count;
            if (size > allowed) {
                reserve(size, size + Math.max(MIB / 16, Math.min(size / 4, 64 * MIB)), written);
            }
            if (size - lastCheckedSize >= MIB) {
                lastCheckedSize = size;
                requireFree(limit, 2);
            }
            if (diskReservation != null) {
                diskReservation.recordWritten(count);
            }
        }

        /** Frees the space that a draft of unknown length reserved beyond its final size. */
        void shrinkTo(long size) {
            if (size < allowed && hasQuota()) {
                allowed = quotas.reserve(draft.id(), used -> size);
            }
            close();
        }

        @Override
        public void close() {
            if (diskReservation != null) {
                diskReservation.close();
            }
        }

        private void reserve(long min, long max, long written) throws IOException {
            long size = max;
            if (diskReservation != null) {
                long more = diskReservation.reserve(min - written, max - written, limit.minFree() + pendingBytes(max));
                if (more < 0) {
                    throw storeFull("The disk of store " + draft.store() + " has no space for " + min
                            + " bytes above its minFree of " + limit.minFree() + ". It has "
                            + requireNonNull(limit.diskSpace()).freeBytes()
                            + " bytes free, some of which may be reserved by running uploads");
                }
                size = written + more;
            }
            requireFree(dataFolderLimit, 2);
            long wanted = size;
            allowed = hasQuota() ? quotas.reserve(draft.id(), used -> withinQuotas(used, min, wanted)) : size;
        }

        /**
         * Returns the bytes that resumable uploads have reserved on the draft's disk, and not yet written. A small
         * upload may use a value that is up to one second old.
         */
        private long pendingBytes(long size) {
            PendingBytes cached = pendingByStore.get(draft.store());
            if (size > MIB || cached == null || System.nanoTime() - cached.at() > TimeUnit.SECONDS.toNanos(1)) {
                cached = new PendingBytes(quotas.outstandingBytes(storesOnSameDisk()), System.nanoTime());
                pendingByStore.put(draft.store(), cached);
            }
            return cached.bytes();
        }

        private long withinQuotas(QuotaDao.QuotaUsage used, long min, long max) {
            long storeAvailable = requireNonNullElse(limit.quota(), Long.MAX_VALUE) - used.storeBytes();
            long tokenAvailable =
                    tokenQuotas.get().getOrDefault(requireNonNullElse(token, ""), Long.MAX_VALUE) - used.tokenBytes();
            long available = Math.min(storeAvailable, tokenAvailable);
            if (available < min) {
                throw storeFull("The quota of " + (storeAvailable < min ? "store " + draft.store() : "token " + token)
                        + " has "
                        + Math.max(available, 0) + " bytes left of "
                        + (storeAvailable < min
                                ? storeAvailable + used.storeBytes()
                                : tokenAvailable + used.tokenBytes())
                        + ", and the upload needs " + min + " or more");
            }
            return available >= max ? max : min;
        }

        private boolean hasQuota() {
            return QuotaManager.this.hasQuota(draft.store(), token);
        }

        private List<String> storesOnSameDisk() {
            return stores.entrySet().stream()
                    .filter(store -> Objects.equals(store.getValue().diskSpace(), limit.diskSpace()))
                    .map(Map.Entry::getKey)
                    .toList();
        }

        private void requireFree(Limit diskLimit, int divisor) throws IOException {
            if (diskLimit.diskSpace() != null && diskLimit.diskSpace().freeBytes() < diskLimit.minFree() / divisor) {
                throw storeFull("The disk of "
                        + (diskLimit.equals(dataFolderLimit) ? "the data folder" : "store " + draft.store())
                        + " is nearly full");
            }
        }
    }

    private static ProblemException storeFull(String cause) {
        return new ProblemException(
                ErrorCode.STORE_FULL,
                cause
                        + ". To free space, deliver or terminate payloads (including kept ones) or cancel unfinished uploads."
                        + " You can also change the limit.");
    }
}
