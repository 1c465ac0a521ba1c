package dev.cloakroom.staging.inline;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.sql.payload.InlinePayloadDao;
import dev.cloakroom.sql.payload.PayloadDao;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A draft that is kept in memory until its commit inserts it into the catalog. */
public final class InlineDraft implements PayloadStore.Draft {
    /** The largest payload that is kept inline, before encryption. A stored payload may have any size up to this, so it must never be lowered. */
    public static final long MAX_SIZE = 32 * 1024;

    /** Leaves room for the header and the tags of encryption. */
    private static final long MAX_STORED_SIZE = MAX_SIZE + 1024;

    private final PayloadDao.Location location;
    private final @Nullable String token;
    private final boolean hasDraftRow;
    private final ByteArrayOutputStream stored = new ByteArrayOutputStream();

    public InlineDraft(PayloadDao.Location location, @Nullable String token, boolean hasDraftRow) {
        this.location = location;
        this.token = token;
        this.hasDraftRow = hasDraftRow;
    }

    public boolean hasDraftRow() {
        return hasDraftRow;
    }

    /** {@code size} is that of the plaintext. */
    public InlinePayloadDao.NewPayload toPayload(long size) throws IOException {
        if (size > MAX_SIZE) {
            throw tooLong();
        }
        return new InlinePayloadDao.NewPayload(
                location, token, size, ByteBuffer.wrap(stored.toByteArray()), hasDraftRow);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length > MAX_STORED_SIZE - stored.size()) {
            throw tooLong();
        }
        stored.write(bytes, offset, length);
    }

    @Override
    public void finish(boolean durably) {
        if (durably) {
            throw new IllegalStateException("An inline draft becomes durable only by its commit");
        }
    }

    @Override
    public PayloadStore.Sync checkpoint() {
        throw new IllegalStateException("An inline draft cannot be resumed");
    }

    @Override
    public void close() {}

    private static IOException tooLong() {
        return new IOException("The payload is longer than its declared length");
    }
}
