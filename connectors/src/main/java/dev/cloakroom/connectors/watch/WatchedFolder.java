package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.routes.receive.FileRefusedException;
import dev.cloakroom.routes.receive.IncomingFile;
import dev.cloakroom.routes.receive.SourceReceiver;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.routes.Services;
import dev.cloakroom.connectors.watch.FileSettleTracker.FileSnapshot;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.upload.UploadOptions;
import dev.cloakroom.spi.io.DurableFiles;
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
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives each file that is dropped in a folder exactly once.
 *
 * <p>A file is first moved into its own folder below {@code .cloakroom}, called its holder. The holder's name is the
 * upload's key. After the commit, the holder moves to {@link KeptOriginals}. So a new file of the same name is safe,
 * and after a crash the key shows whether the commit took place. One thread calls {@link #poll}, and another calls
 * {@link #inspect}.
 */
public final class WatchedFolder {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedFolder.class);
    /**
     * The prefix of the keys of watched files. Such a key is kept as long as its file exists, however short the history
     * is.
     */
    public static final String KEY_PREFIX = "watch\n";

    static final String WORK_FOLDER = ".cloakroom";
    static final String HOLDER_SUFFIX = ".taken";
    static final String REFUSED_FOLDER = "refused";

    /** An inspection looks at every kept file, so the pause after it is this many times as long as the inspection. */
    private static final int PAUSE_FACTOR = 10;

    private final SourceReceiver receiver;
    private final FileSettleTracker settleTracker = new FileSettleTracker();
    private final KeptOriginals originals;
    private final Path workFolder;

    /** The reason why each settled file has not been received yet. */
    private final Map<Path, String> waiting = new HashMap<>();

    private final SourceWarning waitingWarning;
    private final SourceWarning misplacedWarning;
    private final SourceWarning refusedWarning;
    private long nextInspection = System.nanoTime();

    public WatchedFolder(Path path, SourceReceiver receiver, Services services) {
        this.receiver = receiver;
        this.originals = new KeptOriginals(path, services.clock());
        this.workFolder = path.resolve(WORK_FOLDER);
        this.waitingWarning = new SourceWarning(services.warnings(), "watch waiting " + path);
        this.misplacedWarning = new SourceWarning(services.warnings(), "watch misplaced " + path);
        this.refusedWarning = new SourceWarning(services.warnings(), "watch refused " + path);
    }

    /**
     * Polls the folder once. A file that fails does not block the others, and is retried after it has settled again.
     */
    public void poll(FolderSourceSettings settings) throws IOException {
        settleTracker.forgetMissing();
        OpenFiles open = new OpenFiles(settings.path());
        for (Path holder :
                Files.isDirectory(workFolder) ? DurableFiles.list(workFolder, "*" + HOLDER_SUFFIX) : List.<Path>of()) {
            List<Path> files = DurableFiles.list(holder, "*");
            if (files.isEmpty()) {
                remove(settings, holder);
            } else {
                attempt(settings, files.get(0), open, (file, snapshot) -> receive(settings, file, snapshot));
            }
        }
        for (Path settled : settings.takesNewFiles() ? settledFiles(settings) : List.<Path>of()) {
            attempt(settings, settled, open, (file, snapshot) -> take(settings, file, open));
        }
        waiting.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
        waiting.values().forEach(waitingWarning::add);
        waitingWarning.publish();
    }

    /** Checks the kept originals, and warns of files that will not be received. */
    public void inspect(FolderSourceSettings settings) throws IOException {
        long start = System.nanoTime();
        if (start - nextInspection < 0) {
            return;
        }
        originals.check(settings.keepOriginals());
        String inbox = "Inbox " + settings.inbox().name();
        if (settings.takesNewFiles()) {
            IgnoredFiles.firstMisplaced(settings)
                    .ifPresent(file -> misplacedWarning.add(inbox + " ignores " + Json.write(file.toString())
                            + ", because subfolders and links are not watched. Move the file into " + settings.path()
                            + ", or add the subfolder or link to exclude."));
        }
        misplacedWarning.publish();
        if (IgnoredFiles.hasRefused(settings)) {
            refusedWarning.add(
                    inbox + " has set files aside in " + settings.path().resolve(REFUSED_FOLDER)
                            + ", each with its reason. Fix them and move them back, or delete them.");
        }
        refusedWarning.publish();
        long end = System.nanoTime();
        nextInspection = end + PAUSE_FACTOR * Math.min(end - start, TimeUnit.MINUTES.toNanos(1));
    }

    /** Call this when the folder is no longer watched. */
    public void clearWarnings() {
        List.of(waitingWarning, misplacedWarning, refusedWarning).forEach(SourceWarning::clear);
    }

    /** Returns the files that have stopped changing, oldest first. */
    private List<Path> settledFiles(FolderSourceSettings settings) throws IOException {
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

    private void attempt(
            FolderSourceSettings settings, Path file, OpenFiles open, IOBiConsumer<Path, FileSnapshot> step) {
        try {
            Optional<FileSnapshot> snapshot = settleTracker.settled(file, settings.settle());
            if (snapshot.isPresent() && open.isBeingWritten(file)) {
                postpone(file, "A process still has it open for writing");
            } else if (snapshot.isPresent()) {
                step.accept(file, snapshot.get());
            }
        } catch (IOException | ProblemException | JdbiException e) {
            LOG.warn("{}", postpone(file, Failures.describe(e)));
        }
    }

    private String postpone(Path file, String reason) {
        String sentence = Json.write(file.toString()) + " has not been received yet: " + reason + ".";
        settleTracker.forget(file);
        waiting.put(file, sentence);
        return sentence;
    }

    private void take(FolderSourceSettings settings, Path file, OpenFiles open) throws IOException {
        DurableFiles.createFolder(workFolder);
        Path taken = moveInto(newHolder(), file);
        settleTracker.moved(file, taken);
        attempt(settings, taken, open, (same, snapshot) -> receive(settings, taken, snapshot));
    }

    private void receive(FolderSourceSettings settings, Path file, FileSnapshot snapshot) throws IOException {
        Path holder = requireNonNull(file.getParent());
        String key = KEY_PREFIX + holder.getFileName();
        try {
            try (InputStream bytes = openVerified(file, snapshot)) {
                receiver.receive(
                        settings.inbox(),
                        key,
                        UploadOptions.forSourceFile(key, snapshot.size()),
                        new IncomingFile(settings.inbox().metadata(name(file), null, null, Map.of()), bytes));
            } catch (ProblemException e) {
                if (e.is(ErrorCode.KEY_REUSED)) {
                    // The writer continued after the commit, so the file counts as a new one.
                    moveInto(newHolder(), file);
                    return;
                }
                if (isUnchanged(file, snapshot)) {
                    SourceReceiver.refuseIfPermanent(e);
                }
                throw e;
            }
        } catch (AccessDeniedException e) {
            setAside(settings, file, "The node's user has no permission to read the file.");
            return;
        } catch (FileRefusedException e) {
            setAside(settings, file, e.reason());
            return;
        }
        originals.keepFolder(holder, snapshot);
    }

    /** Deletes the key only after the sync, when a power cut can no longer bring the file back. */
    private void remove(FolderSourceSettings settings, Path emptyHolder) throws IOException {
        DurableFiles.sync(emptyHolder);
        receiver.forgetKey(settings.inbox(), KEY_PREFIX + emptyHolder.getFileName());
        Files.delete(emptyHolder);
    }

    private static void setAside(FolderSourceSettings settings, Path file, String reason) throws IOException {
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

    private static String name(Path file) {
        String name = file.getFileName().toString();
        if (!file.resolveSibling(name).equals(file)) {
            throw new ProblemException(ErrorCode.INVALID_NAME, "The name's bytes are not UTF-8. Rename the file.");
        }
        return Names.accept(name);
    }

    /** Opens the file. Reading fails at the end if a writer has changed the file in the meantime. */
    private static InputStream openVerified(Path file, FileSnapshot snapshot) throws IOException {
        return new ProxyInputStream(Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            @Override
            protected void afterRead(int count) throws IOException {
                if (count < 0 && !isUnchanged(file, snapshot)) {
                    throw new IOException("It was changed while it was being read");
                }
            }
        };
    }

    private static boolean isUnchanged(Path file, FileSnapshot snapshot) throws IOException {
        return FileSnapshot.at(file).equals(Optional.of(snapshot));
    }
}
