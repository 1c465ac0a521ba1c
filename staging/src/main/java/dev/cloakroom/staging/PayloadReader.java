package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.PayloadDao.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;

/** Reads payloads and finished drafts from their stores. */
public final class PayloadReader {
    private final Map<String, LayeredStore> stores;
    private final PayloadDao payloads;

    PayloadReader(Map<String, LayeredStore> stores, PayloadDao payloads) {
        this.stores = stores;
        this.payloads = payloads;
    }

    /** Fails unless a draft is in its store. It does not read the draft's bytes. */
    public void requireDraft(Location draft, long size) throws IOException {
        if (!store(draft.store()).holds(draft.id(), size)) {
            throw PayloadException.missing(draft.id());
        }
    }

    /** Opens a finished or synced draft, checked against its size and CRC32C. */
    public VerifiedStream openDraft(Location draft, ContentDigest digest) throws IOException {
        return open(draft, digest.size(), digest.crc32c());
    }

    /** Opens a finished draft at an offset, without verifying it. */
    public InputStream openDraftFrom(Location draft, long offset) throws IOException {
        return store(draft.store()).open(draft.id(), offset);
    }

    /** Opens a payload whose store is known, checked against its size and CRC32C. */
    public VerifiedStream open(Location payload, long size, String crc32c) throws IOException {
        return new VerifiedStream(
                layers(payload.store()).forSize(size).open(payload.id(), 0), payload.id(), size, crc32c);
    }

    /** Returns the payload's path, if it is a plain file that is worth handing over. */
    public Optional<Path> file(Location payload, long size) {
        return Optional.ofNullable(stores.get(payload.store()))
                .filter(store -> !store.keepsInline(size))
                .flatMap(store -> store.forSize(size).file(payload.id()));
    }

    /** See {@link TimeLimitedStore#verifyLargeFile}. */
    public boolean verifyLargeFile(Location payload, long size, String crc32c, IOConsumer<Long> listener)
            throws IOException {
        return layers(payload.store()).forSize(size) instanceof TimeLimitedStore store
                && store.verifyLargeFile(payload.id(), size, crc32c, listener);
    }

    /** Opens a whole payload, checked against its size and CRC32C. */
    public VerifiedStream open(UUID id, long size, String crc32c) throws IOException {
        return new VerifiedStream(openFrom(id, 0), id, size, crc32c);
    }

    /** Opens a payload at an offset. The bytes are not verified, because the checksum covers only the whole payload. */
    public InputStream openFrom(UUID id, long offset) throws IOException {
        return store(payloads.storeOf(id).orElseThrow(() -> PayloadException.missing(id)))
                .open(id, offset);
    }

    private PayloadStore store(String name) throws IOException {
        return layers(name).outer();
    }

    LayeredStore layers(String name) throws IOException {
        LayeredStore store = stores.get(name);
        if (store == null) {
            throw new IOException("This node has no store named " + name);
        }
        return store;
    }
}
