package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Progress;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Terms;
import dev.cloakroom.sql.Whole;
import dev.cloakroom.staging.Block;
import dev.cloakroom.staging.Checksums;
import dev.cloakroom.staging.DraftOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** The reception of a consignment that comes in one go. Closing it deletes the drafts, unless they were committed. */
final class OneGo implements Reception, AutoCloseable {
    private final Services services;
    private final Register register;
    private final Inbox inbox;
    private final Terms terms;
    private final Consignment consignment;

    private final List<Drafting> drafts = new ArrayList<>();
    private final List<Written> written = new ArrayList<>();
    private @Nullable Receipt receipt;

    private record Written(Whole whole, Sums received) {}

    OneGo(Services services, Inbox inbox, Terms terms, Consignment consignment) {
        this.services = services;
        this.register = new Register(services);
        this.inbox = inbox;
        this.terms = terms;
        this.consignment = consignment;
    }

    @Override
    public boolean write() throws IOException {
        Optional<Progress> first = register.earlier(inbox, terms);
        if (first.isPresent()) {
            receipt = compareWith(first.get());
            return false;
        }
        for (Optional<Upload> next = consignment.next(); next.isPresent(); next = consignment.next()) {
            if (written.size() == Register.LARGEST_BATCH) {
                throw Register.tooMany("form");
            }
            written.add(write(next.get(), termsOf(written.size())));
        }
        return true;
    }

    @Override
    public Optional<String> lane() {
        return written.size() == 1 && terms.transaction() == null ? Optional.of(inbox.store()) : Optional.empty();
    }

    @Override
    public Batch record() {
        List<Whole> wholes = new ArrayList<>();
        for (Written one : written) {
            Whole bare = one.whole();
            Whole whole =
                    new Whole(bare.draft(), bare.envelope().withProperties(consignment.properties()), bare.sums());
            register.finish(terms, whole, one.received());
            wholes.add(whole);
        }
        return terms.transaction() == null ? new Batch(wholes.get(0).id(), wholes) : Batch.NONE;
    }

    @Override
    public void admitted(List<Message> messages) {
        if (terms.transaction() == null) {
            receipt = new Receipt.Committed(messages);
            services.coordinator().afterCommit(() -> drafts.forEach(Drafting::committed));
        } else {
            receipt = new Receipt.Joined(
                    written.stream().map(one -> one.whole().id()).toList());
        }
    }

    Receipt receipt() {
        return requireNonNull(receipt);
    }

    @Override
    public void close() {
        drafts.forEach(Drafting::close);
    }

    private Written write(Upload upload, Terms own) throws IOException {
        Drafting drafting = Drafting.begin(services, inbox, own);
        drafts.add(drafting);
        drafting.expect(own.length(), 0);
        register.enter(drafting.start(upload.envelope(), null));
        Sums received;
        try (DraftOutput output = drafting.open(new Checksums(inbox.hashes(own)));
                Block block = new Block(own.length())) {
            IOUtils.copyLarge(drafting.watched(upload.body(), 0), drafting.limited(output), block.bytes());
            received = drafting.finish(output);
        }
        return new Written(drafting.whole(upload.envelope(), received), received);
    }

    /** Reads a repeat, and keeps none of it. It must have as many uploads as the first, each with the same bytes. */
    private Receipt compareWith(Progress first) throws IOException {
        if (!first.finished()) {
            throw Register.keyInUse(first);
        }
        List<UUID> ids = new ArrayList<>();
        Optional<Progress> earlier = Optional.of(first);
        for (Optional<Upload> next = consignment.next();
                next.isPresent() || earlier.isPresent();
                next = consignment.next()) {
            if (next.isEmpty()
                    || earlier.isEmpty()
                    || !isRepeat(next.get(), earlier.get().received())) {
                throw Register.keyReused(first.id());
            }
            ids.add(earlier.get().id());
            earlier = register.earlier(inbox, termsOf(ids.size()));
        }
        return register.isCommitted(first) ? new Receipt.Repeated(ids) : new Receipt.Joined(ids);
    }

    private boolean isRepeat(Upload upload, Sums first) throws IOException {
        if (terms.length() != null && terms.length() != first.size()) {
            return false;
        }
        InputStream body = BoundedInputStream.builder()
                .setInputStream(upload.body())
                .setMaxCount(first.size() + 1)
                .get();
        return new Checksums(first.sha256() != null).of(body).agreeWith(first);
    }

    /** No sender's key has a line break, so those of the later uploads can clash with none. */
    private Terms termsOf(int index) {
        return terms.key() == null || index == 0 ? terms : terms.withKey(terms.key() + "\n" + index);
    }
}
