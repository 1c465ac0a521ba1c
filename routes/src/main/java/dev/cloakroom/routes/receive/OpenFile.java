package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.SenderFileDao.FileName;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.DraftOutput;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file that is being written. Its last byte is stored only when it is complete. So an interrupted file always looks
 * shorter than the original, and a client that compares sizes never takes it for delivered.
 */
public final class OpenFile implements AutoCloseable {
    /** A nominal length, which gives a checkpoint every 64 MiB. */
    private static final long CHECKPOINT_LENGTH = 100L << 26;

    /** The sender of a closed file has been told that it is safe, so it never expires. */
    private static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

    private final FileUploadService service;
    private final Inbox inbox;
    private final UUID id;
    private final TransferBuffer buffer = new TransferBuffer(null);
    private UploadLocks.@Nullable UploadLock lock;
    private @Nullable DraftWriter writer;
    private @Nullable Writing writing;
    private int buffered;
    private long size;
    private boolean isClosed;
    private boolean keepsIfRefused;

    /** Acquires what a file needs, and returns the upload's state. */
    interface Opening {
        UploadState open() throws InterruptedException;
    }

    private record Writing(
            UploadState upload, DigestCalculator checksums, DraftOutput output, UploadCheckpointer checkpointer) {}

    OpenFile(FileUploadService service, Inbox inbox, UUID id) {
        this.service = service;
        this.inbox = inbox;
        this.id = id;
    }

    public UUID id() {
        return id;
    }

    public synchronized long size() {
        return size;
    }

    /** Whether its sender had closed the file, and nothing has been written since. */
    public synchronized boolean isComplete() {
        return Objects.equals(requireOpen().upload().options().length(), size);
    }

    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        Writing current = requireOpen();
        inbox.requireFits(size + length);
        byte[] block = buffer.bytes();
        for (int done = 0; done < length; ) {
            if (buffered == block.length) {
                flush(current, buffered);
                current.checkpointer().startIfDue(current.output());
            }
            int count = Math.min(length - done, block.length - buffered);
            System.arraycopy(bytes, offset + done, block, buffered, count);
            buffered += count;
            done += count;
        }
        size += length;
    }

    /** Stores what has arrived, except its last byte, so that the sender can resume. */
    public synchronized void suspend() throws IOException {
        try {
            Writing current = requireOpen();
            flush(current, Math.max(0, buffered - 1));
            current.checkpointer().saveRemaining(current.output());
            current.checkpointer().await();
        } finally {
            close();
        }
    }

    /** Stores the whole file without committing it. It is kept until it is renamed or removed. */
    public synchronized void keep() throws IOException {
        try {
            Writing current = requireOpen();
            flush(current, buffered);
            current.checkpointer().await();
            current.output().checkpoint().run();
            service.registry.recordProgress(id, current.checksums().digest(), size, NEVER);
            service.resumables.digestCache.put(id, current.checksums());
        } finally {
            close();
        }
    }

    /** Runs the inbox's steps, and commits the file. If {@code newName} is not null, the file gets that name with the commit. */
    public synchronized void commit(@Nullable FileName newName) throws InterruptedException {
        try {
            Writing current = requireOpen();
            requireNonNull(lock).disableAbort();
            if (newName != null) {
                service.remove(newName);
            }
            service.route.run(new Commit(current, newName), "The upload failed");
        } finally {
            close();
        }
    }

    /** Makes a refusal by {@link #commit} leave the file as it is. */
    public synchronized void keepIfRefused() {
        keepsIfRefused = true;
    }

    /** Deletes the file, unless it has already been closed. */
    public synchronized void discard() {
        if (!isClosed) {
            service.registry.abandon(id);
        }
    }

    /** Stops writing. The bytes up to the last checkpoint stay. */
    @Override
    public synchronized void close() {
        if (isClosed) {
            return;
        }
        isClosed = true;
        if (writing != null) {
            writing.checkpointer().close();
            IOUtils.closeQuietly(writing.output());
        }
        buffer.close();
        Optional.ofNullable(writer).ifPresent(DraftWriter::close);
        Optional.ofNullable(lock).ifPresent(UploadLocks.UploadLock::close);
    }

    /** Makes closing this file close the writer. */
    void own(DraftWriter leased) {
        writer = leased;
    }

    synchronized OpenFile start(Opening opening) throws IOException, InterruptedException {
        try {
            UploadState upload = opening.open();
            DigestCalculator checksums =
                    service.resumables.digestCache.resume(upload, inbox.needsSha256(upload.options()));
            size = checksums.size();
            writing = new Writing(
                    upload,
                    checksums,
                    requireNonNull(writer).open(checksums),
                    new UploadCheckpointer(checksums, CHECKPOINT_LENGTH, this::advance, service.ticker));
            return this;
        } finally {
            if (writing == null) {
                close();
            }
        }
    }

    /** A later writer closes this file from another thread, because this one may be waiting for that writer's lock. */
    void lock() throws InterruptedException {
        lock = service.resumables.locks.acquire(id, () -> new Thread(this::close, "closing upload " + id).start());
    }

    private void advance(DigestCalculator synced) {
        service.registry.recordProgress(id, synced.digest(), null, service.registry.expiryFromNow(inbox));
        service.resumables.digestCache.put(id, synced);
    }

    private void flush(Writing current, int count) throws IOException {
        if (count > 0) {
            current.output().write(buffer.bytes(), 0, count);
        }
        buffered = 0;
    }

    private Writing requireOpen() {
        if (isClosed) {
            throw new ProblemException(
                    ErrorCode.UPLOAD_BUSY, "Another connection has taken over this file, or it was cancelled.");
        }
        return requireNonNull(writing);
    }

    private final class Commit implements UploadOperation {
        private final Writing current;
        private final @Nullable FileName newName;
        private @Nullable FinishedUpload finished;

        Commit(Writing current, @Nullable FileName newName) {
            this.current = current;
            this.newName = newName;
        }

        /** A permanent failure would repeat, so it discards the file. */
        @Override
        public boolean write() throws IOException {
            flush(current, buffered);
            current.checkpointer().await();
            UploadMetadata sent = current.upload().metadata();
            try {
                finished = requireNonNull(writer)
                        .complete(
                                newName == null
                                        ? sent
                                        : sent.withAttributes(newName.name(), sent.contentType(), sent.properties()),
                                writer.finish(current.output()));
                return true;
            } catch (ProblemException e) {
                if (e.isPermanent() && !keepsIfRefused) {
                    service.registry.abandon(id);
                }
                throw e;
            }
        }

        @Override
        public Optional<String> commitGroup() {
            return Optional.of(current.upload().draft().store())
                    .filter(store ->
                            newName == null && requireNonNull(finished).drafts().size() == 1);
        }

        @Override
        public DraftBatch record() {
            if (newName != null) {
                service.requireRenamed(id, newName);
            }
            service.registry.finish(current.upload().options(), requireNonNull(finished));
            return new DraftBatch(id, finished.drafts());
        }
    }
}
