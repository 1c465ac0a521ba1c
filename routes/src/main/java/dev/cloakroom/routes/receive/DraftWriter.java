package dev.cloakroom.routes.receive;

import dev.cloakroom.journal.Spans;
import dev.cloakroom.journal.Tracer;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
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
import java.util.List;
import java.util.Optional;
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
    private final Spans spans;
    private final UnaryOperator<InputStream> keepAlive;
    private final Inbox inbox;
    private final UploadOptions options;
    private final Staging.Lease result;
    private final Staging.Lease source;
    private final StepPipeline steps;
    private Spans.@Nullable OpenSpan span;

    /** The source gets the sender's bytes. It is the same lease as the result, unless steps apply. */
    DraftWriter(
            Staging staging,
            Tracer tracer,
            Spans spans,
            StepJournal journal,
            UnaryOperator<InputStream> keepAlive,
            Inbox inbox,
            UploadOptions options,
            Staging.Lease result,
            Staging.Lease source) {
        this.staging = staging;
        this.tracer = tracer;
        this.spans = spans;
        this.keepAlive = keepAlive;
        this.inbox = inbox;
        this.options = options;
        this.result = result;
        this.source = source;
        this.steps = new StepPipeline(staging, inbox, options, result, keepAlive, journal);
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

    /** Runs the inbox's steps, if any. */
    FinishedUpload complete(UploadMetadata metadata, ContentDigest received) throws IOException {
        Spans.OpenSpan receive = spans.receive(result.draft().id(), metadata, received.size());
        span = receive;
        CompletedDraft sent = new CompletedDraft(
                source.draft(),
                metadata.withOrigin(receive.traceparent(), metadata.tracestate(), metadata.parent()),
                received);
        try {
            return inbox.steps().isEmpty() ? new FinishedUpload(List.of(sent), received, List.of()) : steps.run(sent);
        } catch (ProblemException e) {
            receive.fail(e.problem().code());
            throw e;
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
        Optional.ofNullable(span).ifPresent(Spans.OpenSpan::close);
        steps.close();
        result.close();
        if (!source.equals(result)) {
            source.close();
        }
    }

    private InputStream read(PayloadDao.Location draft, ContentDigest digest) throws IOException {
        return keepAlive.apply(staging.reader().openDraft(draft, digest));
    }
}
