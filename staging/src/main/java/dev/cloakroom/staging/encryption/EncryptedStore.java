package dev.cloakroom.staging.encryption;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.EncryptionDao;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.input.TeeInputStream;
import org.jdbi.v3.core.JdbiException;

/**
 * Encrypts what it writes to another store. Offsets and sizes are those of the plaintext. The catalog says whether a payload
 * is encrypted, so plain payloads stay readable, and no stored bytes can make an encrypted one count as plain.
 *
 * <p>A payload is a sequence of <em>parts</em>. Each is a whole Tink stream with its own random salt and nonce. A checkpoint ends
 * a part, and a resumed upload begins a new one, so no nonce is ever used for different bytes.
 */
public final class EncryptedStore implements PayloadStore {
    private final PayloadStore store;
    private final StoreKeys keys;
    private final EncryptionDao dao;

    public EncryptedStore(PayloadStore store, StoreKeys keys, EncryptionDao dao) {
        this.store = store;
        this.keys = keys;
        this.dao = dao;
    }

    public StoreKeys keys() {
        return keys;
    }

    /** The key to record with a new draft. */
    public String primaryKey() {
        return keys.primary();
    }

    @Override
    public String identity() throws IOException {
        return store.identity();
    }

    @Override
    public void requireResponsive() throws IOException {
        store.requireResponsive();
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        return draft(id, offset, 0);
    }

    @Override
    public Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        EncryptionDao.StoredPart previous = partAt(id, Math.max(0, offset - 1));
        if (previous.key() == null) {
            return store.draft(id, offset, expectedSize);
        }
        PayloadKey key = keys.require(previous.key());
        if (previous.next() != null) {
            dao.deletePartsFrom(id, offset);
        }
        EncryptionDao.PartStart start =
                new EncryptionDao.PartStart(offset, offset == 0 ? 0 : key.storedEnd(previous.start(), offset));
        long storedSize = expectedSize == 0 ? 0 : key.storedEnd(EncryptionDao.PartStart.FIRST, expectedSize);
        return new EncryptingDraft(store.draft(id, start.storedPosition(), storedSize), id, key, start, dao);
    }

    /** Encrypts a new payload into a draft that is not in the underlying store. */
    public Draft encryptTo(Draft target, UUID id) throws IOException {
        String key = partAt(id, 0).key();
        return key == null
                ? target
                : new EncryptingDraft(target, id, keys.require(key), EncryptionDao.PartStart.FIRST, dao);
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        store.enlist(id, storedSize(id, size));
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        return open(id, offset, position -> store.open(id, position));
    }

    /** Opens a whole payload. Reading it also writes the stored bytes to the other stream. */
    public InputStream openCopyingTo(UUID id, OutputStream stored) throws IOException {
        return open(id, 0, position -> new TeeInputStream(store.open(id, position), stored));
    }

    private InputStream open(UUID id, long offset, IOFunction<Long, InputStream> opener) throws IOException {
        EncryptionDao.StoredPart part = partAt(id, offset);
        return part.key() == null
                ? opener.apply(offset)
                : new DecryptingStream(
                        id, keys.require(part.key()), opener, position -> partAt(id, position), part, offset);
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        try {
            return store.holds(id, storedSize(id, size));
        } catch (PayloadException missing) {
            return false;
        }
    }

    @Override
    public void delete(List<UUID> ids) throws IOException {
        store.delete(ids);
    }

    @Override
    public Stream<UUID> ids() throws IOException {
        return store.ids();
    }

    /** Returns how many bytes the underlying store has for a finished payload of this size. */
    private long storedSize(UUID id, long size) throws IOException {
        EncryptionDao.StoredPart last = partAt(id, size);
        return last.key() == null ? size : keys.require(last.key()).storedEnd(last.start(), size);
    }

    private EncryptionDao.StoredPart partAt(UUID id, long position) throws IOException {
        try {
            return dao.partAt(id, position).orElseThrow(() -> PayloadException.missing(id));
        } catch (JdbiException e) {
            throw new IOException(Failures.describe(e), e);
        }
    }
}
