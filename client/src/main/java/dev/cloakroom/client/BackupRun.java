package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.backup.BackupFolder;
import dev.cloakroom.protocol.backup.BackupManifest;
import dev.cloakroom.protocol.backup.BackupPayload;
import dev.cloakroom.protocol.backup.BackupResult;
import dev.cloakroom.protocol.backup.RunningBackup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One run of a backup. It adds files and changes none, until it replaces the manifest. So the previous backup stays intact if this one is
 * interrupted at any point.
 */
final class BackupRun {
    private static final int MAX_PROBLEMS = 100;
    private static final int MAX_ATTEMPTS = 3;
    private static final String PARTIAL = ".partial";
    private static final Pattern CATALOG_NAME = Pattern.compile("catalog-[0-9a-f-]{36}\\.zip");
    private static final Pattern PAYLOAD_NAME = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

    private final Transport transport;
    private final BackupFolder folder;
    private final byte[] buffer = new byte[256 * 1024];
    private final Set<UUID> listed = new HashSet<>();
    private final List<String> problems = new ArrayList<>();
    private long bytes;
    private long missing;
    private long copiedPayloads;
    private long copiedBytes;

    BackupRun(Transport transport, Path root) {
        this.transport = transport;
        this.folder = new BackupFolder(root.toAbsolutePath());
    }

    /** The listener gets the running backup before anything is copied. */
    BackupResult run(Consumer<RunningBackup> onStart) throws IOException {
        prepareFolder();
        try (FileChannel lock =
                FileChannel.open(folder.lockFile(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                throw new IOException(
                        "Another backup or a restore is using " + folder.root() + ". Wait until it has ended.");
            }
            Optional<BackupManifest> previous = folder.readManifest();
            RunningBackup backup = transport.post("/v1/backups", RunningBackup.class);
            BackupManifest manifest;
            try {
                onStart.accept(backup);
                requireSameInstallation(previous, backup);
                manifest = copy(backup);
            } catch (IOException | RuntimeException e) {
                end(transport, backup.id(), "cancel");
                throw e;
            }
            end(transport, backup.id(), "finish");
            deleteUnlisted(manifest);
            return new BackupResult(manifest, copiedPayloads, copiedBytes, problems);
        }
    }

    /** Ignores a failure, because the node ends an idle backup by itself. */
    static void end(Transport transport, UUID backup, String how) {
        try {
            transport.send(
                    "/v1/backups/" + backup + "/" + how, Map.of(), HttpCall.CallBody.NONE, Duration.ofSeconds(10));
        } catch (IOException | ProblemException e) {
            System.getLogger(BackupRun.class.getName())
                    .log(System.Logger.Level.DEBUG, "The node was not told that the backup has ended", e);
        }
    }

    private void prepareFolder() throws IOException {
        Path root = folder.root();
        if (Files.exists(root) && !Files.isDirectory(root)) {
            throw new IOException(root + " is a file. A backup needs a folder.");
        }
        if (Files.notExists(root)) {
            // The parent is not created, because it may be a disk that is not mounted.
            Path parent = requireNonNull(root.getParent());
            if (Files.notExists(parent)) {
                throw new NoSuchFileException(parent.toString());
            }
            Files.createDirectory(root, ownerOnly("rwx------"));
            sync(parent);
        }
        if (Files.notExists(folder.lockFile())
                && Files.notExists(folder.manifestFile())
                && list(root).stream().anyMatch(entry -> !entry.endsWith("lost+found"))) {
            throw new IOException(root + " has other files, and is not a backup. Choose a new or empty folder.");
        }
    }

    /** After a disaster, a scheduled backup of a new and empty node must not replace the only copy of the old one. */
    private void requireSameInstallation(Optional<BackupManifest> previous, RunningBackup backup) throws IOException {
        if (previous.filter(manifest -> !manifest.installation().equals(backup.installation()))
                .isPresent()) {
            throw new IOException(folder.root() + " has the backup of another installation, and was not changed."
                    + " A new or restored installation needs a new folder.");
        }
    }

    private BackupManifest copy(RunningBackup backup) throws IOException {
        String path = "/v1/backups/" + backup.id();
        Files.createDirectories(folder.payloadsFolder(), ownerOnly("rwx------"));
        MessageDigest sha256 = sha256();
        try (InputStream catalog =
                new DigestInputStream(transport.endpoint(path + "/catalog").getSlowly(), sha256)) {
            write(catalog, folder.catalogFile(backup.id()), -1);
        }
        folder.forEachPayload(backup.id(), payload -> copyIfNew(path, payload));
        for (Path subfolder : list(folder.payloadsFolder())) {
            sync(subfolder);
        }
        sync(folder.payloadsFolder());
        sync(folder.root());
        BackupManifest manifest = new BackupManifest(
                BackupManifest.FORMAT,
                backup.id(),
                backup.installation(),
                backup.startedAt(),
                HexFormat.of().formatHex(sha256.digest()),
                listed.size(),
                bytes,
                missing);
        write(new ByteArrayInputStream((Json.write(manifest) + "\n").getBytes(UTF_8)), folder.manifestFile(), -1);
        sync(folder.root());
        return manifest;
    }

    private void copyIfNew(String backupPath, BackupPayload payload) throws IOException {
        listed.add(payload.id());
        bytes += payload.storedSize();
        Path file = folder.payloadFile(payload.id());
        if (Files.exists(file) && Files.size(file) == payload.storedSize()) {
            return;
        }
        Files.createDirectories(requireNonNull(file.getParent()));
        try {
            download(
                    backupPath + "/payloads/" + payload.id() + "?size=" + payload.size() + "&crc32c="
                            + payload.crc32c(),
                    file,
                    payload.storedSize());
            copiedPayloads++;
            copiedBytes += payload.storedSize();
        } catch (ProblemException e) {
            if (!e.is(ErrorCode.PAYLOAD_CORRUPT) && !e.is(ErrorCode.PAYLOAD_MISSING)) {
                throw e;
            }
            // One damaged payload must not prevent the backup of all the others.
            if (++missing <= MAX_PROBLEMS) {
                problems.add(e.problem().detail());
            }
        }
    }

    private void download(String url, Path file, long size) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try (InputStream payload =
                    transport.retry(() -> transport.endpoint(url).getSlowly())) {
                write(payload, file, size);
                return;
            } catch (IOException e) {
                if (attempt == MAX_ATTEMPTS) {
                    throw new IOException(
                            "The payload " + file + " cannot be copied: " + e.getMessage()
                                    + ". The previous backup is unchanged.",
                            e);
                }
                // The node closes the connection if a payload is damaged. This request distinguishes that from a
                // network failure.
                transport.retry(() -> transport.send(url + "&verifyOnly", Map.of(), null, Transport.NO_LIMIT));
            }
        }
    }

    /** Writes and syncs a file under a temporary name, and then renames it. The size is negative if it is not known. */
    private void write(InputStream from, Path file, long size) throws IOException {
        Path partial = file.resolveSibling(file.getFileName() + PARTIAL);
        try {
            try (FileChannel channel = FileChannel.open(
                    partial,
                    Set.of(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE),
                    ownerOnly("rw-------"))) {
                OutputStream out = Channels.newOutputStream(channel);
                for (int count = from.readNBytes(buffer, 0, buffer.length);
                        count > 0;
                        count = from.readNBytes(buffer, 0, buffer.length)) {
                    out.write(buffer, 0, count);
                }
                if (size >= 0 && channel.size() != size) {
                    throw new IOException("it has " + channel.size() + " bytes instead of " + size);
                }
                channel.force(true);
            }
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    /** Deletes what only earlier or interrupted runs needed. */
    private void deleteUnlisted(BackupManifest manifest) throws IOException {
        for (Path file : list(folder.root())) {
            if (CATALOG_NAME.matcher(finalName(file)).matches() && !file.equals(folder.catalogFile(manifest.id()))) {
                Files.delete(file);
            }
        }
        for (Path subfolder : list(folder.payloadsFolder())) {
            for (Path file : Files.isDirectory(subfolder) ? list(subfolder) : List.<Path>of()) {
                String name = finalName(file);
                if (PAYLOAD_NAME.matcher(name).matches()
                        && (!file.endsWith(name) || !listed.contains(UUID.fromString(name)))) {
                    Files.delete(file);
                }
            }
        }
    }

    private static String finalName(Path file) {
        return file.getFileName().toString().replace(PARTIAL, "");
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel entries = FileChannel.open(folder)) {
            entries.force(true);
        }
    }

    private static FileAttribute<Set<PosixFilePermission>> ownerOnly(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }
}
