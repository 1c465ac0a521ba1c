package dev.cloakroom.routes.receive;

import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Uploads;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides what happens when a resumable upload is created under a key that is taken. A tus client takes every byte before
 * an offset for its own, so it gets the first upload's URL only where a digest or its own comparison will prove that.
 * Otherwise it must send all its bytes to a new URL.
 */
final class RepeatedCreations {
    private final Services services;
    private final Uploads uploads;

    RepeatedCreations(Services services) {
        this.services = services;
        this.uploads = services.catalog().uploads();
    }

    /**
     * Returns the terms of the upload to begin, or nothing if the sender may have the first one's URL. The new upload
     * replaces a first one that is unfinished, and is only compared with one that is finished.
     */
    Optional<Terms> resolve(Progress first, Envelope envelope, Terms terms) {
        requireSameDeclarations(first, envelope, terms);
        if (first.finished()) {
            if (!terms.senderVerifies()
                    && (terms.sha256() == null || first.received().sha256() == null)) {
                return Optional.of(terms.repeating(first.id()));
            }
            uploads.setHasUrl(first.id(), true);
            return Optional.empty();
        }
        boolean isExpired = first.expiresAt() != null && !first.expiresAt().isAfter(services.now());
        // The first sender may come back, and must not take the second one's bytes for its own either.
        if (isExpired || !detectsOtherBytes(terms) || !detectsOtherBytes(first.terms())) {
            uploads.abandon(first.id());
            return Optional.of(terms);
        }
        if (terms.sha256() != null && first.terms().sha256() == null && !uploads.declare(first.id(), terms.sha256())) {
            throw Requesters.busy(first.id());
        }
        return Optional.empty();
    }

    /** Refuses what needs no bytes to be refused, and a repeat of an upload that comes in one request and is still running. */
    static void requireSameDeclarations(Progress first, Envelope envelope, Terms terms) {
        if (!first.finished() && first.expiresAt() == null) {
            throw first.terms().isConcatenation() ? Requesters.busy(first.id()) : Register.keyInUse(first);
        }
        if (differ(terms.length(), first.terms().length())
                || differ(terms.sha256(), first.terms().sha256())
                || differ(terms.sha256(), first.received().sha256())
                || differ(envelope.name(), first.envelope().name())
                // It would be committed at that length, however much more its sender then turned out to have.
                || (!first.finished() && terms.length() == null && first.terms().length() != null)) {
            throw Register.keyReused(first.id());
        }
    }

    /** What is not declared agrees with anything. */
    static <T> boolean differ(@Nullable T one, @Nullable T other) {
        return one != null && other != null && !one.equals(other);
    }

    private static boolean detectsOtherBytes(Terms terms) {
        return terms.sha256() != null || terms.senderVerifies();
    }
}
