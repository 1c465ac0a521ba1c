package dev.cloakroom.routes.receive;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.step.StreamStep;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the drafts of one upload on this node. An inbox with steps needs two: the sender's bytes are staged first, so
 * that a slow sender does not delay the steps of other uploads. Closing it deletes the drafts that nothing else holds.
 */
final class DraftWriter implements AutoCloseable {
    private final Staging staging;
    private final Tracer tracer;
    private final UnaryOperator<InputStream> keepAlive;
    private final Inbox inbox;
    private final UploadOptions options;
    private final Staging.Lease result;
    private final Staging.Lease source;

    /** The source gets the sender's bytes. It is the same lease as the result, unless steps apply. */
    DraftWriter(
            Staging staging,
            Tracer tracer,
            UnaryOperator<InputStream> keepAlive,
            Inbox inbox,
            UploadOptions options,
            Staging.Lease result,
            Staging.Lease source) {
        this.staging = staging;
        this.tracer = tracer;
        this.keepAlive = keepAlive;
        this.inbox = inbox;
        this.options = options;
        this.result = result;
        this.source = source;
    }

    /** Returns the state of the upload before its first byte. */
    UploadState initialState(UploadMetadata metadata, @Nullable Instant expiresAt) {
        return new UploadState(
                result.draft(), source.draft(), metadata, options, ContentDigest.EMPTY, expiresAt, false);
    }

    /** Reserves space for the sender's bytes, if their length is known. */
    void reserveSpace(@Nullable Long length, long written) throws IOException {
        if (length != null) {
            source.reserveSpace(length, written);
        }
    }

    /** Wraps the sender's stream, so that reading it is traced and keeps the client's transaction alive. */
    InputStream monitored(InputStream body, long offset) {
        return tracer.traceProgress(keepAlive.apply(body), result.draft().id(), "receiving", offset);
    }

    /** Opens the draft for the sender's bytes, at the offset that the checksums have reached. */
    DraftOutput open(DigestCalculator checksums) throws IOException {
        return source.open(checksums);
    }

    /** Finishes the draft with the sender's bytes, and checks them against the declared digest. */
    ContentDigest finish(DraftOutput output) throws IOException {
        ContentDigest received = output.finish(options.transaction() != null && !inbox.appliesSteps(options));
        if (received.sha256() == null && inbox.needsSha256(options)) {
            // The running SHA-256 was lost in a restart, so the draft is read again.
            try (InputStream bytes = read(source.draft(), received)) {
                received = new DigestCalculator(true).digestOf(bytes);
            }
        }
        if (options.sha256() != null && !options.sha256().equals(received.sha256())) {
            throw new ProblemException(
                    ErrorCode.DIGEST_MISMATCH,
                    "The " + received.size() + " bytes that arrived have the SHA-256 " + received.sha256()
                            + ", but the declared SHA-256 is " + options.sha256() + ". Nothing was kept.");
        }
        return received;
    }

    /** Runs the inbox's steps, if any, and returns the finished draft. */
    CompletedDraft complete(UploadMetadata metadata, ContentDigest received) throws IOException {
        CompletedDraft current = new CompletedDraft(source.draft(), metadata, received);
        List<StreamStep> steps = inbox.steps();
        Deque<Staging.Lease> temporary = new ArrayDeque<>();
        try {
            for (int i = 0; i < steps.size(); i++) {
                boolean isLast = i == steps.size() - 1;
                if (!isLast) {
                    temporary.add(staging.begin(inbox.store(), options.token()));
                }
                current = runStep(steps.get(i), current, isLast ? result : temporary.getLast(), isLast);
                if (i > 0) {
                    // This step's input is no longer needed, and must not use up the quota.
                    temporary.remove().close();
                }
            }
            return current;
        } finally {
            temporary.forEach(Staging.Lease::close);
        }
    }

    /** Wraps a stream, so that a write fails as soon as the inbox's maximum size is exceeded. */
    OutputStream limited(OutputStream output) {
        return new ProxyOutputStream(output) {
            private long size;

            @Override
            protected void beforeWrite(int count) {
                size += count;
                inbox.requireFits(size);
            }
        };
    }

    void markCommitted() {
        result.markCommitted();
    }

    @Override
    public void close() {
        result.close();
        if (!source.equals(result)) {
            source.close();
        }
    }

    private CompletedDraft runStep(StreamStep step, CompletedDraft input, Staging.Lease target, boolean isLast)
            throws IOException {
        try (InputStream bytes = read(input.draft(), input.digest());
                DraftOutput output = target.open(new DigestCalculator(isLast && inbox.sha256()))) {
            UploadMetadata metadata = new StepRun(input.metadata(), bytes, limited(output)).apply(step);
            return new CompletedDraft(target.draft(), metadata, output.finish(isLast && options.transaction() != null));
        }
    }

    private InputStream read(PayloadDao.Location draft, ContentDigest digest) throws IOException {
        return keepAlive.apply(staging.openDraft(draft, digest));
    }
}
