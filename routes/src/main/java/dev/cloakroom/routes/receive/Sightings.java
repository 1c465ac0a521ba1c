package dev.cloakroom.routes.receive;

import dev.cloakroom.staging.folder.Disk;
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

/** Tells when files have stopped changing. It goes by what it has seen, since a copy can bear any time of change. */
final class Sightings {
    /** Any further files are looked at once some of these have been taken. */
    private static final int MOST = 10_000;

    private final Map<Path, Sighting> seen = new HashMap<>();

    /** All that shows a change of a file, or that another has taken its name. */
    record Look(long size, FileTime modified, @Nullable Object identity) {
        /** Empty unless it is a plain file: a link is not followed. */
        static Optional<Look> at(Path file) throws IOException {
            return Disk.attributes(file)
                    .filter(BasicFileAttributes::isRegularFile)
                    .map(found -> new Look(found.size(), found.lastModifiedTime(), found.fileKey()));
        }
    }

    private record Sighting(Look look, long since) {}

    /** How the file looks, if it has looked so for long enough. */
    Optional<Look> settled(Path file, Duration settle) throws IOException {
        Optional<Look> look = Look.at(file);
        Sighting earlier = seen.get(file);
        if (look.isPresent() && earlier != null && earlier.look().equals(look.get())) {
            return look.filter(same -> System.nanoTime() - earlier.since() >= settle.toNanos());
        }
        seen.remove(file);
        if (look.isPresent() && seen.size() < MOST) {
            seen.put(file, new Sighting(look.get(), System.nanoTime()));
        }
        return Optional.empty();
    }

    void moved(Path from, Path to) {
        Optional.ofNullable(seen.remove(from)).ifPresent(sighting -> seen.put(to, sighting));
    }

    /** It must then settle anew. */
    void forget(Path file) {
        seen.remove(file);
    }

    void forgetMissing() {
        seen.keySet().removeIf(file -> !Files.exists(file, LinkOption.NOFOLLOW_LINKS));
    }
}
