package dev.cloakroom.engine.cluster;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.cluster.ConfigurationDao;
import dev.cloakroom.sql.cluster.NodeDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.xa.ConnectionPools;
import dev.cloakroom.xa.DatabaseRecovery;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Upgrades the catalog to this release's schema, whether the earlier release stopped cleanly or crashed. */
public final class SchemaUpgrade {
    private SchemaUpgrade() {}

    /** {@code checkCentral} gets the stored central configuration, if any, and throws if this release refuses it. */
    public static void run(ConnectionPools database, DataSource plain, Consumer<String> checkCentral)
            throws SQLException {
        if (!Schema.migrate(database.withoutTimeout(), () -> {
            checkCentralConfiguration(plain, checkCentral);
            recoverEarlierRelease(database, plain);
        })) {
            throw new ConfigException(
                    "The database's schema is from a later release of Cloakroom, and has not been touched. Run that release, or restore a backup.");
        }
    }

    /** Runs before the migration. The earlier release cannot start afterwards, so no node could apply a correction. */
    private static void checkCentralConfiguration(DataSource plain, Consumer<String> checkCentral) {
        try {
            new ConfigurationDao(JdbiFactory.create(plain))
                    .findLatestAfter(0)
                    .ifPresent(stored -> checkCentral.accept(stored.yaml()));
        } catch (ConfigException e) {
            throw new ConfigException(
                    e.getMessage()
                            + " The database has not been upgraded. Apply a corrected configuration with the earlier release first.");
        }
    }

    private static void recoverEarlierRelease(ConnectionPools database, DataSource plain) throws SQLException {
        NodeDao nodes = new NodeDao(JdbiFactory.create(plain));
        List<String> names = nodes.names();
        for (String name : names) {
            if (nodes.findByName(name).filter(ClusterMembership::isAlive).isPresent()) {
                throw new ConfigException(
                        "Node " + name
                                + " is running an earlier release, so the database has not been upgraded. Stop all nodes first.");
            }
        }
        names.forEach(name -> nodes.findByName(name).ifPresent(stopped -> nodes.fence(stopped.instanceId())));
        DatabaseRecovery.settle(database, plain, nodes.catalogId());
    }
}
