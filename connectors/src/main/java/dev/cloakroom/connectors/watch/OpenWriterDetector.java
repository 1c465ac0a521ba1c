package dev.cloakroom.connectors.watch;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files below a folder that a process has open for writing. It scans {@code /proc} once, at the first call.
 * It cannot see processes in other containers or on other machines, nor those of other users unless the node runs as
 * root.
 */
public final class OpenWriterDetector {
    private static final Path PROCESSES = Path.of("/proc");

    private final Path folder;
    private @Nullable Set<Path> written;

    public OpenWriterDetector(Path folder) {
        this.folder = folder;
    }

    public boolean isBeingWritten(Path file) throws IOException {
        if (written == null) {
            written = scan(folder.toRealPath());
        }
        return !written.isEmpty()
                && written.contains(requireNonNull(file.toAbsolutePath().getParent())
                        .toRealPath()
                        .resolve(file.getFileName()));
    }

    private static Set<Path> scan(Path folder) {
        Set<Path> written = new HashSet<>();
        for (Path process : visibleEntries(PROCESSES)) {
            for (Path descriptor : visibleEntries(process.resolve("fd"))) {
                try {
                    // The link is never followed, so a hung mount elsewhere does no harm. The link's permissions show
                    // the descriptor's access mode.
                    Path file = Files.readSymbolicLink(descriptor);
                    if (file.startsWith(folder)
                            && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                                    .contains(PosixFilePermission.OWNER_WRITE)) {
                        written.add(file);
                    }
                } catch (IOException e) {
                    // The descriptor has just been closed.
                }
            }
        }
        return written;
    }

    private static List<Path> visibleEntries(Path folder) {
        try {
            return DurableFiles.list(folder, "[0-9]*");
        } catch (IOException e) {
            return List.of();
        }
    }
}
