package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.TaskMonitor;
import dev.cloakroom.notifier.TaskScheduler;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.server.config.StoreSettings;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.QuotaDao;
import dev.cloakroom.staging.DiskSpace;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.TimeLimitedStore;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.MountTable;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.staging.s3.S3Settings;
import dev.cloakroom.staging.s3.S3Store;
import dev.cloakroom.xa.TimeLimiter;
import dev.cloakroom.xa.XaCoordinator;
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
final class StoreRegistry {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

    private final XaCoordinator coordinator;
    private final DataFolder data;
    private final DataSource unsynced;
    private final DataSource enlisted;
    private final TaskScheduler scheduler;
    private final OutletFolderDao outletFolders;

    /** The {@code unsynced} and {@code enlisted} data sources are for PostgreSQL stores. */
    StoreRegistry(
            XaCoordinator coordinator,
            DataFolder data,
            DataSource unsynced,
            DataSource enlisted,
            OutletFolderDao outletFolders,
            TaskScheduler scheduler) {
        this.outletFolders = outletFolders;
        this.coordinator = coordinator;
        this.data = data;
        this.unsynced = unsynced;
        this.enlisted = enlisted;
        this.scheduler = scheduler;
    }

    /**
     * Opens the stores. Fails if a store that holds payloads has been removed or replaced, or if other nodes see
     * different stores.
     */
    Map<String, PayloadStore> openStores(
            Map<String, StoreSettings> settings, PayloadDao payloads, ClusterMembership membership) throws IOException {
        Map<String, String> inUse = payloads.storesInUse();
        for (String name : inUse.keySet()) {
            if (!settings.containsKey(name)) {
                throw new ConfigException("Store " + name
                        + " holds payloads, so it cannot be removed. Keep it in the configuration until it is empty.");
            }
        }
        Map<String, PayloadStore> stores = new LinkedHashMap<>();
        Map<String, String> identities = new HashMap<>();
        for (Map.Entry<String, StoreSettings> entry : settings.entrySet()) {
            String name = entry.getKey();
            String knownIdentity = inUse.get(name);
            PayloadStore store = ShutdownStack.runStartStep(
                    "Store " + name + " cannot be used", () -> open(name, entry.getValue(), knownIdentity == null));
            String identity = store.identity();
            if (knownIdentity != null && !knownIdentity.equals(identity)) {
                throw storeReplacedError(name, entry.getValue());
            }
            stores.put(name, store);
            identities.put("store " + name, identity);
        }
        membership.requireSameIdentities("store ", identities);
        stores.keySet().forEach(name -> payloads.recordStore(name, requireNonNull(identities.get("store " + name))));
        return stores;
    }

    /** A store in the catalog's database needs no timeout of its own, because nothing works without that database. */
    private PayloadStore open(String name, StoreSettings settings, boolean create) throws IOException {
        Path path = settings.folder();
        S3Settings bucket = settings.bucket();
        TimeLimiter limiter = new TimeLimiter("Store " + name, TimeLimiter.DEFAULT_LIMIT);
        try {
            if (path != null) {
                TransactionalFolder folder = new TransactionalFolder(path, coordinator);
                PayloadStore store = limiter.call(() -> openFolder(name, folder, create, settings.bufferSize()));
                scheduler.every(
                        CHECK_INTERVAL,
                        "abandoned files in store " + name,
                        () -> limiter.run(folder::deleteAbandonedFiles));
                return withTimeoutAndProbe(name, store, limiter);
            }
            return bucket == null
                    ? new PostgresStore(unsynced, enlisted, settings.bufferSize())
                    : withTimeoutAndProbe(
                            name, new S3Store(bucket, create, data.folder("spool"), settings.bufferSize()), limiter);
        } catch (NoSuchFileException e) {
            if (create) {
                throw e;
            }
            throw storeReplacedError(name, settings);
        }
    }

    /** Adds a timeout to the store, and a periodic probe that detects when the store hangs and when it recovers. */
    private PayloadStore withTimeoutAndProbe(String name, PayloadStore store, TimeLimiter limiter) {
        PayloadStore limited = new TimeLimitedStore(store, limiter);
        scheduler.every(CHECK_INTERVAL, "checking store " + name, limited::identity);
        return limited;
    }

    private static PayloadStore openFolder(String name, TransactionalFolder folder, boolean create, int bufferSize)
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
                DurableFiles.createFolders(path);
                DataFolder.makePrivate(path);
            }
            folder.create();
        }
        return new FolderStore(folder, bufferSize);
    }

    /** Builds the quotas and disk limits. The stores must be open. Stores on one disk share its free space. */
    static QuotaManager createQuotaManager(Supplier<Config> settings, QuotaDao quotas) throws IOException {
        Config config = settings.get();
        Map<Object, DiskSpace> volumes = new HashMap<>();
        DiskSpace dataDisk = volumes.computeIfAbsent(
                DurableFiles.device(config.data()), device -> new DiskSpace(config.data(), device));
        Map<String, QuotaManager.Limit> limits = new HashMap<>();
        for (Map.Entry<String, StoreSettings> store : config.stores().entrySet()) {
            Path folder = store.getValue().folder();
            DiskSpace volume = folder != null
                    ? volumes.computeIfAbsent(DurableFiles.device(folder), device -> new DiskSpace(folder, device))
                    : config.database() == null && store.getValue().bucket() == null ? dataDisk : null;
            limits.put(
                    store.getKey(),
                    new QuotaManager.Limit(
                            store.getValue().quota(), volume, store.getValue().minFree()));
        }
        long smallestMinFree = config.stores().values().stream()
                .mapToLong(StoreSettings::minFree)
                .min()
                .orElseThrow();
        boolean hasEmbeddedServer = config.database() == null || config.broker() == null;
        return new QuotaManager(
                limits,
                hasEmbeddedServer ? new QuotaManager.Limit(null, dataDisk, smallestMinFree) : QuotaManager.Limit.NONE,
                () -> settings.get().tokens().quotas(),
                quotas);
    }

    /**
     * Opens an outlet's folder, and adds its monitor to the shutdown stack. An unusable folder fails only this outlet's
     * deliveries.
     */
    OutletFolder openOutletFolder(
            String outlet, Path path, NodeWarnings warnings, TaskMonitor tasks, ShutdownStack shutdown) {
        OutletFolder folder =
                new OutletFolder(outlet, new TransactionalFolder(path, coordinator), outletFolders, MountTable.SYSTEM);
        OutletFolderMonitor monitor = shutdown.add(new OutletFolderMonitor(outlet, folder, warnings));
        monitor.firstCheck();
        shutdown.add(new TaskScheduler(tasks)).every(CHECK_INTERVAL, "the folder of outlet " + outlet, monitor::check);
        return folder;
    }

    private static ConfigException storeReplacedError(String name, StoreSettings settings) {
        String advice = settings.bucket() != null
                ? "Bucket " + settings.bucket().bucket()
                        + " has no .cloakroom-id. Copy that object there together with the payloads, or"
                : settings.folder() != null
                        ? settings.folder() + " has no .cloakroom folder. Mount it, or"
                        : "Restore it, or";
        return new ConfigException("Store " + name + " holds payloads, but is not where the configuration says. "
                + advice + " change the store's type and location back.");
    }
}
