package dev.cloakroom.spi.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** File operations that survive a power cut, or that distinguish a missing file from an inaccessible one. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Syncs a file's bytes, or a folder's entries. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    /** Creates a folder and any missing parent folders. */
    public static void createFolders(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            createFolders(requireNonNull(folder.getParent()));
            createFolder(folder);
        }
    }

    /** Creates a folder whose parent exists. The parent is synced even if another thread has just created it. */
    public static void createFolder(Path folder) throws IOException {
        try {
            Files.createDirectory(folder);
        } catch (FileAlreadyExistsException e) {
            if (!Files.isDirectory(folder)) {
                throw new NotDirectoryException(folder.toString());
            }
        }
        sync(requireNonNull(folder.getParent()));
    }

    /**
     * Renames a file, or deletes it if the new name exists. It uses a hard link, because {@link Files#move} checks and
     * renames in two steps, and so can replace a file that another process has just created. It falls back to a move
     * only if the file system has no hard links.
     */
    public static void renameIfAbsent(Path file, Path name) throws IOException {
        try {
            try {
                Files.createLink(name, file);
            } catch (FileAlreadyExistsException e) {
                throw e;
            } catch (FileSystemException | UnsupportedOperationException noLinks) {
                Files.move(file, name);
            }
        } catch (FileAlreadyExistsException e) {
            // The existing file is kept.
        }
        Files.deleteIfExists(file);
    }

    /** Returns empty only if the path does not exist. {@link Files#exists} also returns false for any other error. */
    public static Optional<BasicFileAttributes> attributes(Path path) throws IOException {
        try {
            return Optional.of(Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    public static Object device(Path path) throws IOException {
        return Files.getAttribute(path, "unix:dev");
    }

    public static boolean isMountPoint(Path folder) throws IOException {
        Path parent = folder.getParent();
        return parent == null || !device(folder).equals(device(parent));
    }

    public static List<Path> list(Path folder, String glob) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            List<Path> paths = new ArrayList<>();
            entries.forEach(paths::add);
            return paths;
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
