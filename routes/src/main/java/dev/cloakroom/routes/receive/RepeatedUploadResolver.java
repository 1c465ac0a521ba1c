package dev.cloakroom.routes.receive;

import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what happens when a resumable upload is created with a key that is in use. A tus client assumes that every
 * byte before the offset is its own. So it gets the first upload's URL only if a digest, or its own comparison, will
 * verify that. Otherwise it must send all its bytes to a new URL.
 */
final class RepeatedUploadResolver {
    private final UploadRegistry registry;

    RepeatedUploadResolver(UploadRegistry registry) {
        this.registry = registry;
    }

    /**
     * Returns the options for a new upload, or empty if the sender may use the first upload's URL. The new upload
     * replaces the first if that is unfinished. Otherwise it is only compared with the first.
     */
    Optional<UploadOptions> resolve(UploadState first, UploadMetadata metadata, UploadOptions options) {
        requireSameDeclarations(first, metadata, options);
        if (first.finished()) {
            if (!options.senderVerifies()
                    && (options.sha256() == null || first.received().sha256() == null)) {
                return Optional.of(options.asRepeatOf(first.id()));
            }
            registry.giveUrl(first.id());
            return Optional.empty();
        }

        // The first sender may come back, and must not mistake the second sender's bytes for its own.
        if (registry.isExpired(first) || !detectsOtherBytes(options) || !detectsOtherBytes(first.options())) {
            registry.abandon(first.id());
            return Optional.of(options);
        }
        if (options.sha256() != null
                && first.options().sha256() == null
                && !registry.declareSha256(first.id(), options.sha256())) {
            throw UploadLocks.busy(first.id());
        }
        return Optional.empty();
    }

    /**
     * Throws if the declared length, digest or name differs from the first upload's, or if the first is a
     * single-request upload that is still running.
     */
    static void requireSameDeclarations(UploadState first, UploadMetadata metadata, UploadOptions options) {
        if (!first.finished() && first.expiresAt() == null) {
            throw first.options().isConcatenation() ? UploadLocks.busy(first.id()) : UploadRegistry.keyInUse(first);
        }
        if (differ(options.length(), first.options().length())
                || differ(options.sha256(), first.options().sha256())
                || differ(options.sha256(), first.received().sha256())
                || differ(metadata.name(), first.metadata().name())
                // The upload would be committed at the first length, even if this sender has more bytes.
                || (!first.finished()
                        && options.length() == null
                        && first.options().length() != null)) {
            throw UploadRegistry.keyReused(first.id());
        }
    }

    /** A value that is not declared matches any other. */
    static <T> boolean differ(@Nullable T one, @Nullable T other) {
        return one != null && other != null && !one.equals(other);
    }

    private static boolean detectsOtherBytes(UploadOptions options) {
        return options.sha256() != null || options.senderVerifies();
    }
}
