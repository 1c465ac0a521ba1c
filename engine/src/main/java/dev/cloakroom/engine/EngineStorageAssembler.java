package dev.cloakroom.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.engine.backup.RestoredCatalog;
import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.cluster.SchemaUpgrade;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.outlet.OutletResources;
import dev.cloakroom.engine.outlet.TargetDatabaseRegistry;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.settings.CurrentRouting;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.engine.store.StoreRegistry;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.backup.RestoreDao;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.delivery.CleanupRecordDao;
import dev.cloakroom.sql.delivery.OutletFolderDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.staging.LayeredStore;
import dev.cloakroom.staging.QuotaManager;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.XaCoordinator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The part of an engine that needs no broker: the catalog, the cluster membership, the journal and the stores. */
record EngineStorageAssembler(
        ClusterMembership membership,
        XaCoordinator coordinator,
        Catalog catalog,
        CurrentRouting routing,
        EventJournalServices journal,
        Staging staging,
        QuotaManager quotas,
        OutletResources outletResources) {
    static EngineStorageAssembler open(
            EngineBuilder settings, BasicPluginContext.Environment environment, ShutdownStack shutdown)
            throws Exception {
        String node = environment.node();
        ConnectionPools database = requireNonNull(settings.database, "The engine needs a database");
        DataFolderDisk dataDisk = requireNonNull(settings.dataDisk, "The engine needs a data disk");
        DataSource plain = prepareCatalog(
                database, settings.restoredCatalog, requireNonNullElse(settings.checkCentralRouting, stored -> {}));

        // Heartbeats use their own connections, so that a heavy load cannot make the node look dead.
        NodeDao nodes = new NodeDao(JdbiFactory.create(database.autoCommit(2)));
        ClusterMembership membership = shutdown.add(ClusterMembership.join(nodes, node, settings.onFenced));
        shutdown.add(settings.scheduler.newGroup())
                .every(ClusterMembership.HEARTBEAT_INTERVAL, "heartbeats", membership::heartbeatAndFence);
        requireSafeSettings(plain, membership.size());

        XaCoordinator coordinator =
                new XaCoordinator(membership.instanceId(), database.autoCommit(6), settings.onFenced);
        DataSource enlisted = database.enlisted(coordinator);
        Catalog catalog = Catalog.open(plain, enlisted, node);
        CurrentRouting routing = new CurrentRouting(settings.routing.apply(catalog));
        EventJournalServices journal = EventJournalServices.start(
                settings.journal, database, node, membership, environment.clock(), settings.scheduler, shutdown);

        StoreRegistry.Resources storeResources =
                new StoreRegistry.Resources(coordinator, dataDisk.folder(), database.unsynced(8), enlisted);
        Map<String, LayeredStore> stores = new StoreRegistry(environment, storeResources, shutdown)
                .openStores(settings.stores, catalog, membership);
        QuotaManager quotas =
                dataDisk.createQuotaManager(settings.stores, () -> routing.get().tokenQuotas(), catalog.quotas());
        Staging staging = new Staging(
                stores, catalog, quotas, membership.instanceId(), membership::haltIfFenced, environment.clock());
        OutletResources outletResources = new OutletResources(
                coordinator,
                new OutletFolderDao(
                        JdbiFactory.create(plain), node, membership.instanceId().id()),
                quotas,
                new TargetDatabaseRegistry(database, coordinator, quotas, dataDisk),
                catalog.deliveredFiles(),
                new CleanupRecordDao(
                        JdbiFactory.create(plain), membership.instanceId().id()),
                dataDisk.folder());
        return new EngineStorageAssembler(
                membership, coordinator, catalog, routing, journal, staging, quotas, outletResources);
    }

    /** Checks the database's settings, upgrades its schema, and returns a connection pool for it. */
    private static DataSource prepareCatalog(
            ConnectionPools database, @Nullable String restoredCatalog, Consumer<String> checkCentral) {
        return ShutdownStack.runStartStep("The database at " + database.address() + " cannot be used", () -> {
            DataSource plain = database.autoCommit(12);
            requireSafeSettings(plain, 1);
            RestoredCatalog restored = new RestoredCatalog(new RestoreDao(JdbiFactory.create(plain)));
            Optional.ofNullable(restoredCatalog).ifPresent(restored::requireId);
            SchemaUpgrade.run(database, plain, checkCentral);
            restored.requireComplete();
            return plain;
        });
    }

    private static void requireSafeSettings(DataSource database, int nodes) {
        List<String> advice = Schema.checkServerSettings(database, nodes * ConnectionPools.MAX_TRANSACTIONS);
        if (!advice.isEmpty()) {
            throw new ConfigException(
                    "The database cannot keep Cloakroom's guarantees: " + String.join("; ", advice) + ".");
        }
    }
}
