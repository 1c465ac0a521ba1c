package dev.cloakroom.staging.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The intents in a work folder. Each is a file named after its target and created exclusively, so it reserves that
 * name against every thread and node.
 */
final class Intents {
    /** Writing an intent takes a moment. One that stays incomplete for this long was cut short by a crash. */
    private static final Duration TORN_AFTER = Duration.ofSeconds(10);

    private final Path work;

    Intents(Path work) {
        this.work = work;
    }

    /** False if another intent holds the target. */
    boolean reserve(Intent intent) throws IOException {
        OutputStream file;
        try {
            file = Files.newOutputStream(fileOf(intent), StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            return false;
        }
        try (file) {
            file.write(intent.text().getBytes(US_ASCII));
            return true;
        } catch (IOException e) {
            Files.deleteIfExists(fileOf(intent));
            throw e;
        }
    }

    /** Makes an intent, and the name of its work file, survive a power cut. */
    void sync(Intent intent) throws IOException {
        if (!stands(intent)) {
            throw new IOException("The reservation of " + intent.target() + " is lost");
        }
        Disk.sync(fileOf(intent));
        Disk.sync(work);
    }

    /** Safe to repeat, even when another transaction has since reserved the same name. */
    synchronized void release(Intent intent) throws IOException {
        if (stands(intent)) {
            Files.deleteIfExists(fileOf(intent));
        }
    }

    List<Intent> list() throws IOException {
        List<Intent> intents = new ArrayList<>();
        for (Path file : Disk.list(work, "*.intent")) {
            read(file).ifPresent(intents::add);
        }
        return intents;
    }

    synchronized void removeTorn() throws IOException {
        Instant limit = Instant.now().minus(TORN_AFTER);
        for (Path file : Disk.list(work, "*.intent")) {
            if (read(file).isEmpty()
                    && Disk.attributes(file)
                            .filter(found ->
                                    found.lastModifiedTime().toInstant().isBefore(limit))
                            .isPresent()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private boolean stands(Intent intent) throws IOException {
        return read(fileOf(intent)).filter(intent::equals).isPresent();
    }

    private Path fileOf(Intent intent) {
        return work.resolve(intent.target().key() + ".intent");
    }

    private static Optional<Intent> read(Path file) throws IOException {
        try {
            return Intent.parse(Files.readString(file, ISO_8859_1));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }
}
