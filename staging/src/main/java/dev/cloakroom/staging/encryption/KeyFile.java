package dev.cloakroom.staging.encryption;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.crypto.tink.InsecureSecretKeyAccess;
import com.google.crypto.tink.KeyStatus;
import com.google.crypto.tink.KeysetHandle;
import com.google.crypto.tink.TinkJsonProtoKeysetFormat;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingKey;
import com.google.crypto.tink.streamingaead.AesGcmHkdfStreamingParameters;
import com.google.crypto.tink.streamingaead.StreamingAeadConfig2026;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.input.BOMInputStream;

/**
 * The keys of an encrypted store, as they were read from a Tink keyset in JSON. New payloads use the primary key. No error
 * quotes the file's text.
 */
public final class KeyFile {
    /** Each running transfer holds two segments in memory. */
    private static final int SEGMENT_SIZE = 32 * 1024;

    private static final int MAX_FILE_SIZE = 1 << 20;

    private final Path path;
    private final Map<String, PayloadKey> keys = new LinkedHashMap<>();
    private final PayloadKey primary;

    private KeyFile(Path path, KeysetHandle keyset) throws GeneralSecurityException {
        this.path = path;
        PayloadKey found = null;
        for (int i = 0; i < keyset.size(); i++) {
            KeysetHandle.Entry entry = keyset.getAt(i);
            if (!(entry.getKey() instanceof AesGcmHkdfStreamingKey material)) {
                throw new GeneralSecurityException("The key has another type");
            }
            if (entry.getStatus().equals(KeyStatus.ENABLED)) {
                PayloadKey key = new PayloadKey(entry.getId(), material);
                keys.put(key.name(), key);
                found = entry.isPrimary() ? key : found;
            }
        }
        if (found == null) {
            throw new GeneralSecurityException("There is no primary key");
        }
        this.primary = found;
    }

    /** Reads a key file. The message of a failure is a sentence without its full stop. */
    public static KeyFile read(Path path) throws IOException {
        try {
            return new KeyFile(path, parse(path));
        } catch (GeneralSecurityException e) {
            throw invalid(path);
        }
    }

    /** Creates a file with one key, which only its owner can read. It never replaces a file. */
    public static KeyFile create(Path path) throws IOException {
        Path fresh = writeWithNewKey(KeysetHandle.newBuilder(), path.toAbsolutePath());
        KeyFile created = read(fresh);
        DurableFiles.renameIfAbsent(fresh, path);
        DurableFiles.sync(requireNonNull(fresh.getParent()));
        if (!Files.isRegularFile(path) || !Files.readString(path, ISO_8859_1).contains(created.primaryId())) {
            throw new IOException(
                    path + " exists, and was not changed. To add a key to it, run: cloakroom keys rotate " + path);
        }
        return read(path);
    }

    /** Adds a new primary key to a file, and keeps the others. The file keeps its owner and its permissions. */
    public static KeyFile rotate(Path path) throws IOException {
        read(path);
        Path file = path.toRealPath();
        // Two rotations at once would lose one of the new keys, which a node may already have used.
        try (FileChannel lock = FileChannel.open(
                file.resolveSibling("." + file.getFileName() + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE)) {
            lock.lock();
            PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
            Path fresh = writeWithNewKey(KeysetHandle.newBuilder(parse(file)), file);
            try {
                PosixFileAttributeView attributes = Files.getFileAttributeView(fresh, PosixFileAttributeView.class);
                attributes.setOwner(old.owner());
                attributes.setGroup(old.group());
                attributes.setPermissions(old.permissions());
                Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(fresh);
            }
            DurableFiles.sync(requireNonNull(file.getParent()));
            return read(path);
        }
    }

    public Path path() {
        return path;
    }

    public String primaryId() {
        return PayloadKey.idOf(primary.name());
    }

    /** The {@linkplain PayloadKey#name names} of the keys, in the file's order. */
    public List<String> names() {
        return List.copyOf(keys.keySet());
    }

    /** Returns a sentence without its full stop if a store needs a key that this file does not have. */
    public Optional<String> findMissing(String store, Collection<String> needed) {
        return needed.stream()
                .filter(name -> !keys.containsKey(name))
                .findFirst()
                .map(name -> {
                    String id = PayloadKey.idOf(name);
                    boolean hasId = keys.keySet().stream().map(PayloadKey::idOf).anyMatch(id::equals);
                    return "Store " + store + " has payloads that are encrypted with key " + id + ", but " + path
                            + (hasId ? " has a different key under that id" : " does not have that key");
                });
    }

    PayloadKey primary() {
        return primary;
    }

    Optional<PayloadKey> find(String name) {
        return Optional.ofNullable(keys.get(name));
    }

    private static KeysetHandle parse(Path path) throws IOException {
        byte[] json;
        try (InputStream file = BOMInputStream.builder().setPath(path).get()) {
            json = file.readNBytes(MAX_FILE_SIZE);
        } catch (NoSuchFileException e) {
            throw new IOException("The key file " + path
                    + " does not exist. Put your copy there. Only if nothing has been encrypted yet, run: cloakroom keys new "
                    + path);
        } catch (IOException e) {
            throw new IOException("The key file " + path + " cannot be read: " + Failures.describe(e));
        }
        try {
            return TinkJsonProtoKeysetFormat.parseKeyset(
                    new String(json, UTF_8), StreamingAeadConfig2026.get(), InsecureSecretKeyAccess.get());
        } catch (GeneralSecurityException | RuntimeException e) {
            throw invalid(path);
        }
    }

    private static IOException invalid(Path path) {
        return new IOException(path + " is not a key file. It must be JSON in UTF-8 as cloakroom keys new writes it,"
                + " with a primary key. If it is damaged, restore it from your copy");
    }

    /** Returns a synced temporary file next to the target. */
    private static Path writeWithNewKey(KeysetHandle.Builder keyset, Path target) throws IOException {
        String json;
        try {
            AesGcmHkdfStreamingParameters parameters = AesGcmHkdfStreamingParameters.builder()
                    .setKeySizeBytes(32)
                    .setDerivedAesGcmKeySizeBytes(32)
                    .setHkdfHashType(AesGcmHkdfStreamingParameters.HashType.SHA256)
                    .setCiphertextSegmentSizeBytes(SEGMENT_SIZE)
                    .build();
            keyset.addEntry(KeysetHandle.generateEntryFromParameters(parameters)
                    .withRandomId()
                    .makePrimary());
            json = TinkJsonProtoKeysetFormat.serializeKeyset(
                    keyset.setConfiguration(StreamingAeadConfig2026.get()).build(),
                    StreamingAeadConfig2026.get(),
                    InsecureSecretKeyAccess.get());
        } catch (GeneralSecurityException e) {
            throw new IOException("A key cannot be generated: " + e.getMessage(), e);
        }
        Path folder = requireNonNull(target.getParent());
        if (!Files.isDirectory(folder)) {
            throw new NoSuchFileException(folder.toString());
        }
        // Only the owner can read a temporary file.
        Path fresh = Files.createTempFile(folder, ".keys", null);
        // One line for each key, so that a key is easy to delete.
        Files.writeString(fresh, json.replace("{\"keyData\"", "\n  {\"keyData\"") + "\n");
        DurableFiles.sync(fresh);
        return fresh;
    }
}
