package dev.cloakroom.staging;

import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.encryption.EncryptedStore;
import dev.cloakroom.staging.inline.InlineAwareStore;
import dev.cloakroom.staging.inline.InlineDraft;
import java.io.IOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A store, with and without the layers that the node adds to it.
 *
 * @param base holds what is not inline, and knows nothing of encryption
 * @param outer also finds inline payloads, and decrypts
 * @param isInlineEnabled whether new small payloads are kept in the catalog
 */
public record LayeredStore(PayloadStore base, PayloadStore outer, boolean isInlineEnabled) {

    /** Returns the layer to read a payload from. A large, plain payload needs no query of the catalog. */
    PayloadStore forSize(long size) {
        return size > InlineDraft.MAX_SIZE && outer instanceof InlineAwareStore ? base : outer;
    }

    boolean keepsInline(long size) {
        return isInlineEnabled && size <= InlineDraft.MAX_SIZE;
    }

    /** Returns the key to record with a new draft, or null if the store does not encrypt. */
    @Nullable
    String primaryKey() {
        return outer instanceof EncryptedStore encrypted ? encrypted.primaryKey() : null;
    }

    /** Returns the draft to write the plaintext to. */
    PayloadStore.Draft encryptTo(InlineDraft draft, UUID id) throws IOException {
        return outer instanceof EncryptedStore encrypted ? encrypted.encryptTo(draft, id) : draft;
    }
}
