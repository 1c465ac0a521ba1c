package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.encryption.EncryptedStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.commons.io.input.TeeInputStream;

/** Copies a payload as it is in its store, which may be encrypted, and verifies it on the way. */
public final class StoredPayloadCopier {
    private StoredPayloadCopier() {}

    /**
     * Writes the stored bytes to a stream.
     *
     * @throws PayloadException if the payload is missing or damaged. Some or all bytes may have been written by then
     */
    public static void copy(PayloadStore store, UUID id, long size, String crc32c, OutputStream out)
            throws IOException {
        try (InputStream plaintext = store instanceof EncryptedStore encrypted
                ? encrypted.openCopyingTo(id, out)
                : new TeeInputStream(store.open(id, 0), out)) {
            new VerifiedStream(plaintext, id, size, crc32c).transferTo(OutputStream.nullOutputStream());
        }
    }
}
