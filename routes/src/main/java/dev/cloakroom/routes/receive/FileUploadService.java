package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.sql.upload.SenderFileDao;
import dev.cloakroom.sql.upload.SenderFileDao.FileName;
import dev.cloakroom.sql.upload.SenderFileDao.SenderFile;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.sql.upload.UploadState;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Receives files from a protocol such as SFTP, whose clients open, write, close and rename them. Each file is a resumable
 * upload. Failures are reported as {@link ProblemException}s.
 */
public final class FileUploadService {
    final ReceiveRoute route;
    final UploadRegistry registry;
    private final DraftWriterFactory writers;
    final ResumableUploadService resumables;
    private final XaCoordinator coordinator;
    private final SenderFileDao files;
    final LongSupplier ticker;

    public FileUploadService(
            ReceiveRoute route,
            UploadRegistry registry,
            DraftWriterFactory writers,
            ResumableUploadService resumables,
            XaCoordinator coordinator,
            SenderFileDao files,
            LongSupplier ticker) {
        this.route = route;
        this.registry = registry;
        this.writers = writers;
        this.resumables = resumables;
        this.coordinator = coordinator;
        this.files = files;
        this.ticker = ticker;
    }

    /** Starts a file, which takes the name from any earlier one. */
    public OpenFile create(Inbox inbox, FileName name) throws IOException, InterruptedException {
        // With a URL, the upload is listed as unfinished, and an operator can cancel it.
        UploadOptions options = new UploadOptions(
                name.token(), name.key(), null, null, null, new UploadOptions.Tus(null, null, false, null));
        inbox.requireAllowed(options);
        remove(name);
        DraftWriter writer = writers.begin(inbox, options);
        UploadState upload = writer.initialState(
                inbox.metadata(name.name(), name.token(), null, Map.of()), registry.expiryFromNow(inbox));
        OpenFile file = new OpenFile(this, inbox, upload.id());
        return file.start(() -> {
            file.own(writer);
            file.lock();
            registry.register(upload);
            return upload;
        });
    }

    /** Continues an unfinished file after its last stored byte. It ends any other writer on this node. */
    public OpenFile resume(UUID id) throws IOException, InterruptedException {
        UploadState seen = registry.current(id);
        Inbox inbox = resumables
                .unchangedInbox(seen)
                .orElseThrow(() -> new ProblemException(
                        ErrorCode.WRONG_STATE,
                        "The inbox's steps were added or removed since this file was begun. Send it again."));
        OpenFile file = new OpenFile(this, inbox, id);
        return file.start(() -> {
            file.lock();
            file.own(writers.resume(inbox, seen));
            UploadState upload = registry.current(id);
            if (upload.finished()) {
                throw UploadLocks.busy(id);
            }
            return upload;
        });
    }

    /** Gives an unfinished file another name, without committing it. */
    public void rename(UUID id, FileName to) throws InterruptedException {
        remove(to);
        coordinator.run(() -> requireRenamed(id, to));
    }

    /** Frees a name. An unfinished file is discarded, and a committed one keeps its messages. */
    public void remove(FileName name) throws InterruptedException {
        Optional<SenderFile> earlier = files.find(name);
        if (earlier.isPresent()) {
            try (UploadLocks.UploadLock unused =
                    resumables.locks.acquire(earlier.get().id(), () -> {})) {
                files.remove(name);
            }
        }
    }

    void requireRenamed(UUID id, FileName to) {
        if (!files.rename(id, to)) {
            throw UploadLocks.busy(id);
        }
    }
}
