package dev.cloakroom.connectors.watch;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.model.Ids;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps received files for a time, because a writer that the node cannot see may still have one open.
 *
 * <p>Each file is in its own folder below {@code .cloakroom/received}. The folder's name holds the file's key, its size
 * and modification time when it was read, and the time at which it was received. If the file changes, one rename hands
 * the folder back to {@link WatchedFolder}.
 */
public final class ReceivedFileArchive {
    private static final Logger LOG = LoggerFactory.getLogger(ReceivedFileArchive.class);
    private static final Pattern FOLDER = Pattern.compile("(.+\\.taken)_(\\d+_-?\\d+)_(\\d{1,18})");

    /** An empty folder that is younger than this may be about to get its file. */
    private static final Duration MOVE_TIME = Duration.ofMinutes(1);

    private final Path workFolder;
    private final Path received;
    private final Clock clock;

    public ReceivedFileArchive(Path watched, Clock clock) {
        this.workFolder = watched.resolve(WatchedFolder.WORK_FOLDER);
        this.received = workFolder.resolve("received");
        this.clock = clock;
    }

    /** Keeps a watched file's folder. If a power cut undoes this, the folder's key shows that it was received. */
    void keepFolder(Path holder, FileSnapshot whenRead) throws IOException {
        if (!Files.isDirectory(received)) {
            DurableFiles.createFolder(received);
        }
        Files.move(holder, folderFor(holder.getFileName().toString(), whenRead), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Keeps a file that was read in place. If it has been replaced since, the new file is received as well. */
    public void keepFile(Path file, FileSnapshot whenRead) throws IOException {
        String holder = Ids.next() + WatchedFolder.HOLDER_SUFFIX;
        DurableFiles.createFolders(received);
        Path folder = folderFor(holder, whenRead);
        if (FileSnapshot.at(HolderFolders.moveInto(folder, requireNonNull(file.getParent()), file))
                .filter(found -> !found.equals(whenRead))
                .isPresent()) {
            requeue(folder, holder);
        }
    }

    /** Hands back the files that have changed, and deletes those that have been unchanged for the retention time. */
    void check(Duration retention) throws IOException {
        if (!Files.isDirectory(received)) {
            return;
        }
        OpenWriterDetector open = new OpenWriterDetector(received);
        IOException failure = null;
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(received)) {
            for (Path folder : folders) {
                try {
                    check(folder, retention, open);
                } catch (IOException e) {
                    failure = e;
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void check(Path folder, Duration retention, OpenWriterDetector open) throws IOException {
        Matcher name = FOLDER.matcher(folder.getFileName().toString());
        if (!name.matches()) {
            return;
        }
        Duration age = Duration.between(Instant.ofEpochMilli(Long.parseLong(name.group(3))), clock.instant());
        Path file = HolderFolders.fileIn(folder).orElse(null);
        if (file == null) {
            if (age.compareTo(MOVE_TIME) > 0) {
                requeue(folder, name.group(1));
            }
            return;
        }
        boolean isDue = age.compareTo(retention) >= 0 && !open.isBeingWritten(file);
        if (!FileSnapshot.at(file).map(ReceivedFileArchive::stamp).equals(Optional.of(name.group(2)))) {
            LOG.warn(
                    "{} was changed after it had been received. If its bytes differ, the whole file becomes a second message",
                    Json.write(requireNonNull(workFolder.getParent())
                            .resolve(folder.relativize(file))
                            .toString()));
            requeue(folder, name.group(1));
        } else if (isDue) {
            Files.delete(file);
            // WatchedFolder frees the key of an empty folder.
            requeue(folder, name.group(1));
        }
    }

    private void requeue(Path folder, String holder) throws IOException {
        Files.move(folder, workFolder.resolve(holder), StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(workFolder);
    }

    private Path folderFor(String holder, FileSnapshot whenRead) {
        return received.resolve(holder + "_" + stamp(whenRead) + "_" + clock.millis());
    }

    private static String stamp(FileSnapshot snapshot) {
        return snapshot.size() + "_" + snapshot.modified().to(TimeUnit.NANOSECONDS);
    }
}
