package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Uploads;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what happens when a resumable upload is created with a key that is in use. A tus client assumes that every
 * byte before the offset is its own. So it gets the first upload's URL only if a digest, or its own comparison, will
 * verify that. Otherwise it must send all its bytes to a new URL.
 */
final class RepeatedCreations {
    private final Services services;
    private final Uploads uploads;

    RepeatedCreations(Services services) {
        this.services = services;
        this.uploads = services.catalog().uploads();
    }

    /**
     * Returns the options for a new upload, or empty if the sender may use the first upload's URL. The new upload
     * replaces the first if that is unfinished. Otherwise it is only compared with the first.
     */
    Optional<Terms> resolve(Progress first, Envelope metadata, Terms options) {
        requireSameDeclarations(first, metadata, options);
        if (first.finished()) {
            if (!options.senderVerifies()
                    && (options.sha256() == null || first.received().sha256() == null)) {
                return Optional.of(options.repeating(first.id()));
            }
            uploads.setHasUrl(first.id(), true);
            return Optional.empty();
        }
        boolean isExpired = first.expiresAt() != null && !first.expiresAt().isAfter(services.now());
        // The first sender may come back, and must not mistake the second sender's bytes for its own.
        if (isExpired || !detectsOtherBytes(options) || !detectsOtherBytes(first.terms())) {
            uploads.abandon(first.id());
            return Optional.of(options);
        }
        if (options.sha256() != null
                && first.terms().sha256() == null
                && !uploads.declare(first.id(), options.sha256())) {
            throw Requesters.busy(first.id());
        }
        return Optional.empty();
    }

    /**
     * Throws if the declared length, digest or name differs from the first upload's, or if the first is a
     * single-request upload that is still running.
     */
    static void requireSameDeclarations(Progress first, Envelope metadata, Terms options) {
        if (!first.finished() && first.expiresAt() == null) {
            throw first.terms().isConcatenation() ? Requesters.busy(first.id()) : Register.keyInUse(first);
        }
        if (differ(options.length(), first.terms().length())
                || differ(options.sha256(), first.terms().sha256())
                || differ(options.sha256(), first.received().sha256())
                || differ(metadata.name(), first.envelope().name())
                // The upload would be committed at the first length, even if this sender has more bytes.
                || (!first.finished()
                        && options.length() == null
                        && first.terms().length() != null)) {
            throw Register.keyReused(first.id());
        }
    }

    /** A value that is not declared matches any other. */
    static <T> boolean differ(@Nullable T one, @Nullable T other) {
        return one != null && other != null && !one.equals(other);
    }

    private static boolean detectsOtherBytes(Terms options) {
        return options.sha256() != null || options.senderVerifies();
    }
}
