package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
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
final class SingleRequestUpload implements UploadOperation, AutoCloseable {
    private final DraftWriterFactory writerFactory;
    private final UploadRegistry registry;
    private final Inbox inbox;
    private final UploadOptions options;
    private final UploadBatch batch;

    private final List<DraftWriter> writers = new ArrayList<>();
    private final List<Written> written = new ArrayList<>();
    private @Nullable UploadResult result;

    private record Written(CompletedDraft completed, ContentDigest received) {}

    SingleRequestUpload(
            UploadRegistry registry,
            DraftWriterFactory writerFactory,
            Inbox inbox,
            UploadOptions options,
            UploadBatch batch) {
        this.writerFactory = writerFactory;
        this.registry = registry;
        this.inbox = inbox;
        this.options = options;
        this.batch = batch;
    }

    @Override
    public boolean write() throws IOException {
        Optional<UploadState> first = registry.findByKey(inbox, options);
        if (first.isPresent()) {
            result = compareWith(first.get());
            return false;
        }
        for (Optional<IncomingFile> next = batch.next(); next.isPresent(); next = batch.next()) {
            if (written.size() == UploadRegistry.MAX_BATCH_SIZE) {
                throw UploadRegistry.tooMany("form");
            }
            written.add(write(next.get(), optionsFor(written.size())));
        }
        return true;
    }

    @Override
    public Optional<String> commitGroup() {
        return written.size() == 1 && options.transaction() == null ? Optional.of(inbox.store()) : Optional.empty();
    }

    @Override
    public DraftBatch record() {
        List<CompletedDraft> completedDrafts = new ArrayList<>();
        for (Written file : written) {
            CompletedDraft withoutProperties = file.completed();
            CompletedDraft completed = new CompletedDraft(
                    withoutProperties.draft(),
                    withoutProperties.metadata().withProperties(batch.properties()),
                    withoutProperties.digest());
            registry.finish(options, completed, file.received());
            completedDrafts.add(completed);
        }
        return options.transaction() == null
                ? new DraftBatch(completedDrafts.get(0).id(), completedDrafts)
                : DraftBatch.NONE;
    }

    @Override
    public void onMessagesCreated(List<Message> messages) {
        if (options.transaction() == null) {
            result = new UploadResult.Committed(messages);
            registry.afterCommit(() -> writers.forEach(DraftWriter::markCommitted));
        } else {
            result = new UploadResult.AwaitingCommit(
                    written.stream().map(file -> file.completed().id()).toList());
        }
    }

    UploadResult result() {
        return requireNonNull(result);
    }

    @Override
    public void close() {
        writers.forEach(DraftWriter::close);
    }

    private Written write(IncomingFile upload, UploadOptions fileOptions) throws IOException {
        DraftWriter writer = writerFactory.begin(inbox, fileOptions);
        writers.add(writer);
        writer.reserveSpace(fileOptions.length(), 0);
        registry.register(writer.initialState(upload.metadata(), null));
        ContentDigest received;
        try (DraftOutput output = writer.open(new DigestCalculator(inbox.needsSha256(fileOptions)));
                TransferBuffer buffer = new TransferBuffer(fileOptions.length())) {
            IOUtils.copyLarge(writer.monitored(upload.body(), 0), writer.limited(output), buffer.bytes());
            received = writer.finish(output);
        }
        return new Written(writer.complete(upload.metadata(), received), received);
    }

    /**
     * Reads a repeated request without storing it. It must have as many uploads as the first request, each with the
     * same bytes.
     */
    private UploadResult compareWith(UploadState first) throws IOException {
        if (!first.finished()) {
            throw UploadRegistry.keyInUse(first);
        }
        List<UUID> ids = new ArrayList<>();
        Optional<UploadState> earlier = Optional.of(first);
        for (Optional<IncomingFile> next = batch.next(); next.isPresent() || earlier.isPresent(); next = batch.next()) {
            if (next.isEmpty()
                    || earlier.isEmpty()
                    || !isRepeat(next.get(), earlier.get().received())) {
                throw UploadRegistry.keyReused(first.id());
            }
            ids.add(earlier.get().id());
            earlier = registry.findByKey(inbox, optionsFor(ids.size()));
        }
        return registry.isCommitted(first) ? new UploadResult.Repeated(ids) : new UploadResult.AwaitingCommit(ids);
    }

    private boolean isRepeat(IncomingFile upload, ContentDigest first) throws IOException {
        if (options.length() != null && options.length() != first.size()) {
            return false;
        }
        InputStream body = BoundedInputStream.builder()
                .setInputStream(upload.body())
                .setMaxCount(first.size() + 1)
                .get();
        return new DigestCalculator(first.sha256() != null).digestOf(body).matches(first);
    }

    /**
     * Derives a key for each upload after the first. A sender's key never has a line break, so the keys cannot collide.
     */
    private UploadOptions optionsFor(int index) {
        return options.key() == null || index == 0 ? options : options.withKey(options.key() + "\n" + index);
    }
}
