package dev.cloakroom.connectors.watch;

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
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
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
            Optional<Path> held = HolderFolders.fileIn(holder);
            if (held.isEmpty()) {
                remove(holder);
            } else if (!isClosed) {
                attempt(held.get(), settings.settle(), open, (file, snapshot) -> {
                    if (settings.readyFile() != null) {
                        // A crash may have left its ready file.
                        new FolderListing(settings)
                                .readyFiles()
                                .orElseThrow()
                                .release(settings.path().resolve(holder.relativize(file)), false);
                    }
                    receive(holder, file, snapshot);
                });
            }
        }
        if (settings.takesNewFiles()) {
            FolderListing listing = new FolderListing(settings);
            for (Path settled : settled(listing)) {
                if (!isClosed) {
                    Duration settle = listing.settleTime(settled);
                    attempt(settled, settle, open, (file, snapshot) -> take(file, settle, listing, open));
                }
            }
            listing.warnings().forEach(waitingWarning::add);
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
    private List<Path> settled(FolderListing listing) throws IOException {
        Map<Path, FileTime> settled = new HashMap<>();
        for (Path file : listing.files()) {
            settleTracker
                    .settled(file, listing.settleTime(file))
                    .ifPresent(snapshot -> settled.put(file, snapshot.modified()));
        }
        return settled.entrySet().stream()
                .sorted(Map.Entry.<Path, FileTime>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void attempt(Path file, Duration settle, OpenWriterDetector open, IOBiConsumer<Path, FileSnapshot> step) {
        try {
            Optional<FileSnapshot> snapshot = settleTracker.settled(file, settle);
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

    private void take(Path file, Duration settle, FolderListing listing, OpenWriterDetector open) throws IOException {
        DurableFiles.createFolder(workFolder);
        Path holder = newHolder();
        Path taken = HolderFolders.moveInto(holder, settings.path(), file);
        if (listing.readyFiles().isPresent()) {
            listing.readyFiles().get().release(file, true);
        }
        settleTracker.moved(file, taken);
        attempt(taken, settle, open, (same, snapshot) -> receive(holder, taken, snapshot));
    }

    private void receive(Path holder, Path file, FileSnapshot snapshot) throws IOException {
        Path subfolder = holder.relativize(file).getParent();
        String key = holder.getFileName().toString();
        try (InputStream bytes = openVerified(file, snapshot)) {
            ingest.receive(
                    new FetchedPayload(
                            key,
                            key,
                            name(holder, file),
                            snapshot.size(),
                            null,
                            subfolder == null ? Map.of() : Map.of("path", subfolder.toString())),
                    bytes);
        } catch (ProblemException e) {
            if (!e.is(ErrorCode.KEY_REUSED)) {
                throw e;
            }
            // The writer continued after the commit, so the file counts as a new one.
            HolderFolders.moveInto(newHolder(), holder, file);
            return;
        } catch (AccessDeniedException e) {
            setAside(holder, file, "The node's user has no permission to read the file.");
            return;
        } catch (PayloadRejectedException e) {
            if (!isUnchanged(file, snapshot)) {
                // The inbox has rejected an unfinished file, and may take the finished one.
                throw new IOException(CHANGED);
            }
            setAside(holder, file, e.reason());
            return;
        }
        originals.keepFolder(holder, snapshot);
    }

    /** Deletes the key only after the sync, when a power cut can no longer bring the file back. */
    private void remove(Path emptyHolder) throws IOException {
        HolderFolders.clear(emptyHolder);
        ingest.forgetKey(emptyHolder.getFileName().toString());
        Files.delete(emptyHolder);
    }

    private void setAside(Path holder, Path file, String reason) throws IOException {

        Path refused = settings.path().resolve(REFUSED_FOLDER);
        String id = Ids.next().toString();
        ingest.reportRefused(
                file.getFileName().toString(), reason + " It is set aside in " + refused.resolve(id) + ".");
        DurableFiles.createFolder(refused);
        DurableFiles.sync(Files.writeString(refused.resolve(id + ".txt"), reason + "\n"));
        LOG.warn(
                "{} is set aside. {}",
                Json.write(HolderFolders.moveInto(refused.resolve(id), holder, file)
                        .toString()),
                reason);
    }

    private Path newHolder() {
        return workFolder.resolve(Ids.next() + HOLDER_SUFFIX);
    }

    private static String name(Path holder, Path file) throws PayloadRejectedException {
        String name = file.getFileName().toString();
        if (!holder.resolve(holder.relativize(file).toString()).equals(file)) {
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
