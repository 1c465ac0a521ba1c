package dev.cloakroom.connectors.watch;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files that one poll of a watched folder may take. */
final class FolderListing {
    private static final int MAX_DEPTH = 32;

    /** Further files are listed after some of these have been received. */
    private static final int MAX_FILES = 10_000;

    private static final Duration READY_FILE_WARNING_AGE = Duration.ofHours(1);

    private final FolderSourceDefinition settings;
    private final @Nullable ReadyFiles readyFiles;
    private final List<Path> files = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    FolderListing(FolderSourceDefinition settings) throws IOException {
        this.settings = settings;
        this.readyFiles = settings.readyFile() == null ? null : new ReadyFiles(settings.readyFile());
        add(settings.path(), 0);
    }

    List<Path> files() {
        return files;
    }

    /** The first few sentences about subfolders that cannot be listed, and files whose ready file has not come. */
    List<String> warnings() {
        return warnings;
    }

    Optional<ReadyFiles> readyFiles() {
        return Optional.ofNullable(readyFiles);
    }

    Duration settleTime(Path file) {
        return readyFiles == null ? settings.settle() : readyFiles.settleTime(file, settings.settle());
    }

    private void add(Path folder, int depth) throws IOException {
        ReadyFile readyFile = settings.readyFile();
        if (readyFiles != null && readyFile != null) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, readyFile::isReadyFile)) {
                entries.forEach(readyFiles::add);
            }
        }
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
            for (Path entry : entries) {
                if (Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS)) {
                    addFile(entry);
                } else if (settings.isRecursive()
                        && !settings.excludes(entry)
                        && IgnoredFiles.isOrdinarySubfolder(entry, depth == 0)) {
                    addSubfolder(entry, depth + 1);
                }
            }
        }
    }

    private void addSubfolder(Path folder, int depth) {
        try {
            if (depth > MAX_DEPTH) {
                throw new IOException("It is more than " + MAX_DEPTH + " folders deep");
            }
            add(folder, depth);
        } catch (IOException | DirectoryIteratorException e) {
            warn(folder, "cannot be watched: " + Failures.describe(e));
        }
    }

    private void addFile(Path file) {
        if (!settings.accepts(file)) {
            return;
        }
        if (readyFiles != null && !readyFiles.use(file)) {
            warnIfOld(file);
        } else if (files.size() < MAX_FILES) {
            files.add(file);
        }
    }

    private void warnIfOld(Path file) {
        try {
            // The age is compared with a file's time, so it comes from the system's clock.
            if (ReadyFiles.changedAt(file).toInstant().isBefore(Instant.now().minus(READY_FILE_WARNING_AGE))) {
                warn(file, "has waited for its ready file for over an hour");
            }
        } catch (IOException e) {
            // The file has just been removed.
        }
    }

    private void warn(Path path, String problem) {
        if (warnings.size() < 10) {
            warnings.add(Json.write(path.toString()) + " " + problem + ".");
        }
    }
}
