package dev.cloakroom.engine.backup;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.StoreSettings;
import dev.cloakroom.protocol.backup.BackupFolder;
import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.protocol.backup.BackupPayload;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.backup.CatalogDump;
import dev.cloakroom.sql.backup.DumpContents;
import dev.cloakroom.sql.payload.EncryptionDao;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.VerifiedStream;
import dev.cloakroom.staging.encryption.DecryptingStream;
import dev.cloakroom.staging.encryption.KeyFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads a backup, and checks its catalog and its payloads. No running backup can change its folder until this is closed. */
public final class BackupReader implements Closeable {
    private static final int MAX_LISTED = 20;

    private final BackupFolder folder;
    private final ShutdownStack opened = new ShutdownStack();
    private final BackupManifest manifest;
    private final CatalogDump dump;
    private final Map<String, KeyFile> keys = new HashMap<>();
    private final Set<UUID> damaged = new HashSet<>();
    private final List<String> problems = new ArrayList<>();

    /**
     * Opens a backup, and checks its catalog. Call {@link #verifyPayloads} next.
     *
     * @throws ConfigException if the stores do not suit the backup
     */
    public BackupReader(Path root, Map<String, StoreSettings> stores) throws IOException {
        folder = new BackupFolder(root);
        if (!Files.isDirectory(root)) {
            throw new IOException("There is no folder " + root + ".");
        }
        try {
            lock();
            manifest = folder.readManifest()
                    .orElseThrow(
                            () -> new IOException(
                                    root
                                            + " has no finished backup, because backup.json is missing. Either it is the wrong folder, or its first backup was interrupted."));
            requireIntactCatalog();
            dump = opened.add(new CatalogDump(folder.catalogFile(manifest.id())));
            for (DumpContents.Store store : dump.contents().stores()) {
                requireSuitable(store, stores.get(store.name()));
            }
        } catch (IOException | RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    /** Reads every payload, decrypts it if needed, and compares it with its checksum. */
    public void verifyPayloads() throws IOException {
        folder.forEachPayload(manifest.id(), payload -> {
            try (InputStream plaintext = openPlaintext(payload)) {
                new VerifiedStream(plaintext, payload.id(), payload.size(), payload.crc32c())
                        .transferTo(OutputStream.nullOutputStream());
            } catch (NoSuchFileException e) {
                addProblem(payload, "is missing");
            } catch (PayloadException e) {
                addProblem(payload, "is damaged");
            }
        });
    }

    public BackupManifest manifest() {
        return manifest;
    }

    public int damagedPayloads() {
        return damaged.size();
    }

    /** One sentence for each of the first damaged payloads. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    @Override
    public void close() {
        opened.close();
    }

    CatalogDump dump() {
        return dump;
    }

    void forEachIntactPayload(BackupFolder.PayloadAction action) throws IOException {
        folder.forEachPayload(manifest.id(), payload -> {
            if (!damaged.contains(payload.id())) {
                action.accept(payload);
            }
        });
    }

    InputStream openStored(BackupPayload payload) throws IOException {
        return Files.newInputStream(folder.payloadFile(payload.id()));
    }

    private InputStream openPlaintext(BackupPayload payload) throws IOException {
        return payload.key() == null
                ? openStored(payload)
                : DecryptingStream.of(
                        payload.id(),
                        requireNonNull(keys.get(payload.store())),
                        payload.key(),
                        payload.parts().stream()
                                .map(part -> new EncryptionDao.PartStart(part.position(), part.storedPosition()))
                                .toList(),
                        start -> openStored(payload));
    }

    private void addProblem(BackupPayload payload, String problem) {
        if (damaged.add(payload.id()) && problems.size() < MAX_LISTED) {
            problems.add("The payload " + folder.payloadFile(payload.id()) + " " + problem + ".");
        }
    }

    /** A copy of a backup may have lost its empty lock file, and then nothing writes to it. */
    private void lock() throws IOException {
        if (Files.exists(folder.lockFile())
                && opened.add(FileChannel.open(folder.lockFile())).tryLock(0, Long.MAX_VALUE, true) == null) {
            throw new IOException("A backup into " + folder.root() + " is running. Wait until it has ended.");
        }
    }

    private void requireIntactCatalog() throws IOException {
        Path file = folder.catalogFile(manifest.id());
        try (InputStream bytes = Files.newInputStream(file)) {
            if (!manifest.catalogSha256()
                    .equals(new DigestCalculator(true).digestOf(bytes).sha256())) {
                throw new IOException(
                        "The backup's catalog " + file + " is damaged, so this backup cannot be restored.");
            }
        }
    }

    private void requireSuitable(DumpContents.Store store, @Nullable StoreSettings settings) throws IOException {
        if (settings == null && store.inUse()) {
            throw new ConfigException("The backup has payloads in store " + store.name()
                    + ", so the configuration needs a store of that name. It can have any type.");
        }
        if (settings == null || store.keys().isEmpty()) {
            return;
        }
        if (settings.keyFile() == null) {
            throw new ConfigException(
                    "The backup's payloads in store " + store.name()
                            + " are encrypted. Use --config with a configuration in which that store has encryption: { keys: FILE }, with the original's key file.");
        }
        KeyFile file = KeyFile.read(settings.keyFile());
        file.findMissing(store.name(), store.keys()).ifPresent(missing -> {
            throw new ConfigException(
                    missing
                            + ". Use the key file that the original had when the backup was taken, or a later one that still has the key.");
        });
        keys.put(store.name(), file);
    }
}
