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

    /** The headers of its creation that tus has a server repeat. */
    public record Tus(@Nullable String metadata, @Nullable String concat) {}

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
