package dev.cloakroom.routes.receive;

import dev.cloakroom.staging.folder.Disk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds files in a watched folder that will not be received unless somebody moves them. */
final class IgnoredFiles {
    /** For each subfolder, so that a large tree is not walked again and again. */
    private static final int MOST_ENTRIES = 1_000;

    private IgnoredFiles() {}

    /** A wanted file in a subfolder, or a link with a wanted name. */
    static Optional<Path> firstMisplaced(Watch watch) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(watch.path(), entry -> !watch.excludes(entry))) {
            for (Path entry : entries) {
                if (Files.isSymbolicLink(entry) && watch.wants(entry)) {
                    return Optional.of(entry);
                }
                Optional<Path> file = isForeignFolder(entry) ? firstWanted(watch, entry) : Optional.empty();
                if (file.isPresent()) {
                    return file;
                }
            }
        }
        return Optional.empty();
    }

    static boolean hasRefused(Watch watch) throws IOException {
        Path refused = watch.path().resolve(WatchedFolder.REFUSED);
        if (Files.isDirectory(refused)) {
            try (DirectoryStream<Path> folders = Files.newDirectoryStream(refused, Files::isDirectory)) {
                for (Path folder : folders) {
                    if (!Disk.list(folder, "*").isEmpty()) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** A folder with a {@code .cloakroom} of its own belongs to an outlet or to another inbox. */
    private static boolean isForeignFolder(Path entry) {
        return Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                && !entry.endsWith(WatchedFolder.WORK)
                && !entry.endsWith(WatchedFolder.REFUSED)
                && !Files.exists(entry.resolve(WatchedFolder.WORK));
    }

    private static Optional<Path> firstWanted(Watch watch, Path folder) {
        try (Stream<Path> entries = Files.walk(folder)) {
            return entries.limit(MOST_ENTRIES)
                    .filter(entry -> Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS) && watch.wants(entry))
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            // It may not be read, like lost+found, or has just been removed.
            return Optional.empty();
        }
    }
}
