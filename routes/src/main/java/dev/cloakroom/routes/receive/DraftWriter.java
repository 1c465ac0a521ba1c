package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Services;
import dev.cloakroom.connectors.xslt.XsltStep;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import dev.cloakroom.staging.Staging;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the drafts of one upload on this node. An inbox with a map needs two: the sender's bytes are staged first, so
 * that a slow sender does not delay other mappings. Closing it deletes the drafts that nothing else holds.
 */
final class DraftWriter implements AutoCloseable {
    private static final int BUFFER_SIZE = 64 * 1024;

    private final Services services;
    private final Inbox inbox;
    private final UploadOptions options;
    private final Staging.Lease result;
    private Staging.Lease source;

    private DraftWriter(Services services, Inbox inbox, UploadOptions options, Staging.Lease result) {
        this.services = services;
        this.inbox = inbox;
        this.options = options;
        this.result = result;
        this.source = result;
    }

    static DraftWriter begin(Services services, Inbox inbox, UploadOptions options) {
        Staging staging = services.staging();
        return new DraftWriter(services, inbox, options, staging.begin(inbox.store(), options.token()))
                .withSource(() -> staging.begin(inbox.store(), options.token()));
    }

    /** Throws {@link ProblemException} while another node holds the drafts, or their commit is being completed. */
    static DraftWriter resume(Services services, Inbox inbox, UploadState upload) {
        UploadOptions options = upload.options();
        Function<PayloadDao.Location, Staging.Lease> lease = draft -> services.staging()
                .resume(
                        draft,
                        options.token(),
                        draft.equals(upload.source())
                                ? requireNonNullElse(
                                        options.length(), upload.received().size())
                                : 0)
                .orElseThrow(() -> UploadLocks.busy(upload.id()));
        return new DraftWriter(services, inbox, options, lease.apply(upload.draft()))
                .withSource(() -> lease.apply(upload.source()));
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
        return services.trace()
                .traceProgress(
                        KeepAliveStream.of(body, options, services),
                        result.draft().id(),
                        "receiving",
                        offset);
    }

    /** Opens the draft for the sender's bytes, at the offset that the checksums have reached. */
    DraftOutput open(DigestCalculator checksums) throws IOException {
        return source.open(checksums);
    }

    /** Finishes the draft with the sender's bytes, and checks them against the declared digest. */
    ContentDigest finish(DraftOutput output) throws IOException {
        ContentDigest received = output.finish(options.transaction() != null && !inbox.appliesMap(options));
        if (received.sha256() == null && inbox.needsSha256(options)) {
            // The running SHA-256 was lost in a restart, so the draft is read again.
            try (InputStream bytes = read(received)) {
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

    /** Applies the inbox's map, if any, and returns the finished draft. */
    CompletedDraft complete(UploadMetadata metadata, ContentDigest received) throws IOException {
        XsltStep map = inbox.map();
        if (map == null) {
            return new CompletedDraft(result.draft(), metadata, received);
        }
        try (InputStream document = read(received);
                DraftOutput output = result.open(new DigestCalculator(inbox.sha256()))) {
            OutputStream mapped = new BufferedOutputStream(limited(output), BUFFER_SIZE);
            String contentType = map.apply(document, mapped);
            mapped.flush();
            return new CompletedDraft(
                    result.draft(),
                    metadata.withContentType(contentType),
                    output.finish(options.transaction() != null));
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

    private DraftWriter withSource(Supplier<Staging.Lease> lease) {
        try {
            source = inbox.appliesMap(options) ? lease.get() : result;
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private InputStream read(ContentDigest received) throws IOException {
        return KeepAliveStream.of(services.staging().openDraft(source.draft(), received), options, services);
    }
}
