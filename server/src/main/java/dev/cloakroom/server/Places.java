package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.server.config.StoreSettings;
import dev.cloakroom.sql.OutletFolderDao;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Quotas;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.Store;
import dev.cloakroom.staging.TimeLimitedStore;
import dev.cloakroom.staging.Volume;
import dev.cloakroom.staging.folder.Disk;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.MountTable;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.staging.s3.S3Settings;
import dev.cloakroom.staging.s3.S3Store;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** Opens the configured stores, and the folders of outlets. */
final class Places {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

    private final Coordinator coordinator;
    private final DataFolder data;
    private final DataSource unsynced;
    private final DataSource enlisted;
    private final Sweepers sweepers;
    private final OutletFolderDao outletFolders;

    /** The connections are for postgres stores. */
    Places(
            Coordinator coordinator,
            DataFolder data,
            DataSource unsynced,
            DataSource enlisted,
            OutletFolderDao outletFolders,
            Sweepers sweepers) {
        this.outletFolders = outletFolders;
        this.coordinator = coordinator;
        this.data = data;
        this.unsynced = unsynced;
        this.enlisted = enlisted;
        this.sweepers = sweepers;
    }

    /** Refuses unless every store that holds anything is still there, and is the same one, and the other nodes see the same. */
    Map<String, Store> stores(Map<String, StoreSettings> settings, Payloads payloads, Membership membership)
            throws IOException {
        Map<String, String> inUse = payloads.storesInUse();
        for (String name : inUse.keySet()) {
            if (!settings.containsKey(name)) {
                throw new ConfigException(
                        "Store " + name + " holds payloads, so it cannot be removed. Put it back until it is empty.");
            }
        }
        Map<String, Store> stores = new LinkedHashMap<>();
        Map<String, String> identities = new HashMap<>();
        for (Map.Entry<String, StoreSettings> entry : settings.entrySet()) {
            String name = entry.getKey();
            String known = inUse.get(name);
            Store store =
                    Parts.step("Store " + name + " cannot be used", () -> open(name, entry.getValue(), known == null));
            String identity = store.identity();
            if (known != null && !known.equals(identity)) {
                throw replaced(name, entry.getValue());
            }
            stores.put(name, store);
            identities.put("store " + name, identity);
        }
        membership.agree("store ", identities);
        stores.keySet().forEach(name -> payloads.recordStore(name, requireNonNull(identities.get("store " + name))));
        return stores;
    }

    /** A store in the catalog's database needs no time limit of its own: nothing goes on without that database. */
    private Store open(String name, StoreSettings settings, boolean create) throws IOException {
        Path path = settings.folder();
        S3Settings bucket = settings.bucket();
        TimeLimiter limiter = new TimeLimiter("Store " + name, TimeLimiter.DEFAULT_LIMIT);
        try {
            if (path != null) {
                TransactionalFolder folder = new TransactionalFolder(path, coordinator);
                Store store = limiter.call(() -> openFolder(name, folder, create, settings.bufferSize()));
                sweepers.every(CHECK_INTERVAL, "abandoned files in store " + name, () -> limiter.run(folder::sweep));
                return probed(name, store, limiter);
            }
            return bucket == null
                    ? new PostgresStore(unsynced, enlisted, settings.bufferSize())
                    : probed(name, new S3Store(bucket, create, data.folder("spool"), settings.bufferSize()), limiter);
        } catch (NoSuchFileException e) {
            if (create) {
                throw e;
            }
            throw replaced(name, settings);
        }
    }

    /** The regular probe finds out that the store hangs, and that it answers again. */
    private Store probed(String name, Store store, TimeLimiter limiter) {
        Store limited = new TimeLimitedStore(store, limiter);
        sweepers.every(CHECK_INTERVAL, "checking store " + name, limited::identity);
        return limited;
    }

    private static Store openFolder(String name, TransactionalFolder folder, boolean create, int bufferSize)
            throws IOException {
        Path path = folder.root();
        if (create) {
            if (Files.notExists(path.resolve(".cloakroom"))) {
                MountTable.SYSTEM.missingMountOf(path).ifPresent(point -> {
                    throw new ConfigException("Store " + name + " is in " + path + ", but nothing is mounted at "
                            + point + ", which /etc/fstab lists. Mount it, or remove that line.");
                });
            }
            if (Files.notExists(path)) {
                Disk.createFolders(path);
                DataFolder.makePrivate(path);
            }
            folder.create();
        }
        return new FolderStore(folder, bufferSize);
    }

    /** The limits of the stores, which have been opened. Stores on one disk share its room. */
    static Room room(Supplier<Config> settings, Quotas quotas) throws IOException {
        Config config = settings.get();
        Map<Object, Volume> volumes = new HashMap<>();
        Volume home = volumes.computeIfAbsent(Disk.device(config.data()), device -> new Volume(config.data(), device));
        Map<String, Room.Limit> limits = new HashMap<>();
        for (Map.Entry<String, StoreSettings> store : config.stores().entrySet()) {
            Path folder = store.getValue().folder();
            Volume volume = folder != null
                    ? volumes.computeIfAbsent(Disk.device(folder), device -> new Volume(folder, device))
                    : config.database() == null && store.getValue().bucket() == null ? home : null;
            limits.put(
                    store.getKey(),
                    new Room.Limit(
                            store.getValue().quota(), volume, store.getValue().minFree()));
        }
        long least = config.stores().values().stream()
                .mapToLong(StoreSettings::minFree)
                .min()
                .orElseThrow();
        boolean embeds = config.database() == null || config.broker() == null;
        return new Room(
                limits,
                embeds ? new Room.Limit(null, home, least) : Room.Limit.NONE,
                () -> settings.get().tokens().quotas(),
                quotas);
    }

    /** Opens an outlet's folder, and adds its monitor to the parts. One that cannot be used fails its own deliveries only. */
    OutletFolder outletFolder(String outlet, Path path, NodeWarnings warnings, TaskMonitor tasks, Parts parts) {
        OutletFolder folder =
                new OutletFolder(outlet, new TransactionalFolder(path, coordinator), outletFolders, MountTable.SYSTEM);
        OutletFolderMonitor monitor = parts.add(new OutletFolderMonitor(outlet, folder, warnings));
        monitor.firstCheck();
        parts.add(new Sweepers(tasks)).every(CHECK_INTERVAL, "the folder of outlet " + outlet, monitor::check);
        return folder;
    }

    private static ConfigException replaced(String name, StoreSettings settings) {
        String advice = settings.bucket() != null
                ? "Bucket " + settings.bucket().bucket()
                        + " lacks its .cloakroom-id. Copy that there with the payloads, or"
                : settings.folder() != null
                        ? settings.folder() + " lacks its .cloakroom. Mount it, or"
                        : "Restore it, or";
        return new ConfigException("Store " + name + " holds payloads, but is not where the configuration says. "
                + advice + " set the store's type and place as they were.");
    }
}
