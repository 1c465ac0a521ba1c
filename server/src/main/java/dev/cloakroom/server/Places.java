package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.server.config.StoreSettings;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Quotas;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.Store;
import dev.cloakroom.staging.Volume;
import dev.cloakroom.staging.folder.Disk;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.staging.s3.S3Store;
import dev.cloakroom.xa.Coordinator;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the configured stores, and one transactional folder for each folder that a store or an outlet uses. */
final class Places {
    private static final Logger LOG = LoggerFactory.getLogger(Places.class);

    private final Coordinator coordinator;
    private final DataFolder data;
    private final DataSource unsynced;
    private final DataSource enlisted;
    private final Sweepers sweepers;
    private final Map<Path, TransactionalFolder> folders = new LinkedHashMap<>();

    /** The connections are for postgres stores. */
    Places(Coordinator coordinator, DataFolder data, DataSource unsynced, DataSource enlisted, Sweepers sweepers) {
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

    private Store open(String name, StoreSettings settings, boolean create) throws IOException {
        try {
            if (settings.folder() != null) {
                return new FolderStore(storeFolder(settings.folder(), create), settings.bufferSize());
            }
            return settings.bucket() == null
                    ? new PostgresStore(unsynced, enlisted, settings.bufferSize())
                    : new S3Store(settings.bucket(), create, data.folder("spool"), settings.bufferSize());
        } catch (NoSuchFileException e) {
            throw replaced(name, settings);
        }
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

    /** One that cannot be created fails its own deliveries, and no others. */
    TransactionalFolder outletFolder(Path path) {
        try {
            return folder(path, true);
        } catch (IOException e) {
            LOG.warn("The folder {} cannot be used, and its deliveries will wait: {}", path, Faults.describe(e));
            return folders.values().stream()
                    .filter(folder -> folder.root().equals(path))
                    .findFirst()
                    .orElseGet(() -> folders.computeIfAbsent(path, this::swept));
        }
    }

    private TransactionalFolder swept(Path path) {
        TransactionalFolder folder = new TransactionalFolder(path, coordinator);
        sweepers.every(Duration.ofSeconds(2), "abandoned files in " + path, folder::sweep);
        return folder;
    }

    private TransactionalFolder storeFolder(Path path, boolean create) throws IOException {
        if (create && Files.notExists(path)) {
            Disk.createFolders(path);
            DataFolder.makePrivate(path);
        }
        return folder(path, create);
    }

    private TransactionalFolder folder(Path path, boolean create) throws IOException {
        if (create) {
            Disk.createFolders(path);
        }
        TransactionalFolder folder = folders.computeIfAbsent(path.toRealPath(), real -> swept(path));
        if (create) {
            folder.adopt();
        }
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
