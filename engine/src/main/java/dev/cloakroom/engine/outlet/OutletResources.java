package dev.cloakroom.engine.outlet;

/** What a node needs in order to give outlets their transactional folders and databases. */
public record OutletResources(
        XaCoordinator coordinator,
        OutletFolderDao folderRecords,
        QuotaManager quotas,
        TargetDatabaseRegistry databases,
        DeliveredFiles deliveredFiles) {
    OutletFolder folder(String outlet, Path path) {
        return new OutletFolder(outlet, new TransactionalFolder(path, coordinator), folderRecords, MountTable.SYSTEM, quotas);
    }
}
