package dev.cloakroom.engine.backup;

import dev.cloakroom.notifier.repair.QueueReconciler;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.receive.ClientTransactions;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.sql.backup.RestoreDao;
import jakarta.jms.JMSException;
import java.util.Optional;
import java.util.UUID;

/** What a node does at its start if its catalog was restored from a backup. The checks run before anything is recovered or deleted. */
public record RestoredCatalog(RestoreDao restores) {
    /** Fails if the data folder was restored together with another catalog. It must run before a schema upgrade. */
    public void requireId(String expected) {
        if (restores.catalogId().filter(expected::equals).isEmpty()) {
            throw new ConfigException(
                    "This node's data folder was restored from a backup, but the database does not have the restored catalog."
                            + " It may be the original's, and has not been touched. Configure the database that cloakroom restore has filled."
                            + " If the restore was interrupted, empty the data folder, the database and the stores, and run it again.");
        }
    }

    public void requireComplete() {
        if (restores.progress() == RestoreDao.Progress.COPYING) {
            throw new ConfigException(
                    "A restore into this database is running, or was interrupted. If it was interrupted, empty the data folder,"
                            + " the database and the stores, and run cloakroom restore again.");
        }
    }

    /** Gives an unused broker the catalog's identity, and fails if the broker has another. */
    public void requireOwnBroker(QueueAdmin broker) throws JMSException {
        Optional<UUID> own = restores.brokerIdentity();
        if (own.isPresent() && !broker.claim(own.get())) {
            throw new ConfigException(
                    "This installation was restored from a backup, and its broker belongs to another one, probably the original."
                            + " The broker has not been touched. Use another broker. If the original is gone for good, delete its queues from"
                            + " the broker instead, including cloakroom.broker.");
        }
    }

    /** At the first start, rolls back the open client transactions and publishes the placeholders. It is safe to repeat. */
    public void finish(ClientTransactions transactions, QueueReconciler queues) throws JMSException {
        if (restores.progress() == RestoreDao.Progress.COPIED) {
            transactions.expireIdle();
            queues.republishAll();
            restores.markStarted();
        }
    }
}
