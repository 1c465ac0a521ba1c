package dev.cloakroom.server;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Config.StoreSettings;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Quotas;
import dev.cloakroom.staging.Room;
import dev.cloakroom.staging.Store;
import dev.cloakroom.staging.Volume;
import dev.cloakroom.staging.folder.Disk;
import dev.cloakroom.staging.folder.FolderStore;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.xa.Coordinator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the configured stores, and one transactional folder for each folder that a store or an outlet uses. */
final class Places {
    private static final Logger LOG = LoggerFactory.getLogger(Places.class);

    private final String node;
    private final Coordinator coordinator;
    private final Map<Path, TransactionalFolder> folders = new LinkedHashMap<>();

    Places(String node, Coordinator coordinator) {
        this.node = node;
        this.coordinator = coordinator;
    }

    /** Refuses unless every store that holds anything is still there, and is the same one. */
    Map<String, Store> stores(Map<String, StoreSettings> settings, Store postgres, Payloads payloads)
            throws IOException {
        Map<String, String> inUse = payloads.storesInUse();
        for (String name : inUse.keySet()) {
            if (!settings.containsKey(name)) {
                throw new ConfigException(
                        "Store " + name + " holds payloads, so it cannot be removed. Put it back until it is empty.");
            }
        }
        Map<String, Store> stores = new LinkedHashMap<>();
        for (Map.Entry<String, StoreSettings> entry : settings.entrySet()) {
            String name = entry.getKey();
            String known = inUse.get(name);
            Store store;
            try {
                Path path = entry.getValue().folder();
                store = path == null ? postgres : new FolderStore(storeFolder(path, known == null));
            } catch (NoSuchFileException e) {
                throw replaced(name);
            }
            if (known != null && !known.equals(store.identity())) {
                throw replaced(name);
            }
            payloads.recordStore(name, store.identity());
            stores.put(name, store);
        }
        return stores;
    }

    /** The limits of the stores, which have been opened. Stores on one disk share its room. */
    static Room room(Config config, Quotas quotas) throws IOException {
        Map<Object, Volume> volumes = new HashMap<>();
        Volume home = volumes.computeIfAbsent(Disk.device(config.data()), device -> new Volume(config.data(), device));
        Map<String, Room.Limit> limits = new HashMap<>();
        for (Map.Entry<String, StoreSettings> store : config.stores().entrySet()) {
            Path folder = store.getValue().folder();
            Volume volume = folder != null
                    ? volumes.computeIfAbsent(Disk.device(folder), device -> new Volume(folder, device))
                    : config.database() == null ? home : null;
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
                config.tokens().quotas(),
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
                    .orElseGet(() ->
                            folders.computeIfAbsent(path, absent -> new TransactionalFolder(path, node, coordinator)));
        }
    }

    Collection<TransactionalFolder> folders() {
        return folders.values();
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
        TransactionalFolder folder =
                folders.computeIfAbsent(path.toRealPath(), real -> new TransactionalFolder(path, node, coordinator));
        if (create) {
            folder.adopt();
        }
        return folder;
    }

    private static ConfigException replaced(String store) {
        return new ConfigException(
                "Store " + store
                        + " holds payloads, but is not where the configuration says. Mount it, or set its type and path as they were.");
    }
}
