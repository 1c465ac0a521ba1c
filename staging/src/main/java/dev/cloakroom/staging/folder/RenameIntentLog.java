package dev.cloakroom.staging.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.staging.folder.RenameIntent.BranchId;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Stores the intents in a work folder. The intents of a prepared branch are one synced {@code .intent} file. Before
 * prepare, an intent can reserve its target with a {@code .name} file. That file is named after the target and created
 * exclusively, so the reservation applies to every thread and node.
 */
final class RenameIntentLog {
    /** Writing a file takes only a moment. A file that stays incomplete for this long was truncated by a crash. */
    private static final Duration TRUNCATED_AFTER = Duration.ofSeconds(10);

    private static final String FILE_GLOB = "*.{intent,name}";

    private final Path work;

    RenameIntentLog(Path work) {
        this.work = work;
    }

    /** Returns false if another intent has reserved the target. */
    boolean reserve(RenameIntent intent) throws IOException {
        OutputStream file;
        try {
            file = Files.newOutputStream(reservationOf(intent), StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            return false;
        }
        try (file) {
            file.write(intent.text().getBytes(US_ASCII));
            return true;
        } catch (IOException e) {
            Files.deleteIfExists(reservationOf(intent));
            throw e;
        }
    }

    /** Makes a branch's intents, and the names of their work files, survive a power cut. */
    void record(BranchId branch, Collection<RenameIntent> intents) throws IOException {
        DurableFiles.sync(Files.writeString(
                fileOf(branch), intents.stream().map(RenameIntent::text).collect(Collectors.joining())));
        DurableFiles.sync(work);
    }

    /** Safe to repeat, even when another transaction has since reserved the same name. */
    synchronized void release(RenameIntent intent) throws IOException {
        if (read(reservationOf(intent)).contains(intent)) {
            Files.deleteIfExists(reservationOf(intent));
        }
    }

    void forget(BranchId branch) throws IOException {
        Files.deleteIfExists(fileOf(branch));
    }

    Set<RenameIntent> list() throws IOException {
        Set<RenameIntent> intents = new LinkedHashSet<>();
        for (Path file : DurableFiles.list(work, FILE_GLOB)) {
            intents.addAll(read(file));
        }
        return intents;
    }

    synchronized void deleteTruncated() throws IOException {
        // The limit is compared with file times, so it comes from the system's clock.
        Instant limit = Instant.now().minus(TRUNCATED_AFTER);
        for (Path file : DurableFiles.list(work, FILE_GLOB)) {
            if (DurableFiles.attributes(file)
                            .filter(found ->
                                    found.lastModifiedTime().toInstant().isBefore(limit))
                            .isPresent()
                    && read(file).isEmpty()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private Path reservationOf(RenameIntent intent) {
        return work.resolve(intent.target().key() + ".name");
    }

    private Path fileOf(BranchId branch) {
        return work.resolve(
                UUID.nameUUIDFromBytes((branch.transaction() + branch.qualifier()).getBytes(US_ASCII)) + ".intent");
    }

    private static List<RenameIntent> read(Path file) throws IOException {
        try {
            return RenameIntent.parse(Files.readString(file, ISO_8859_1));
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }
}
