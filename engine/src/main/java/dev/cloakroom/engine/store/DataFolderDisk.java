package dev.cloakroom.engine.store;

import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.sql.payload.QuotaDao;
import dev.cloakroom.staging.DiskSpace;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.folder.FolderPermissions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The node's own folder, and which of its servers keep their files on the same disk.
 *
 * @param holdsDatabase whether the catalog's database is on that disk
 * @param holdsBroker whether the broker's journal is on that disk
 */
public record DataFolderDisk(Path folder, boolean holdsDatabase, boolean holdsBroker) {
    /** Builds the quotas and disk limits. The stores must be open. Stores on one disk share its free space. */
    public QuotaManager createQuotaManager(
            Map<String, StoreSettings> stores, Supplier<Map<String, Long>> tokenQuotas, QuotaDao quotas)
            throws IOException {
        Map<Object, DiskSpace> disks = new HashMap<>();
        DiskSpace dataDisk = diskOf(folder, disks);
        Map<String, QuotaManager.Limit> limits = new HashMap<>();
        for (Map.Entry<String, StoreSettings> entry : stores.entrySet()) {
            StoreSettings store = entry.getValue();
            Optional<Path> storeFolder = store.definition().folder();
            DiskSpace disk = storeFolder.isPresent()
                    ? diskOf(storeFolder.get(), disks)
                    : holdsDatabase && store.definition().isInCatalogDatabase() ? dataDisk : null;
            limits.put(entry.getKey(), new QuotaManager.Limit(store.quota(), disk, store.minFree()));
        }
        long smallestMinFree =
                stores.values().stream().mapToLong(StoreSettings::minFree).min().orElseThrow();
        return new QuotaManager(
                limits,
                holdsDatabase || holdsBroker
                        ? new QuotaManager.Limit(null, dataDisk, smallestMinFree)
                        : QuotaManager.Limit.NONE,
                tokenQuotas,
                quotas);
    }

    /** Returns the folder for temporary files, and creates it if it is missing. */
    public static Path spoolFolder(Path dataFolder) throws IOException {
        Path spool = dataFolder.resolve("spool");
        DurableFiles.createFolders(spool);
        FolderPermissions.makePrivate(spool);
        return spool;
    }

    private static DiskSpace diskOf(Path path, Map<Object, DiskSpace> known) throws IOException {
        return known.computeIfAbsent(DurableFiles.device(path), device -> new DiskSpace(path, device));
    }
}
