package dev.cloakroom.engine.store;

import dev.cloakroom.engine.cluster.ClusterMembership;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.plugin.BasicPluginContext;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreDefinition;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.payload.EncryptionDao;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.staging.LayeredStore;
import dev.cloakroom.staging.TimeLimitedStore;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.encryption.StoreKeys;
import dev.cloakroom.staging.inline.InlineAwareStore;
import dev.cloakroom.xa.TimeLimiter;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Opens the configured stores, and checks that each is the one that the catalog and the other nodes know. */
public final class StoreRegistry {
    static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

    /** For a store on a server, whose client needs time to start and has shorter timeouts of its own. */
    private static final Duration REMOTE_OPEN_TIMEOUT = Duration.ofMinutes(3);

    private final BasicPluginContext.Environment environment;
    private final Resources resources;
    private final ShutdownStack shutdown;

    /** What a node offers its stores. */
    public record Resources(XaCoordinator coordinator, Path dataFolder, DataSource unsynced, DataSource enlisted) {}

    public StoreRegistry(BasicPluginContext.Environment environment, Resources resources, ShutdownStack shutdown) {
        this.environment = environment;
        this.resources = resources;
        this.shutdown = shutdown;
    }

    /**
     * Opens the stores. Fails if a store that holds payloads has been removed or replaced, or if other nodes see
     * different stores.
     */
    public Map<String, LayeredStore> openStores(
            Map<String, StoreSettings> settings, Catalog catalog, ClusterMembership membership) throws IOException {
        PayloadDao payloads = catalog.payloads();
        Set<String> formerStores = catalog.restores().formerStores();
        Map<String, String> inUse = payloads.storesInUse();
        for (String name : inUse.keySet()) {
            if (!settings.containsKey(name)) {
                throw new ConfigException("Store " + name
                        + " holds payloads, so it cannot be removed. Keep it in the configuration until it is empty.");
            }
        }
        Map<String, LayeredStore> stores = new LinkedHashMap<>();
        Map<String, String> identities = new HashMap<>();
        Map<String, String> shared = new HashMap<>();
        for (Map.Entry<String, StoreSettings> entry : settings.entrySet()) {
            String name = entry.getKey();
            StoreDefinition definition = entry.getValue().definition();
            String knownIdentity = inUse.get(name);
            PayloadStore store = ShutdownStack.runStartStep(
                    "Store " + name + " cannot be used", () -> open(name, definition, knownIdentity == null));
            String identity = store.identity();
            if (formerStores.contains(identity)) {
                throw new ConfigException("Store " + name
                        + " belongs to the installation that this one was restored from, and has not been touched."
                        + " Change its location to the one that cloakroom restore has filled.");
            }
            if (knownIdentity != null && !knownIdentity.equals(identity)) {
                throw storeReplacedError(name, definition);
            }
            if (knownIdentity == null && !definition.isInCatalogDatabase()) {
                requireNotForeign(name, store, identity, payloads);
            }
            Path keyFile = entry.getValue().keyFile();
            PayloadStore outer = withEncryption(
                    name,
                    new InlineAwareStore(store, catalog.inlinePayloads()),
                    keyFile,
                    membership.instanceId().id(),
                    catalog.encryption());
            stores.put(name, new LayeredStore(store, outer, entry.getValue().inline()));
            identities.put(name, identity);
            shared.put("store " + name, identity + (keyFile == null ? "" : " encrypted"));
        }
        membership.requireSameIdentities("store ", shared);
        identities.forEach(payloads::recordStore);
        return stores;
    }

    /** The catalog is asked last, because another node may be starting with this store. It records the store before it writes to it. */
    private static void requireNotForeign(String name, PayloadStore store, String identity, PayloadDao payloads)
            throws IOException {
        if (payloads.isStoreRecorded(identity)) {
            return;
        }
        try (Stream<UUID> ids = store.ids()) {
            if (ids.findAny().isPresent() && !payloads.isStoreRecorded(identity)) {
                throw new ConfigException(
                        "Store " + name
                                + " holds the payloads of another installation, and has not been touched. Check the data folder and the database:"
                                + " after a restore, they must be the ones that it has filled. For a new installation, give the store an empty location.");
            }
        }
    }

    private PayloadStore withEncryption(
            String name, PayloadStore store, @Nullable Path keyFile, String instanceId, EncryptionDao dao) {
        if (keyFile == null) {
            if (!StoreKeys.needed(name, dao).isEmpty()) {
                throw new ConfigException(
                        "Store " + name + " holds encrypted payloads, so it needs encryption: { keys: FILE }.");
            }
            return store;
        }
        StoreKeys keys;
        try {
            keys = new StoreKeys(name, keyFile, instanceId, dao);
        } catch (IOException e) {
            throw new ConfigException(e.getMessage() + ".");
        }
        String subject = "the keys of store " + name;
        shutdown.add(environment.scheduler().newGroup()).every(CHECK_INTERVAL, subject, () -> {
            try {
                keys.refresh();
                environment.warnings().clear(subject);
            } catch (IOException e) {
                environment
                        .warnings()
                        .raise(
                                subject,
                                e.getMessage() + ". The node keeps the keys that it has, but a restart would fail.");
            }
        });
        return new EncryptedStore(store, keys, dao);
    }

    private PayloadStore open(String name, StoreDefinition definition, boolean create) throws IOException {
        TimeLimiter limiter = new TimeLimiter("Store " + name, TimeLimiter.DEFAULT_LIMIT);
        NodeStoreContext context = shutdown.add(new NodeStoreContext(name, environment, resources, limiter));
        PayloadStore store;
        try {
            store = (definition.folder().isPresent() ? limiter : new TimeLimiter("Store " + name, REMOTE_OPEN_TIMEOUT))
                    .call(() -> definition.open(context, create));
        } catch (NoSuchFileException e) {
            if (create) {
                throw e;
            }
            throw storeReplacedError(name, definition);
        } catch (LinkageError e) {
            throw new IOException("its plug-in cannot be loaded: " + e);
        }
        if (definition.isInCatalogDatabase()) {
            // It needs no timeout of its own, because nothing works without that database.
            return store;
        }
        // The periodic probe detects when the store hangs, and when it recovers.
        PayloadStore limited = new TimeLimitedStore(store, limiter);
        context.every(CHECK_INTERVAL, "checking store " + name, limited::identity);
        return limited;
    }

    private static ConfigException storeReplacedError(String name, StoreDefinition definition) {
        return new ConfigException("Store " + name + " holds payloads, but is not where the configuration says. "
                + definition.adviceIfMissing() + ", or change the store's type and location back.");
    }
}
