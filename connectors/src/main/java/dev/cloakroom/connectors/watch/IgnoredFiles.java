package dev.cloakroom.connectors.watch;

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
    /** The limit for each subfolder, so that a large tree is not walked again and again. */
    private static final int MAX_ENTRIES = 1_000;

    private IgnoredFiles() {}

    /** Returns a file that matches the patterns, but is in a subfolder or is a symbolic link. */
    static Optional<Path> firstMisplaced(FolderSourceDefinition settings) throws IOException {
        try (DirectoryStream<Path> entries =
                Files.newDirectoryStream(settings.path(), entry -> !settings.excludes(entry))) {
            for (Path entry : entries) {
                if (Files.isSymbolicLink(entry) && settings.accepts(entry)) {
                    return Optional.of(entry);
                }
                Optional<Path> file = !settings.isRecursive() && isOrdinarySubfolder(entry, true)
                        ? firstMatching(settings, entry)
                        : Optional.empty();
                if (file.isPresent()) {
                    return file;
                }
            }
        }
        return Optional.empty();
    }

    static boolean hasRefused(FolderSourceDefinition settings) throws IOException {
        Path refused = settings.path().resolve(WatchedFolder.REFUSED_FOLDER);
        if (Files.isDirectory(refused)) {
            try (DirectoryStream<Path> folders = Files.newDirectoryStream(refused, Files::isDirectory)) {
                for (Path folder : folders) {
                    if (HolderFolders.fileIn(folder).isPresent()) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /**
     * Returns whether the entry is an ordinary subfolder. A folder with its own {@code .cloakroom} belongs to an outlet
     * or to another inbox.
     */
    static boolean isOrdinarySubfolder(Path entry, boolean isAtTop) {
        return Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                && !entry.endsWith(WatchedFolder.WORK_FOLDER)
                && !(isAtTop && entry.endsWith(WatchedFolder.REFUSED_FOLDER))
                && !Files.exists(entry.resolve(WatchedFolder.WORK_FOLDER));
    }

    private static Optional<Path> firstMatching(FolderSourceDefinition settings, Path folder) {
        try (Stream<Path> entries = Files.walk(folder)) {
            return entries.limit(MAX_ENTRIES)
                    .filter(entry -> Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS) && settings.accepts(entry))
                    .findFirst();
        } catch (IOException | UncheckedIOException e) {
            // The folder is not readable, like lost+found, or has just been removed.
            return Optional.empty();
        }
    }
}
