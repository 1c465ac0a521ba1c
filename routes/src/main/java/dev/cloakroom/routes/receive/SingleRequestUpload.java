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
    private final List<FinishedUpload> written = new ArrayList<>();
    private @Nullable UploadResult result;

    /** The messages that steps have made, and the size of their metadata. */
    private long resultCount;

    private long resultBytes;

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
            requireCommitFits(written.get(written.size() - 1));
        }
        // A form's fields can follow its files, and are added to every message.
        if (resultCount > 0) {
            CommitSize.require(
                    "The form", resultCount, resultBytes + resultCount * CommitSize.bytesOf(batch.properties()));
        }
        return true;
    }

    private void requireCommitFits(FinishedUpload latest) {
        if (!latest.events().isEmpty()) {
            resultCount += latest.drafts().size();
            resultBytes += latest.metadataBytes();
            CommitSize.require("The form", resultCount, resultBytes);
        }
    }

    @Override
    public Optional<String> commitGroup() {
        return written.size() == 1 && written.get(0).drafts().size() == 1 && options.transaction() == null
                ? Optional.of(inbox.store())
                : Optional.empty();
    }

    @Override
    public DraftBatch record() {
        List<CompletedDraft> completedDrafts = new ArrayList<>();
        for (FinishedUpload file : written) {
            FinishedUpload finished = file.withProperties(batch.properties());
            registry.finish(options, finished);
            completedDrafts.addAll(finished.drafts());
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
            result = new UploadResult.AwaitingCommit(written.stream()
                    .flatMap(file -> file.drafts().stream())
                    .map(CompletedDraft::id)
                    .toList());
        }
    }

    UploadResult result() {
        return requireNonNull(result);
    }

    @Override
    public void close() {
        writers.forEach(DraftWriter::close);
    }

    private FinishedUpload write(IncomingFile upload, UploadOptions fileOptions) throws IOException {
        DraftWriter writer = writerFactory.beginSingleRequest(inbox, fileOptions);
        writers.add(writer);
        writer.reserveSpace(fileOptions.length(), 0);
        registry.register(writer.initialState(upload.metadata(), null));
        ContentDigest received;
        try (DraftOutput output = writer.open(new DigestCalculator(inbox.needsSha256(fileOptions)));
                TransferBuffer buffer = new TransferBuffer(fileOptions.length())) {
            IOUtils.copyLarge(writer.monitored(upload.body(), 0), writer.limited(output), buffer.bytes());
            received = writer.finish(output);
        }
        return writer.complete(upload.metadata(), received);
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
        int files = 0;
        Optional<UploadState> earlier = Optional.of(first);
        for (Optional<IncomingFile> next = batch.next(); next.isPresent() || earlier.isPresent(); next = batch.next()) {
            if (next.isEmpty()
                    || earlier.isEmpty()
                    || !isRepeat(next.get(), earlier.get().received())) {
                throw UploadRegistry.keyReused(first.id());
            }
            ids.addAll(registry.messagesOf(earlier.get().id()));
            earlier = registry.findByKey(inbox, optionsFor(++files));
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
