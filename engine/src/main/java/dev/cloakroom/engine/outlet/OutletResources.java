package dev.cloakroom.engine.outlet;

import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.sql.delivery.CleanupRecordDao;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.folder.MountTable;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.staging.folder.TransactionalFolder;
import dev.cloakroom.xa.XaCoordinator;
import java.nio.file.Path;

/** The objects from which outlets' transactional folders and databases are created. */
public record OutletResources(
        XaCoordinator coordinator,
        OutletFolderDao folderRecords,
        QuotaManager quotas,
        TargetDatabaseRegistry databases,
        DeliveredFiles deliveredFiles,
        CleanupRecordDao cleanupRecords,
        Path dataFolder) {
    OutletFolder folder(String outlet, Path path) {
        return new OutletFolder(
                outlet, new TransactionalFolder(path, coordinator), folderRecords, MountTable.SYSTEM, quotas);
    }
}
