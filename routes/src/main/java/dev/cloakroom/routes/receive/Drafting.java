package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.map.Mapping;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Whole;
import dev.cloakroom.staging.Checksums;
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
 * The drafts of one upload, while this node works on them. Under a map there are two: the sender's bytes are staged
 * first, so that a slow sender holds up no other's mapping. Closing it deletes those that nothing holds.
 */
final class Drafting implements AutoCloseable {
    private static final int BLOCK = 64 * 1024;

    private final Services services;
    private final Inbox inbox;
    private final Terms terms;
    private final Staging.Lease result;
    private Staging.Lease source;

    private Drafting(Services services, Inbox inbox, Terms terms, Staging.Lease result) {
        this.services = services;
        this.inbox = inbox;
        this.terms = terms;
        this.result = result;
        this.source = result;
    }

    static Drafting begin(Services services, Inbox inbox, Terms terms) {
        Staging staging = services.staging();
        return new Drafting(services, inbox, terms, staging.begin(inbox.store(), terms.token()))
                .withSource(() -> staging.begin(inbox.store(), terms.token()));
    }

    /** Refuses while another node has the drafts, or their commit is being completed. */
    static Drafting resume(Services services, Inbox inbox, Progress upload) {
        Terms terms = upload.terms();
        Function<Payloads.Location, Staging.Lease> lease = draft -> services.staging()
                .resume(
                        draft,
                        terms.token(),
                        draft.equals(upload.source())
                                ? requireNonNullElse(
                                        terms.length(), upload.received().size())
                                : 0)
                .orElseThrow(() -> Requesters.busy(upload.id()));
        return new Drafting(services, inbox, terms, lease.apply(upload.draft()))
                .withSource(() -> lease.apply(upload.source()));
    }

    /** The upload before its first byte. */
    Progress start(Envelope envelope, @Nullable Instant expiresAt) {
        return new Progress(result.draft(), source.draft(), envelope, terms, Sums.NONE, expiresAt, false);
    }

    /** Reserves room for the sender's bytes, if their length is known. */
    void expect(@Nullable Long length, long written) throws IOException {
        if (length != null) {
            source.expect(length, written);
        }
    }

    /** The sender's bytes from an offset on, which keep their transaction alive and are traced. */
    InputStream watched(InputStream body, long offset) {
        return services.trace()
                .counting(Heartbeat.of(body, terms, services), result.draft().id(), "receiving", offset);
    }

    /** The way in for the sender's bytes, after those that the checksums have seen. */
    DraftOutput open(Checksums soFar) throws IOException {
        return source.open(soFar);
    }

    /** Ends the sender's bytes, and checks them against the digest that was declared. */
    Sums finish(DraftOutput output) throws IOException {
        Sums received = output.finish(terms.transaction() != null && !inbox.maps(terms));
        if (received.sha256() == null && inbox.hashes(terms)) {
            // Its running state was lost with a restart.
            try (InputStream bytes = read(received)) {
                received = new Checksums(true).of(bytes);
            }
        }
        if (terms.sha256() != null && !terms.sha256().equals(received.sha256())) {
            throw new ProblemException(
                    ErrorCode.DIGEST_MISMATCH,
                    "The " + received.size() + " bytes that arrived have the SHA-256 " + received.sha256()
                            + ", and the one that was declared is " + terms.sha256() + ". Nothing was kept.");
        }
        return received;
    }

    /** The payload that the sender's bytes come to. */
    Whole whole(Envelope envelope, Sums received) throws IOException {
        Mapping map = inbox.map();
        if (map == null) {
            return new Whole(result.draft(), envelope, received);
        }
        try (InputStream document = read(received);
                DraftOutput output = result.open(new Checksums(inbox.sha256()))) {
            OutputStream mapped = new BufferedOutputStream(limited(output), BLOCK);
            String contentType = map.apply(document, mapped);
            mapped.flush();
            return new Whole(
                    result.draft(), envelope.withContentType(contentType), output.finish(terms.transaction() != null));
        }
    }

    /** The same stream, which refuses the first byte that is too many for the inbox. */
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

    void committed() {
        result.committed();
    }

    @Override
    public void close() {
        result.close();
        if (!source.equals(result)) {
            source.close();
        }
    }

    private Drafting withSource(Supplier<Staging.Lease> lease) {
        try {
            source = inbox.maps(terms) ? lease.get() : result;
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private InputStream read(Sums received) throws IOException {
        return Heartbeat.of(services.staging().openDraft(source.draft(), received), terms, services);
    }
}
