package dev.cloakroom.server.sftp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.receive.FileUploadService;
import dev.cloakroom.routes.receive.OpenFile;
import dev.cloakroom.sql.upload.SenderFileDao.FileName;
import dev.cloakroom.sql.upload.SenderFileDao.Progress;
import dev.cloakroom.sql.upload.SenderFileDao.SenderFile;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that a client has opened for writing. Only {@link #finish} commits it, and never after a write has failed. Unless
 * the client truncates the file, its first write shows whether it starts again or resumes.
 */
final class FileHandle implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FileHandle.class);

    private static final String NOT_ACCEPTED = ".not-accepted";

    private final PartnerView view;
    private final FileName name;
    private final boolean appends;
    private final Runnable freeSlot;

    /** The file that had the name, until this handle has started or resumed one. */
    private @Nullable SenderFile existing;

    private @Nullable OpenFile file;
    private @Nullable WriteSequencer sequencer;

    /** Added to the offsets of a client that appends, and counts from 0. */
    private long shift;

    /** A resuming client may send the bytes between these two offsets, although they are stored. */
    private long repeatedFrom;

    private long repeatedUntil;
    private long declaredSize;
    private boolean endsWithFullBlock;
    private @Nullable Instant modifiedAt;
    private @Nullable ProblemException failure;

    /** How a file is opened. */
    record Mode(boolean truncates, boolean appends, boolean mustBeNew) {}

    private FileHandle(PartnerView view, FileName name, boolean appends) {
        this.view = view;
        this.name = name;
        this.appends = appends;
        this.freeSlot = view.services().admission().get();
    }

    static FileHandle open(PartnerView view, RemotePath path, Mode mode) throws IOException, InterruptedException {
        FileName name = view.newFile(path);
        SenderFile existing = view.find(name).orElse(null);
        if (existing != null && mode.mustBeNew()) {
            throw new ProblemException(ErrorCode.KEY_IN_USE, "The file already exists.");
        }
        FileHandle handle = new FileHandle(view, name, mode.appends());
        handle.existing = existing;
        try {
            if (existing == null || mode.truncates()) {
                handle.create();
            }
            return handle;
        } catch (IOException | InterruptedException | RuntimeException e) {
            handle.close();
            throw e;
        }
    }

    PartnerView.Entry stat() {
        long size = file != null ? file.size() : requireNonNull(existing).size();
        return new PartnerView.Entry(name.name(), false, size, requireNonNullElse(modifiedAt, Instant.now()));
    }

    void write(long at, byte[] bytes, int offset, int length) {
        attempt(() -> {
            view.inbox(name.inbox());
            if (length == 0) {
                return;
            }
            if (file == null) {
                begin(at);
            }
            long start = at + shift;
            int repeated = start < repeatedFrom ? 0 : (int) Math.min(length, Math.max(0, repeatedUntil - start));
            if (repeated < length) {
                requireNonNull(sequencer).write(start + repeated, bytes, offset + repeated, length - repeated);
            }
        });
    }

    /** Handles a size that the client sets. It announces the file's length, or truncates the file. */
    void setSize(long size) {
        attempt(() -> {
            view.inbox(name.inbox()).requireFits(size);
            if (size == 0 && (file == null || file.size() > 0)) {
                create();
            } else if (size < stat().size()) {
                throw new ProblemException(ErrorCode.BAD_REQUEST, "A file cannot be shortened. Send it again.");
            }
            declaredSize = size;
        });
    }

    /** Handles a size that the client gives when it opens the file, which truncates nothing. */
    void expectSize(long size) {
        attempt(() -> {
            view.inbox(name.inbox()).requireFits(size);
            declaredSize = size;
        });
    }

    /** Records whether the latest write had exactly the {@link BlockSize}, as the last write of a cancelled file has. */
    void setEndsWithFullBlock(boolean isFull) {
        endsWithFullBlock = isFull;
    }

    void setModifiedAt(Instant time) {
        modifiedAt = time;
    }

    /** Commits the file, or stores it for its rename if its name is temporary. */
    void finish() {
        attempt(() -> {
            view.inbox(name.inbox());
            boolean isUnchanged = file == null && requireNonNull(existing).progress() != Progress.INCOMPLETE;
            if (stat().size() < declaredSize
                    || (!isUnchanged
                            && (sequencer == null
                                    || sequencer.hasGap()
                                    || (isResumed() && stat().size() == repeatedUntil)))) {
                throw new ProblemException(
                        ErrorCode.BAD_REQUEST,
                        "The file was closed before all its bytes had been sent, so it is not accepted.");
            }
            if (endsWithFullBlock && file != null) {
                file.suspend();
                throw new ProblemException(
                        ErrorCode.BAD_REQUEST,
                        "The transfer seems to have been cancelled, so the file is not accepted. Resume it with reput, or send it again.");
            }
            if (modifiedAt != null) {
                view.services()
                        .files()
                        .setModifiedAt(file == null ? requireNonNull(existing).id() : file.id(), modifiedAt);
            }
            if (file != null && view.services().settings().isTemporary(name.name())) {
                file.keep();
            } else if (file != null && view.ignoresFailedClose()) {
                commitOrKeep(file);
            } else if (file != null) {
                file.commit(null);
            }
        });
    }

    /** Never commits. An unfinished file is stored, so that its sender can resume it. */
    @Override
    public void close() {
        try {
            if (file != null && failure == null) {
                file.suspend();
            } else if (file != null && failure != null && failure.is(ErrorCode.TOO_LARGE)) {
                file.discard();
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("The end of an interrupted file was not stored", e);
        } finally {
            closeFile();
            freeSlot.run();
        }
    }

    /** The sender would never learn of a failure, so the file is first stored under another name, where a failure leaves it. */
    private void commitOrKeep(OpenFile complete) throws IOException, InterruptedException {
        FileUploadService uploads = view.services().uploads();
        uploads.rename(
                complete.id(),
                new FileName(name.inbox(), name.token(), name.name() + "." + complete.id() + NOT_ACCEPTED));
        complete.keep();
        try (OpenFile stored = uploads.resume(complete.id())) {
            stored.keepIfRefused();
            stored.commit(name);
        }
    }

    private boolean isResumed() {
        return repeatedUntil > 0;
    }

    private void begin(long firstOffset) throws IOException, InterruptedException {
        SenderFile earlier = requireNonNull(existing);
        shift = appends && firstOffset == 0 ? earlier.size() : 0;
        if (firstOffset + shift == 0 || earlier.size() == 0) {
            create();
            return;
        }
        if (earlier.progress() == Progress.COMMITTED) {
            throw new ProblemException(
                    ErrorCode.WRONG_STATE,
                    "A file of this name has already been accepted, and cannot be continued. Send the whole file.");
        }
        OpenFile resumed = view.services().uploads().resume(earlier.id());
        use(resumed);
        repeatedFrom = firstOffset + shift;
        repeatedUntil = resumed.size();
    }

    private void create() throws IOException, InterruptedException {
        closeFile();
        use(view.services().uploads().create(view.inbox(name.inbox()), name));
        shift = 0;
        repeatedUntil = 0;
    }

    private void use(OpenFile opened) {
        file = opened;
        sequencer = new WriteSequencer(name.token(), opened::write, opened.size());
    }

    private void closeFile() {
        Optional.ofNullable(sequencer).ifPresent(WriteSequencer::close);
        Optional.ofNullable(file).ifPresent(OpenFile::close);
    }

    /** After one failure, every later call fails too, because a client may not wait for its answers. */
    private void attempt(SftpAction request) {
        if (failure == null) {
            try {
                request.run();
                return;
            } catch (IOException | InterruptedException | RuntimeException e) {
                failure = SftpErrors.toProblem(e);
            }
        }
        throw failure;
    }
}
