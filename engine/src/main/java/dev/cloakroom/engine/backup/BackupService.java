package dev.cloakroom.engine.backup;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.backup.RunningBackup;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.backup.BackupDao;
import dev.cloakroom.sql.backup.CatalogSnapshot;
import dev.cloakroom.sql.payload.EncryptionDao;
import dev.cloakroom.staging.StoredPayloadCopier;
import dev.cloakroom.staging.encryption.EncryptedStore;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.commons.io.output.ProxyOutputStream;

/**
 * The node's side of a backup. A client begins one, reads the catalog, reads the payloads that it lacks, and ends it. All state is in
 * the catalog, so each call can go to any node.
 */
public final class BackupService {
    /** A backup that transfers nothing for this long has ended, and holds no payload. */
    public static final Duration IDLE_TIMEOUT = Duration.ofMinutes(10);

    private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(30);

    /** This is longer than other nodes need to recover the transactions of a node that has died. */
    private static final Duration IN_DOUBT_WAIT = Duration.ofSeconds(40);

    private static final Duration COMMIT_WAIT = Duration.ofSeconds(3);

    private final Catalog catalog;
    private final BackupDao backups;
    private final DataSource database;
    private final Map<String, PayloadStore> stores;
    private final AuditLog audit;
    private final Clock clock;

    /** The database's connections must have no timeout. */
    public BackupService(
            Catalog catalog, DataSource database, Map<String, PayloadStore> stores, AuditLog audit, Clock clock) {
        this.catalog = catalog;
        this.backups = catalog.backups();
        this.database = database;
        this.stores = stores;
        this.audit = audit;
        this.clock = clock;
    }

    /** Begins a backup. When this returns, every message that had been accepted is visible in the catalog. */
    public RunningBackup begin(Actor actor) throws InterruptedException {
        RunningBackup backup = new RunningBackup(Ids.next(), catalog.nodes().catalogId(), clock.instant());
        awaitPreparedBranches();
        audit.add(audit.entry(actor, "backup-started", "Began backup " + backup.id() + "."));
        backups.add(backup.id(), actor.name(), clock.instant().plus(IDLE_TIMEOUT));
        return backup;
    }

    /** Only the caller whom the audit log names for a backup may read it. */
    public void requireOwner(UUID backup, Actor actor) {
        if (backups.wasBegunByAnother(backup, actor.name())) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE, "Backup " + backup + " was begun by another caller. Begin your own.");
        }
    }

    /** Takes the backup's snapshot, and writes it as a ZIP file. A backup has only one snapshot. */
    public void writeCatalog(UUID backup, OutputStream out) throws IOException, SQLException, InterruptedException {
        OutputStream renewing = renewing(backup, out);
        try (CatalogSnapshot snapshot = new CatalogSnapshot(database)) {
            if (!backups.holdUpTo(backup, snapshot.lastPayload())) {
                throw new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "The catalog of backup " + backup + " has already been read. Begin another backup.");
            }
            snapshot.writeTo(renewing, awaitEnd(snapshot.committingTransactions()), this::storedSize);
        }
    }

    /** Writes a payload as it is stored, and fails if it does not have the size and the checksum that the snapshot lists. */
    public void writePayload(UUID backup, UUID id, long size, String crc32c, OutputStream out) throws IOException {
        OutputStream renewing = renewing(backup, out);
        try {
            String store = backups.storeOf(id).orElseThrow(() -> PayloadException.missing(id));
            StoredPayloadCopier.copy(requireNonNull(stores.get(store)), id, size, crc32c, renewing);
        } catch (PayloadException e) {
            // If the backup has just ended, the payload was rightly deleted.
            renewIfDue(backup);
            throw e;
        }
    }

    /** Ends a backup. A backup that has already ended is left as it is. */
    public void end(UUID backup, boolean isFinished, Actor actor) {
        if (backups.delete(backup)) {
            audit.add(
                    isFinished
                            ? audit.entry(actor, "backup-finished", "Finished backup " + backup + ".")
                            : audit.warning(actor, "backup-cancelled", "Cancelled backup " + backup + "."));
        }
    }

    /** Ends the backups whose client has disappeared. A background task calls this. */
    public void endIdle() {
        for (UUID backup : backups.deleteExpired(clock.instant())) {
            audit.add(audit.warning(
                    audit.thisNode(),
                    "backup-cancelled",
                    "Cancelled backup " + backup + ", which had transferred nothing for " + IDLE_TIMEOUT.toMinutes()
                            + " minutes."));
        }
    }

    /** A sender is told of success even if the catalog's branch is left to recovery. A snapshot would not see that message yet. */
    private void awaitPreparedBranches() throws InterruptedException {
        Set<String> waiting = new HashSet<>(backups.preparedBranches());
        long deadline = System.nanoTime() + IN_DOUBT_WAIT.toNanos();
        while (!waiting.isEmpty()) {
            if (System.nanoTime() - deadline > 0) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE,
                        "The backup cannot begin, because a transaction is in doubt in the database. Run cloakroom check.");
            }
            Thread.sleep(20);
            waiting.retainAll(backups.preparedBranches());
        }
    }

    /** Returns the transactions that do not end soon. A restore repeats their deliveries. */
    private List<String> awaitEnd(List<String> transactions) throws InterruptedException {
        long deadline = System.nanoTime() + COMMIT_WAIT.toNanos();
        List<String> unfinished = transactions;
        while (!unfinished.isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(20);
            unfinished = backups.filterUnfinished(unfinished);
        }
        return unfinished;
    }

    private long storedSize(String store, String key, EncryptionDao.PartStart last, long size) throws IOException {
        if (!(stores.get(store) instanceof EncryptedStore encrypted)) {
            throw new IOException("This node has no keys for store " + store);
        }
        return encrypted.keys().require(key).storedEnd(last, size);
    }

    private OutputStream renewing(UUID backup, OutputStream out) {
        renewIfDue(backup);
        return new ProxyOutputStream(out) {
            private Instant checkedAt = clock.instant();

            @Override
            protected void beforeWrite(int count) {
                if (clock.instant().isAfter(checkedAt.plus(RENEWAL_INTERVAL))) {
                    renewIfDue(backup);
                    checkedAt = clock.instant();
                }
            }
        };
    }

    /** Throws if the backup has ended. */
    private void renewIfDue(UUID backup) {
        Instant next = clock.instant().plus(IDLE_TIMEOUT);
        if (backups.expiryOf(backup)
                .filter(expiry -> expiry.isAfter(next.minus(RENEWAL_INTERVAL)) || backups.renew(backup, next))
                .isEmpty()) {
            throw new ProblemException(
                    ErrorCode.NOT_FOUND,
                    "Backup " + backup + " is not running. It ends if it transfers nothing for "
                            + IDLE_TIMEOUT.toMinutes()
                            + " minutes. Run the backup again, which keeps what was copied.");
        }
    }
}
