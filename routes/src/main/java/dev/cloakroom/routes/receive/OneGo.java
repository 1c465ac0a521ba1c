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

/**
 * Receives one or more files that arrive in a single request. Closing it deletes the drafts, unless they were
 * committed.
 */
final class OneGo implements Reception, AutoCloseable {
    private final Services services;
    private final Register registry;
    private final Inbox inbox;
    private final Terms options;
    private final Consignment batch;

    private final List<Drafting> writers = new ArrayList<>();
    private final List<Written> written = new ArrayList<>();
    private @Nullable Receipt receipt;

    private record Written(Whole completed, Sums received) {}

    OneGo(Services services, Inbox inbox, Terms options, Consignment batch) {
        this.services = services;
        this.registry = new Register(services);
        this.inbox = inbox;
        this.options = options;
        this.batch = batch;
    }

    @Override
    public boolean write() throws IOException {
        Optional<Progress> first = registry.earlier(inbox, options);
        if (first.isPresent()) {
            receipt = compareWith(first.get());
            return false;
        }
        for (Optional<Upload> next = batch.next(); next.isPresent(); next = batch.next()) {
            if (written.size() == Register.LARGEST_BATCH) {
                throw Register.tooMany("form");
            }
            written.add(write(next.get(), optionsFor(written.size())));
        }
        return true;
    }

    @Override
    public Optional<String> lane() {
        return written.size() == 1 && options.transaction() == null ? Optional.of(inbox.store()) : Optional.empty();
    }

    @Override
    public Batch record() {
        List<Whole> completedDrafts = new ArrayList<>();
        for (Written file : written) {
            Whole withoutProperties = file.completed();
            Whole completed = new Whole(
                    withoutProperties.draft(),
                    withoutProperties.envelope().withProperties(batch.properties()),
                    withoutProperties.sums());
            registry.finish(options, completed, file.received());
            completedDrafts.add(completed);
        }
        return options.transaction() == null ? new Batch(completedDrafts.get(0).id(), completedDrafts) : Batch.NONE;
    }

    @Override
    public void admitted(List<Message> messages) {
        if (options.transaction() == null) {
            receipt = new Receipt.Committed(messages);
            services.coordinator().afterCommit(() -> writers.forEach(Drafting::committed));
        } else {
            receipt = new Receipt.Joined(
                    written.stream().map(file -> file.completed().id()).toList());
        }
    }

    Receipt receipt() {
        return requireNonNull(receipt);
    }

    @Override
    public void close() {
        writers.forEach(Drafting::close);
    }

    private Written write(Upload upload, Terms fileOptions) throws IOException {
        Drafting writer = Drafting.begin(services, inbox, fileOptions);
        writers.add(writer);
        writer.expect(fileOptions.length(), 0);
        registry.enter(writer.start(upload.envelope(), null));
        Sums received;
        try (DraftOutput output = writer.open(new Checksums(inbox.hashes(fileOptions)));
                Block buffer = new Block(fileOptions.length())) {
            IOUtils.copyLarge(writer.watched(upload.body(), 0), writer.limited(output), buffer.bytes());
            received = writer.finish(output);
        }
        return new Written(writer.whole(upload.envelope(), received), received);
    }

    /**
     * Reads a repeated request without storing it. It must have as many uploads as the first request, each with the
     * same bytes.
     */
    private Receipt compareWith(Progress first) throws IOException {
        if (!first.finished()) {
            throw Register.keyInUse(first);
        }
        List<UUID> ids = new ArrayList<>();
        Optional<Progress> earlier = Optional.of(first);
        for (Optional<Upload> next = batch.next(); next.isPresent() || earlier.isPresent(); next = batch.next()) {
            if (next.isEmpty()
                    || earlier.isEmpty()
                    || !isRepeat(next.get(), earlier.get().received())) {
                throw Register.keyReused(first.id());
            }
            ids.add(earlier.get().id());
            earlier = registry.earlier(inbox, optionsFor(ids.size()));
        }
        return registry.isCommitted(first) ? new Receipt.Repeated(ids) : new Receipt.Joined(ids);
    }

    private boolean isRepeat(Upload upload, Sums first) throws IOException {
        if (options.length() != null && options.length() != first.size()) {
            return false;
        }
        InputStream body = BoundedInputStream.builder()
                .setInputStream(upload.body())
                .setMaxCount(first.size() + 1)
                .get();
        return new Checksums(first.sha256() != null).of(body).agreeWith(first);
    }

    /**
     * Derives a key for each upload after the first. A sender's key never has a line break, so the keys cannot collide.
     */
    private Terms optionsFor(int index) {
        return options.key() == null || index == 0 ? options : options.withKey(options.key() + "\n" + index);
    }
}
