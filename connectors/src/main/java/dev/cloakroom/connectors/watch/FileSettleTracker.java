package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Detects when files have stopped changing. It compares its own observations, because a copied file can have any
 * modification time.
 */
final class FileSettleTracker {
    /** Further files are tracked only after some of these have been received. */
    private static final int MAX_TRACKED_FILES = 10_000;

    private final Map<Path, Observation> seen = new HashMap<>();

    /** The attributes that show whether a file has changed or been replaced. */
    record FileSnapshot(
            long size, FileTime modified, @Nullable Object identity) {
        /** Returns empty unless the path is a regular file. Links are not followed. */
        static Optional<FileSnapshot> at(Path file) throws IOException {
            return DurableFiles.attributes(file)
                    .filter(BasicFileAttributes::isRegularFile)
                    .map(found -> new FileSnapshot(found.size(), found.lastModifiedTime(), found.fileKey()));
        }
    }

    private record Observation(FileSnapshot snapshot, long since) {}

    /** Returns the file's attributes if they have been unchanged for the settle time. */
    Optional<FileSnapshot> settled(Path file, Duration settle) throws IOException {
        Optional<FileSnapshot> snapshot = FileSnapshot.at(file);
        Observation earlier = seen.get(file);
        if (snapshot.isPresent() && earlier != null && earlier.snapshot().equals(snapshot.get())) {
            return snapshot.filter(same -> System.nanoTime() - earlier.since() >= settle.toNanos());
        }
        seen.remove(file);
        if (snapshot.isPresent() && seen.size() < MAX_TRACKED_FILES) {
            seen.put(file, new Observation(snapshot.get(), System.nanoTime()));
        }
        return Optional.empty();
    }

    void moved(Path from, Path to) {
        Optional.ofNullable(seen.remove(from)).ifPresent(observation -> seen.put(to, observation));
    }

    /** Forgets a file, so that it must settle again. */
    void forget(Path file) {
        seen.remove(file);
    }

    void forgetMissing() {
        seen.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
    }
}
