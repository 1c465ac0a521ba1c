package dev.cloakroom.staging;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Quotas;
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
 * Keeps stores and tokens within their quotas, and disks from filling up. New uploads stop at {@code minFree}, those
 * that are under way at half of it, and copies into an outlet's folder at a quarter. The rest is for the database and
 * the broker, without which nothing could be freed.
 */
public final class Room {
    private static final long MIB = 1 << 20;

    private final Map<String, Limit> stores;
    private final Limit home;
    private final Supplier<Map<String, Long>> tokenQuotas;
    private final Quotas quotas;

    private final Map<String, Reserved> reserved = new ConcurrentHashMap<>();

    private record Reserved(long bytes, long at) {}

    /** The volume is null where the node cannot see the disk. */
    public record Limit(@Nullable Long quota, @Nullable Volume volume, long minFree) {
        public static final Limit NONE = new Limit(null, null, 0);
    }

    /** What bounds a store. Each is null where it has no such bound, or its disk cannot be seen. */
    public record Space(
            @Nullable Long quota,
            @Nullable Long diskSize,
            @Nullable Long diskFree,
            @Nullable Long minFree) {}

    /** The limit {@code home} is that of the disk of the embedded database and broker. */
    public Room(Map<String, Limit> stores, Limit home, Supplier<Map<String, Long>> tokenQuotas, Quotas quotas) {
        this.stores = stores;
        this.home = home;
        this.tokenQuotas = tokenQuotas;
        this.quotas = quotas;
    }

    public Space space(String store, boolean isReachable) {
        Limit limit = stores.getOrDefault(store, Limit.NONE);
        return Optional.ofNullable(limit.volume())
                .filter(volume -> isReachable)
                .flatMap(Volume::sizeAndFree)
                .map(disk -> new Space(limit.quota(), disk.size(), disk.free(), limit.minFree()))
                .orElse(new Space(limit.quota(), null, null, null));
    }

    /** What counts against each store's quota, for those that have one. */
    public Map<String, Long> quotasTaken() {
        Map<String, Long> taken = new HashMap<>();
        stores.forEach((name, limit) -> {
            if (limit.quota() != null) {
                taken.put(name, 0L);
            }
        });
        if (!taken.isEmpty()) {
            quotas.takenByStore().forEach(taken::replace);
        }
        return taken;
    }

    /** The way to a copy in a folder, once there is room for it. Closing it closes nothing else. */
    public OutputStream forCopy(Path folder, long size, OutputStream copy) throws IOException {
        for (Limit limit :
                Stream.concat(Stream.of(home), stores.values().stream()).toList()) {
            Volume volume = limit.volume();
            if (volume != null && volume.has(folder)) {
                Volume.Promise promise = volume.new Promise();
                if (promise.raise(size, size, limit.minFree() / 4) < 0) {
                    throw new IOException(
                            "It shares its disk with the node, which " + size + " more bytes would leave too full");
                }
                return new ProxyOutputStream(copy) {
                    @Override
                    protected void afterWrite(int count) {
                        promise.wrote(count);
                    }

                    @Override
                    public void close() {
                        promise.close();
                    }
                };
            }
        }
        return CloseShieldOutputStream.wrap(copy);
    }

    /** The room of one draft, while one thread writes it. It refuses with {@code store-full}. */
    final class Share implements AutoCloseable {
        private final Payloads.Location draft;
        private final @Nullable String token;
        private final Limit limit;
        private final Volume.@Nullable Promise promise;
        private long allowed;
        private long lookedAt;

        /** A draft that is taken up again has been allowed some bytes before. */
        Share(Payloads.Location draft, @Nullable String token, long allowed) {
            this.draft = draft;
            this.token = token;
            this.limit = stores.getOrDefault(draft.store(), Limit.NONE);
            this.promise = limit.volume() == null ? null : limit.volume().new Promise();
            this.allowed = allowed;
        }

        void expect(long size, long written) throws IOException {
            if (size > allowed || size == 0) {
                reserve(size, size, written);
            }
        }

        void beforeWrite(long written, int count) throws IOException {
            long size = written + count;
            if (size > allowed) {
                reserve(size, size + Math.max(MIB / 16, Math.min(size / 4, 64 * MIB)), written);
            }
            if (size - lookedAt >= MIB) {
                lookedAt = size;
                requireFree(limit, 2);
            }
            if (promise != null) {
                promise.wrote(count);
            }
        }

        /** Gives back what a draft of unknown length had reserved beyond its end. */
        void end(long size) {
            if (size < allowed && hasQuota()) {
                allowed = quotas.reserve(draft.id(), used -> size);
            }
            close();
        }

        @Override
        public void close() {
            if (promise != null) {
                promise.close();
            }
        }

        private void reserve(long least, long most, long written) throws IOException {
            long size = most;
            if (promise != null) {
                long more = promise.raise(least - written, most - written, limit.minFree() + stillToCome(most));
                if (more < 0) {
                    throw full("The disk of store " + draft.store() + " has no room for " + least
                            + " bytes above its minFree of " + limit.minFree() + ". It has "
                            + requireNonNull(limit.volume()).free()
                            + " free, of which running uploads may have reserved some");
                }
                size = written + more;
            }
            requireFree(home, 2);
            long wanted = size;
            allowed = hasQuota() ? quotas.reserve(draft.id(), used -> withinQuotas(used, least, wanted)) : size;
        }

        /** What resumable uploads have reserved on its disk. For a small upload, a figure that is a second old will do. */
        private long stillToCome(long size) {
            Reserved known = reserved.get(draft.store());
            if (size > MIB || known == null || System.nanoTime() - known.at() > TimeUnit.SECONDS.toNanos(1)) {
                known = new Reserved(quotas.stillToCome(onTheSameVolume()), System.nanoTime());
                reserved.put(draft.store(), known);
            }
            return known.bytes();
        }

        private long withinQuotas(Quotas.Used used, long least, long most) {
            long inStore = requireNonNullElse(limit.quota(), Long.MAX_VALUE) - used.ofStore();
            long ofToken =
                    tokenQuotas.get().getOrDefault(requireNonNullElse(token, ""), Long.MAX_VALUE) - used.ofToken();
            long room = Math.min(inStore, ofToken);
            if (room < least) {
                throw full("The quota of " + (inStore < least ? "store " + draft.store() : "token " + token) + " has "
                        + Math.max(room, 0) + " bytes left of "
                        + (inStore < least ? inStore + used.ofStore() : ofToken + used.ofToken())
                        + ", and the upload needs " + least + " or more");
            }
            return room >= most ? most : least;
        }

        private boolean hasQuota() {
            return limit.quota() != null || (token != null && tokenQuotas.get().containsKey(token));
        }

        private List<String> onTheSameVolume() {
            return stores.entrySet().stream()
                    .filter(store -> Objects.equals(store.getValue().volume(), limit.volume()))
                    .map(Map.Entry::getKey)
                    .toList();
        }

        private void requireFree(Limit of, int fraction) throws IOException {
            if (of.volume() != null && of.volume().free() < of.minFree() / fraction) {
                throw full("The disk of " + (of.equals(home) ? "the data folder" : "store " + draft.store())
                        + " is nearly full");
            }
        }
    }

    private static ProblemException full(String cause) {
        return new ProblemException(
                ErrorCode.STORE_FULL,
                cause
                        + ". Free some by having payloads delivered or terminated, kept ones included, or unfinished uploads given up, or change the limit.");
    }
}
