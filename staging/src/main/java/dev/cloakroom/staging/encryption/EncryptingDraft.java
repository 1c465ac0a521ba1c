package dev.cloakroom.staging.encryption;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.EncryptionDao;
import java.io.IOException;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Writes a draft as encrypted parts. A part begins with its first byte, and ends at the next checkpoint. */
final class EncryptingDraft implements PayloadStore.Draft {
    private final PayloadStore.Draft draft;
    private final UUID id;
    private final PayloadKey key;
    private final EncryptionDao dao;

    /** The parts that have begun, and are not in the catalog yet. */
    private final Queue<EncryptionDao.PartStart> unrecorded = new ConcurrentLinkedQueue<>();

    /** The start of the current part, or of the next one if none is open. */
    private EncryptionDao.PartStart start;

    private long position;
    private @Nullable OutputStream part;

    EncryptingDraft(
            PayloadStore.Draft draft, UUID id, PayloadKey key, EncryptionDao.PartStart start, EncryptionDao dao) {
        this.draft = draft;
        this.id = id;
        this.key = key;
        this.start = start;
        this.position = start.position();
        this.dao = dao;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length > 0) {
            currentPart().write(bytes, offset, length);
            position += length;
        }
    }

    @Override
    public void finish(boolean durably) throws IOException {
        if (position == 0) {
            // Even an empty payload has one part, so that truncation to zero bytes is detected.
            currentPart();
        }
        endPart();
        recordParts();
        draft.finish(durably);
    }

    @Override
    public PayloadStore.Sync checkpoint() throws IOException {
        endPart();
        PayloadStore.Sync sync = draft.checkpoint();
        return () -> {
            sync.run();
            recordParts();
        };
    }

    @Override
    public void close() throws IOException {
        draft.close();
    }

    private OutputStream currentPart() throws IOException {
        if (part == null) {
            try {
                part = key.cipher().newEncryptingStream(new Ciphertext(), PayloadKey.associatedData(id, start));
            } catch (GeneralSecurityException e) {
                throw new IOException("The payload cannot be encrypted: " + e.getMessage(), e);
            }
            if (position > 0) {
                unrecorded.add(start);
            }
        }
        return part;
    }

    private void endPart() throws IOException {
        if (part != null) {
            part.close();
            part = null;
            start = new EncryptionDao.PartStart(position, key.storedEnd(start, position));
        }
    }

    private synchronized void recordParts() {
        while (!unrecorded.isEmpty()) {
            dao.addPart(id, unrecorded.element());
            unrecorded.remove();
        }
    }

    /** Closing it leaves the draft open for the next part. */
    private final class Ciphertext extends OutputStream {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            draft.write(bytes, offset, length);
        }
    }
}
