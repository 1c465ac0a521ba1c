package dev.cloakroom.staging.encryption;

import dev.cloakroom.sql.payload.EncryptionDao;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The current keys of one store. It follows changes of the key file, so that keys can be rotated while the node runs. In a cluster, a new
 * primary key is used only when every running node has it.
 */
public final class StoreKeys {
    private static final Logger LOG = LoggerFactory.getLogger(StoreKeys.class);

    private final String store;
    private final String instanceId;
    private final EncryptionDao dao;
    private volatile KeyFile file;
    private volatile String primary;

    /** Reads the key file, and fails unless it has every key that the store and the other nodes need. */
    public StoreKeys(String store, Path path, String instanceId, EncryptionDao dao) throws IOException {
        this.store = store;
        this.instanceId = instanceId;
        this.dao = dao;
        this.file = requireComplete(KeyFile.read(path));
        this.primary = choosePrimary(file);
    }

    /** Returns the names of the keys that a store's payloads and drafts need. */
    public static List<String> needed(String store, EncryptionDao dao) {
        return dao.keysInUse(store).stream()
                .flatMap(use -> Stream.ofNullable(use.key()))
                .toList();
    }

    /** Reads the file again. If it is invalid or lacks a key that is needed, this fails and the current keys stay. */
    public synchronized void refresh() throws IOException {
        KeyFile next = KeyFile.read(file.path());
        if (next.names().equals(file.names()) && next.primary().name().equals(primary)) {
            return;
        }
        String chosen = choosePrimary(requireComplete(next));
        file = next;
        if (!chosen.equals(primary)) {
            primary = chosen;
            LOG.info("Store {} now encrypts new payloads with key {}", store, PayloadKey.idOf(chosen));
        }
    }

    /** The name of the key for new payloads. It is not the file's primary key while another node lacks that. */
    public String primary() {
        return primary;
    }

    /** Whether a key is used for new payloads, or will be when all nodes have it. */
    public boolean isPrimary(@Nullable String name) {
        return primary.equals(name) || file.primary().name().equals(name);
    }

    public KeyFile file() {
        return file;
    }

    /** Another node may already use a key that was added a moment ago, so an unknown key causes a refresh. */
    public PayloadKey require(String name) throws IOException {
        if (file.find(name).isEmpty()) {
            refresh();
        }
        KeyFile current = file;
        return current.find(name)
                .orElseThrow(() -> new IOException(
                        current.findMissing(store, List.of(name)).orElseThrow()));
    }

    private String choosePrimary(KeyFile next) throws IOException {
        return dao.recordNodeKeys(instanceId, store, others -> {
                    String chosen = next.primary().name();
                    for (EncryptionDao.OtherNode other : others) {
                        String theirs = other.keys().primary();
                        if (next.find(theirs).isPresent()) {
                            chosen = other.keys().names().contains(chosen) ? chosen : theirs;
                        } else if (other.isActive()) {
                            throw new IOException("Node " + other.name() + " encrypts store " + store + " with key "
                                    + PayloadKey.idOf(theirs) + ", but " + next.path()
                                    + " does not have that key. Give all nodes the same key file");
                        }
                    }
                    return new EncryptionDao.NodeKeys(chosen, next.names());
                })
                .primary();
    }

    private KeyFile requireComplete(KeyFile next) throws IOException {
        Optional<String> missing = next.findMissing(store, needed(store, dao));
        if (missing.isPresent()) {
            throw new IOException(missing.get() + ". Put the right key file there");
        }
        return next;
    }
}
