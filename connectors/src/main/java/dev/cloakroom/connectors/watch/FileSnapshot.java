package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The attributes that show whether a file has changed or been replaced. */
public record FileSnapshot(
        long size, FileTime modified, @Nullable Object identity) {
    /** Returns empty unless the path is a regular file. Links are not followed. */
    public static Optional<FileSnapshot> at(Path file) throws IOException {
        return DurableFiles.attributes(file)
                .filter(BasicFileAttributes::isRegularFile)
                .map(found -> new FileSnapshot(found.size(), found.lastModifiedTime(), found.fileKey()));
    }
}
