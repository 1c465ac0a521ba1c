package dev.cloakroom.protocol.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * The layout of a backup. A payload's file never changes, and each run has its own catalog file. So replacing the manifest switches
 * from one complete backup to the next.
 */
public record BackupFolder(Path root) {
    /** The entry of the catalog's ZIP file that has a {@link BackupPayload} on each line. */
    public static final String PAYLOAD_LIST = "payloads.jsonl";

    /** Handles one payload of the list. */
    public interface PayloadAction {
        void accept(BackupPayload payload) throws IOException;
    }

    public Path manifestFile() {
        return root.resolve("backup.json");
    }

    /** A backup locks this file exclusively, and a restore shares the lock. */
    public Path lockFile() {
        return root.resolve("backup.lock");
    }

    public Path catalogFile(UUID backup) {
        return root.resolve("catalog-" + backup + ".zip");
    }

    public Path payloadsFolder() {
        return root.resolve("payloads");
    }

    /** The subfolder is named after the end of the id, because ids begin with a time. */
    public Path payloadFile(UUID id) {
        return payloadsFolder().resolve(id.toString().substring(34)).resolve(id.toString());
    }

    /** Returns empty if no backup into this folder has finished. */
    public Optional<BackupManifest> readManifest() throws IOException {
        BackupManifest manifest;
        try {
            manifest = Json.read(new String(Files.readAllBytes(manifestFile()), UTF_8), BackupManifest.class);
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            throw damagedManifest();
        }
        if (manifest.format() > BackupManifest.FORMAT) {
            throw new IOException("The backup in " + root + " is from a later release of Cloakroom. Use that release.");
        }
        if (Stream.of(manifest.id(), manifest.installation(), manifest.startedAt(), manifest.catalogSha256())
                .anyMatch(Objects::isNull)) {
            throw damagedManifest();
        }
        return Optional.of(manifest);
    }

    /** Reads a backup's list of payloads, one at a time. */
    public void forEachPayload(UUID backup, PayloadAction action) throws IOException {
        try (ZipFile catalog = new ZipFile(catalogFile(backup).toFile());
                BufferedReader lines = new BufferedReader(
                        new InputStreamReader(catalog.getInputStream(catalog.getEntry(PAYLOAD_LIST)), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                action.accept(Json.read(line, BackupPayload.class));
            }
        }
    }

    private IOException damagedManifest() {
        return new IOException(manifestFile() + " is damaged, or is not the manifest of a backup.");
    }
}
