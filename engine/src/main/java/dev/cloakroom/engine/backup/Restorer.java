package dev.cloakroom.engine.backup;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.journal.JournalRetention;
import dev.cloakroom.journal.audit.Actor;
import dev.cloakroom.journal.audit.AuditLog;
import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.protocol.backup.BackupPayload;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.backup.DumpContents;
import dev.cloakroom.sql.backup.RestoreDao;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.EventDao;
import dev.cloakroom.xa.ConnectionPools;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jdbi.v3.core.Jdbi;

/**
 * Restores a backup into an empty database and empty stores. It never writes to a store or a database that has data. If it fails, it
 * removes what it has written. If it is killed, the catalog stays marked as incomplete, and no node starts on it.
 */
public final class Restorer {
    private final BackupReader backup;
    private final ConnectionPools database;
    private final Map<String, StoreSettings> settings;
    private final Path dataFolder;
    private final Clock clock;
    private final Map<String, PayloadStore> stores = new LinkedHashMap<>();
    private final List<RestoreStoreContext> contexts = new ArrayList<>();

    public Restorer(
            BackupReader backup,
            ConnectionPools database,
            Map<String, StoreSettings> settings,
            Path dataFolder,
            Clock clock) {
        this.backup = backup;
        this.database = database;
        this.settings = settings;
        this.dataFolder = dataFolder;
        this.clock = clock;
    }

    /**
     * Runs the restore.
     *
     * @param catalogId the identity of the restored installation
     * @param outlets the outlets to pause, besides those that the original had
     */
    public RestoreDao.OpenWork restore(String catalogId, Collection<String> outlets, Actor actor)
            throws IOException, SQLException {
        DataSource connections = database.withoutTimeout();
        RestoreDao restores = new RestoreDao(JdbiFactory.create(connections));
        requireEmptyDatabase(connections, restores);
        DataSource storeConnections = database.unsynced(4);
        settings.keySet()
                .forEach(name -> contexts.add(new RestoreStoreContext(name, storeConnections, dataFolder, clock)));
        DumpContents contents = backup.dump().contents();
        Set<String> originalStores = contents.stores().stream()
                .map(DumpContents.Store::identity)
                // Every database has this store, so it does not identify the original's.
                .filter(identity -> !identity.equals("postgres"))
                .collect(Collectors.toSet());
        for (RestoreStoreContext context : contexts) {
            requireUnused(context, originalStores);
        }
        try {
            loadCatalog(connections, catalogId);
            Map<String, String> identities = createStores(restores.formerStores());
            backup.forEachIntactPayload(this::copy);
            for (RestoreStoreContext context : contexts) {
                context.sync();
            }
            RestoreDao.OpenWork work = restores.finish(
                    contents.unfinishedTransactions(), outlets, identities, originalStores, clock.instant());
            recordInAuditLog(connections, actor);
            return work;
        } catch (IOException | SQLException | RuntimeException e) {
            undo(restores, e);
            throw e;
        }
    }

    private void requireEmptyDatabase(DataSource connections, RestoreDao restores) {
        if (!restores.isSchemaEmpty()) {
            throw new ConfigException("The database at " + database.address()
                    + " already has tables in the schema cloakroom, and has not been touched."
                    + " Restore into an empty database.");
        }
        List<String> advice = Schema.checkServerSettings(connections, ConnectionPools.MAX_TRANSACTIONS);
        if (!advice.isEmpty()) {
            throw new ConfigException(
                    "The database cannot keep Cloakroom's guarantees: " + String.join("; ", advice) + ".");
        }
    }

    private void requireUnused(RestoreStoreContext context, Set<String> originalStores) throws IOException {
        StoreDefinition definition =
                requireNonNull(settings.get(context.name())).definition();
        if (definition.isInCatalogDatabase()) {
            return;
        }
        PayloadStore existing;
        try {
            existing = definition.open(context, false);
        } catch (NoSuchFileException hasNoStoreYet) {
            return;
        }
        String subject = "Store " + context.name()
                + definition.location().map(place -> " at " + place).orElse("");
        if (originalStores.contains(existing.identity())) {
            throw new ConfigException(
                    subject + " belongs to the original, and has not been touched. Give it a new, empty location.");
        }
        try (Stream<UUID> ids = existing.ids()) {
            if (ids.findAny().isPresent()) {
                throw new ConfigException(
                        subject + " already holds payloads, and has not been touched. Give it a new, empty location.");
            }
        }
    }

    private void loadCatalog(DataSource connections, String catalogId) throws IOException, SQLException {
        if (!Schema.createAt(connections, backup.dump().contents().schemaVersion())) {
            throw new ConfigException("The backup is from a later release of Cloakroom. Restore it with that release.");
        }
        new RestoreDao(JdbiFactory.create(connections)).markCopying();
        backup.dump().load(connections, catalogId);
        Schema.migrate(connections);
    }

    private Map<String, String> createStores(Set<String> formerStores) throws IOException {
        Map<String, String> identities = new HashMap<>();
        for (RestoreStoreContext context : contexts) {
            PayloadStore store =
                    requireNonNull(settings.get(context.name())).definition().open(context, true);
            if (formerStores.contains(store.identity())) {
                throw new ConfigException(
                        "Store " + context.name()
                                + " belongs to an installation that the original was restored from. Give it a new, empty location.");
            }
            stores.put(context.name(), store);
            identities.put(context.name(), store.identity());
        }
        return identities;
    }

    private void copy(BackupPayload payload) throws IOException {
        PayloadStore store = requireNonNull(stores.get(payload.store()));
        try (InputStream file = backup.openStored(payload);
                PayloadStore.Draft draft = store.draft(payload.id(), 0, payload.storedSize());
                TransferBuffer buffer = new TransferBuffer(payload.storedSize())) {
            for (int count = file.read(buffer.bytes()); count >= 0; count = file.read(buffer.bytes())) {
                draft.write(buffer.bytes(), 0, count);
            }
            draft.finish(payload.draft());
        }
        if (!payload.draft()) {
            store.enlist(payload.id(), payload.storedSize());
        }
    }

    private void recordInAuditLog(DataSource connections, Actor actor) throws SQLException {
        Jdbi jdbi = JdbiFactory.create(connections);
        // This starts the journal's new range of ids, which the event must be in.
        new JournalRetention(jdbi, Duration.ZERO, clock).prepare();
        BackupManifest manifest = backup.manifest();
        AuditLog audit = new AuditLog(new EventDao(jdbi, "restore"), "restore", clock);
        audit.add(audit.entry(
                        actor,
                        "restore",
                        "Restored backup " + manifest.id() + " of installation " + manifest.installation()
                                + ", which began at " + manifest.startedAt() + ".")
                .counts(Map.of("payloads", manifest.payloads(), "damagedPayloads", (long) backup.damagedPayloads())));
    }

    /** Deletes only the backup's own payloads, from stores that were empty. */
    private void undo(RestoreDao restores, Exception failure) {
        try {
            restores.dropSchema();
            backup.forEachIntactPayload(payload -> {
                PayloadStore store = stores.get(payload.store());
                if (store != null
                        && !requireNonNull(settings.get(payload.store()))
                                .definition()
                                .isInCatalogDatabase()) {
                    store.delete(List.of(payload.id()));
                }
            });
        } catch (IOException | RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
