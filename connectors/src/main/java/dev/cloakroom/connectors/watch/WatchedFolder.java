package dev.cloakroom.connectors.watch;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives each file that is dropped in a folder exactly once.
 *
 * <p>A file is first moved into its own folder below {@code .cloakroom}, called its holder. The holder's name is the
 * upload's key. After the commit, the holder moves to {@link ReceivedFileArchive}. So a new file of the same name is safe,
 * and after a crash the key shows whether the commit took place.
 */
final class WatchedFolder {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFolder.class);

    static final String WORK_FOLDER = RelativePath.WORK_FOLDER;
    static final String HOLDER_SUFFIX = ".taken";
    static final String REFUSED_FOLDER = "refused";

    private static final String CHANGED = "It was changed while it was being read";

    private final FolderSourceDefinition settings;
    private final Ingest ingest;
    private final FileSettleTracker settleTracker;
    private final ReceivedFileArchive originals;
    private final Path workFolder;

    /** The reason why each settled file has not been received yet. */
    private final Map<Path, String> waiting = new HashMap<>();

    private final SourceWarning waitingWarning;
    private volatile boolean isClosed;

    WatchedFolder(
            FolderSourceDefinition settings,
            Ingest ingest,
            ReceivedFileArchive originals,
            Warnings warnings,
            LongSupplier ticker) {
        this.settings = settings;
        this.ingest = ingest;
        this.settleTracker = new FileSettleTracker(ticker);
        this.originals = originals;
        this.workFolder = settings.path().resolve(WORK_FOLDER);
        this.waitingWarning = new SourceWarning(warnings, "watch waiting " + settings.path());
    }

    /**
     * Polls the folder once. A file that fails does not block the others, and is retried after it has settled again.
     */
    synchronized void poll() throws IOException {
        if (isClosed) {
            return;
        }
        settleTracker.forgetMissing();
        OpenWriterDetector open = new OpenWriterDetector(settings.path());
        for (Path holder :
                Files.isDirectory(workFolder) ? DurableFiles.list(workFolder, "*" + HOLDER_SUFFIX) : List.<Path>of()) {
            List<Path> files = DurableFiles.list(holder, "*");
            if (files.isEmpty()) {
                remove(holder);
            } else if (!isClosed) {
                attempt(files.get(0), open, (file, snapshot) -> receive(file, snapshot));
            }
        }
        for (Path settled : settings.takesNewFiles() ? settledFiles() : List.<Path>of()) {
            if (!isClosed) {
                attempt(settled, open, (file, snapshot) -> take(file, open));
            }
        }
        waiting.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
        waiting.values().forEach(waitingWarning::add);
        waitingWarning.publish();
    }

    /** Waits for the file that is being received, and clears the warning. No further file is taken. */
    void close() {
        isClosed = true;
        synchronized (this) {
            waitingWarning.clear();
        }
    }

    /** Returns the files that have stopped changing, oldest first. */
    private List<Path> settledFiles() throws IOException {
        Map<Path, FileTime> settled = new HashMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(settings.path(), settings::accepts)) {
            for (Path file : files) {
                settleTracker
                        .settled(file, settings.settle())
                        .ifPresent(snapshot -> settled.put(file, snapshot.modified()));
            }
        }
        return settled.entrySet().stream()
                .sorted(Map.Entry.<Path, FileTime>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void attempt(Path file, OpenWriterDetector open, IOBiConsumer<Path, FileSnapshot> step) {
        try {
            Optional<FileSnapshot> snapshot = settleTracker.settled(file, settings.settle());
            if (snapshot.isPresent() && open.isBeingWritten(file)) {
                postpone(file, "A process still has it open for writing");
            } else if (snapshot.isPresent()) {
                step.accept(file, snapshot.get());
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("{}", postpone(file, Failures.describe(e)));
        }
    }

    private String postpone(Path file, String reason) {
        String sentence = Json.write(file.toString()) + " has not been received yet: " + reason + ".";
        settleTracker.forget(file);
        waiting.put(file, sentence);
        return sentence;
    }

    private void take(Path file, OpenWriterDetector open) throws IOException {
        DurableFiles.createFolder(workFolder);
        Path taken = moveInto(newHolder(), file);
        settleTracker.moved(file, taken);
        attempt(taken, open, (same, snapshot) -> receive(taken, snapshot));
    }

    private void receive(Path file, FileSnapshot snapshot) throws IOException {
        Path holder = requireNonNull(file.getParent());
        String key = holder.getFileName().toString();
        try (InputStream bytes = openVerified(file, snapshot)) {
            ingest.receive(new FetchedPayload(key, key, name(file), snapshot.size(), null), bytes);
        } catch (ProblemException e) {
            if (!e.is(ErrorCode.KEY_REUSED)) {
                throw e;
            }
            // The writer continued after the commit, so the file counts as a new one.
            moveInto(newHolder(), file);
            return;
        } catch (AccessDeniedException e) {
            setAside(file, "The node's user has no permission to read the file.");
            return;
        } catch (PayloadRejectedException e) {
            if (!isUnchanged(file, snapshot)) {
                // The inbox has rejected an unfinished file, and may take the finished one.
                throw new IOException(CHANGED);
            }
            setAside(file, e.reason());
            return;
        }
        originals.keepFolder(holder, snapshot);
    }

    /** Deletes the key only after the sync, when a power cut can no longer bring the file back. */
    private void remove(Path emptyHolder) throws IOException {
        DurableFiles.sync(emptyHolder);
        ingest.forgetKey(emptyHolder.getFileName().toString());
        Files.delete(emptyHolder);
    }

    private void setAside(Path file, String reason) throws IOException {
        Path refused = settings.path().resolve(REFUSED_FOLDER);
        String id = Ids.next().toString();
        DurableFiles.createFolder(refused);
        DurableFiles.sync(Files.writeString(refused.resolve(id + ".txt"), reason + "\n"));
        LOG.warn(
                "{} is set aside. {}",
                Json.write(moveInto(refused.resolve(id), file).toString()),
                reason);
    }

    private Path newHolder() {
        return workFolder.resolve(Ids.next() + HOLDER_SUFFIX);
    }

    static Path moveInto(Path folder, Path file) throws IOException {
        DurableFiles.createFolder(folder);
        Path moved = Files.move(file, folder.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(folder);
        DurableFiles.sync(requireNonNull(file.getParent()));
        return moved;
    }

    private static String name(Path file) throws PayloadRejectedException {
        String name = file.getFileName().toString();
        if (!file.resolveSibling(name).equals(file)) {
            throw new PayloadRejectedException(
                    ErrorCode.INVALID_NAME.code() + ": The name's bytes are not UTF-8. Rename the file.");
        }
        return name;
    }

    /** Opens the file. Reading fails at the end if a writer has changed the file in the meantime. */
    private static InputStream openVerified(Path file, FileSnapshot snapshot) throws IOException {
        return new ProxyInputStream(Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            @Override
            protected void afterRead(int count) throws IOException {
                if (count < 0 && !isUnchanged(file, snapshot)) {
                    throw new IOException(CHANGED);
                }
            }
        };
    }

    private static boolean isUnchanged(Path file, FileSnapshot snapshot) throws IOException {
        return FileSnapshot.at(file).equals(Optional.of(snapshot));
    }
}
