package dev.cloakroom.connectors.watch;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The ready files that one poll has found, and the files that wait for them. Names are compared without their case. */
final class ReadyFiles {
    /** The settle time of a file whose ready file was written after it. */
    private static final Duration SHORT_SETTLE = Duration.ofSeconds(1);

    private final ReadyFile template;

    /** The ready files, by their paths with the name in lower case. */
    private final Map<Path, Path> found = new HashMap<>();

    /** How many files need each ready file. Several can share one. */
    private final Map<Path, Integer> uses = new HashMap<>();

    ReadyFiles(ReadyFile template) {
        this.template = template;
    }

    void add(Path readyFile) {
        found.put(key(readyFile), readyFile);
    }

    /** Returns whether a file has its ready file, and counts that use. */
    boolean use(Path file) {
        return of(file).map(readyFile -> uses.merge(readyFile, 1, Integer::sum)).isPresent();
    }

    /** A ready file that is older than its file may be left from an earlier one, so that file must settle as usual. */
    Duration settleTime(Path file, Duration usual) {
        try {
            Path readyFile = of(file).orElseThrow();
            boolean isCurrent = changedAt(readyFile).compareTo(changedAt(file)) >= 0;
            return isCurrent && SHORT_SETTLE.compareTo(usual) < 0 ? SHORT_SETTLE : usual;
        } catch (IOException e) {
            return usual;
        }
    }

    /** Deletes the ready file of a file that has left its place, unless another file needs it. */
    void release(Path taken, boolean wasCounted) throws IOException {
        Path readyFile = of(taken).orElse(null);
        if (readyFile != null
                && uses.merge(readyFile, wasCounted ? -1 : 0, Integer::sum) == 0
                && Files.deleteIfExists(readyFile)) {
            DurableFiles.sync(requireNonNull(readyFile.getParent()));
        }
    }

    /** Unlike the modification time, a copy cannot keep this one. */
    static FileTime changedAt(Path file) throws IOException {
        return (FileTime) Files.getAttribute(file, "unix:ctime", LinkOption.NOFOLLOW_LINKS);
    }

    private Optional<Path> of(Path file) {
        return Optional.ofNullable(found.get(key(template.of(file))));
    }

    private static Path key(Path file) {
        return file.resolveSibling(file.getFileName().toString().toLowerCase(Locale.ROOT));
    }
}
