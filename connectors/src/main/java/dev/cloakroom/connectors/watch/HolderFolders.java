package dev.cloakroom.connectors.watch;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/** A holder is a folder with one file, which is in the same subfolders as it was in the watched folder. */
final class HolderFolders {
    private HolderFolders() {}

    /** Returns empty if the holder has only subfolders, or nothing. */
    static Optional<Path> fileIn(Path holder) throws IOException {
        List<Path> entries = DurableFiles.list(holder, "*");
        if (entries.isEmpty()) {
            return Optional.empty();
        }
        return Files.isDirectory(entries.get(0), LinkOption.NOFOLLOW_LINKS)
                ? fileIn(entries.get(0))
                : Optional.of(entries.get(0));
    }

    /** Moves a file that is below {@code from} to the same path below the holder, and returns its new path. */
    static Path moveInto(Path holder, Path from, Path file) throws IOException {
        Path target = holder.resolve(from.relativize(file));
        Path folder = requireNonNull(target.getParent());
        DurableFiles.createFolder(holder);
        DurableFiles.createFolders(folder);
        Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(folder);
        DurableFiles.sync(requireNonNull(file.getParent()));
        return target;
    }

    /** Deletes the subfolders of a holder that has no file, and makes that survive a power cut. */
    static void clear(Path holder) throws IOException {
        for (Path subfolder : DurableFiles.list(holder, "*")) {
            if (!Files.isDirectory(subfolder, LinkOption.NOFOLLOW_LINKS)) {
                throw new IOException(holder + " is not empty");
            }
            clear(subfolder);
            Files.delete(subfolder);
        }
        DurableFiles.sync(holder);
    }
}
