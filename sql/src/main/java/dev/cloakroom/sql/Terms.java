package dev.cloakroom.sql;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a sender asks of an upload as it begins.
 *
 * @param token its sender's, to which its key, its transaction and its URL belong
 * @param key the sender's own id for it
 * @param transaction the client's transaction that it joins
 * @param length that of the payload, if it is known
 * @param sha256 what the payload must have, in hexadecimal
 * @param tus null unless it has a URL, at which it can be resumed
 */
public record Terms(
        @Nullable String token,
        @Nullable String key,
        @Nullable UUID transaction,
        @Nullable Long length,
        @Nullable String sha256,
        @Nullable Tus tus) {
    /** Those of a file that the node fetches itself. */
    public static Terms plain(@Nullable String key, @Nullable Long length) {
        return new Terms(null, key, null, length, null, null);
    }

    /**
     * What only an upload with a URL has.
     *
     * @param metadata a header of its creation that tus has a server repeat
     * @param concat another such header
     * @param senderVerifies whether its sender compares the stored bytes with its own before it continues
     * @param repeats the finished upload whose key it has repeated
     */
    public record Tus(
            @Nullable String metadata,
            @Nullable String concat,
            boolean senderVerifies,
            @Nullable UUID repeats) {}

    /** Those of an upload whose bytes are only compared with a finished one's. The key and the transaction stay that one's. */
    public Terms repeating(UUID original) {
        return new Terms(
                token, null, null, length, sha256, new Tus(tus == null ? null : tus.metadata(), null, false, original));
    }

    /** The finished upload whose key it has repeated, if any. */
    public @Nullable UUID repeats() {
        return tus == null ? null : tus.repeats();
    }

    public boolean senderVerifies() {
        return tus != null && tus.senderVerifies();
    }

    public Terms withKey(@Nullable String other) {
        return new Terms(token, other, transaction, length, sha256, tus);
    }

    /** Whether it is only a piece of a later upload, and never becomes a message itself. */
    public boolean isPartial() {
        return tus != null && "partial".equals(tus.concat());
    }

    /** Whether it is put together from partial uploads. */
    public boolean isConcatenation() {
        return tus != null && tus.concat() != null && !isPartial();
    }
}
