package dev.cloakroom.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.file.PathUtils;
import org.tukaani.xz.XZInputStream;

/**
 * Unpacks the PostgreSQL that this build bundles. It replaces the copy that another build unpacked, so that minor
 * releases of PostgreSQL take effect.
 */
final class BundledBinaries {
    private static final System.Logger LOG = System.getLogger(BundledBinaries.class.getName());

    /** The file that records which archive a folder was unpacked from. */
    private static final String STAMP = "archive.crc32c";

    private BundledBinaries() {}

    /** Does nothing if the target is up to date, or if this build bundles nothing for the platform. */
    static void install(Path target) throws IOException {
        String processor = "aarch64".equals(System.getProperty("os.arch")) ? "arm_64" : "x86_64";
        URL archive = BundledBinaries.class.getResource("/postgres-linux-" + processor + ".txz");
        if (archive == null) {
            return;
        }
        Path fresh = target.resolveSibling("bundled.new");
        Path replaced = target.resolveSibling("bundled.old");
        deleteIfExists(fresh);
        deleteIfExists(replaced);
        byte[] checksum = checksum(archive);
        if (Files.exists(target.resolve(STAMP)) && Arrays.equals(Files.readAllBytes(target.resolve(STAMP)), checksum)) {
            return;
        }
        try {
            unpack(archive, fresh);
            Files.write(fresh.resolve(STAMP), checksum);
        } catch (IOException e) {
            deleteIfExists(fresh);
            if (!Files.isDirectory(target)) {
                throw e;
            }
            // A node must start even on a full disk, so that it can free space.
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Could not update the bundled PostgreSQL. The next start will retry: " + e);
            return;
        }
        // After a crash between the two moves, the next start finds no target and unpacks again.
        if (Files.exists(target)) {
            Files.move(target, replaced, StandardCopyOption.ATOMIC_MOVE);
        }
        Files.move(fresh, target, StandardCopyOption.ATOMIC_MOVE);
        deleteIfExists(replaced);
    }

    private static byte[] checksum(URL archive) throws IOException {
        try (CheckedInputStream bytes = new CheckedInputStream(archive.openStream(), new CRC32C())) {
            bytes.transferTo(OutputStream.nullOutputStream());
            return Long.toHexString(bytes.getChecksum().getValue()).getBytes(US_ASCII);
        }
    }

    private static void unpack(URL archive, Path fresh) throws IOException {
        try (TarArchiveInputStream tar =
                new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(archive.openStream())))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                Path path = entry.resolveIn(fresh);
                Files.createDirectories(entry.isDirectory() ? path : requireNonNull(path.getParent()));
                if (entry.isSymbolicLink()) {
                    Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
                } else if (entry.isFile()) {
                    try (FileChannel file =
                            FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                        tar.transferTo(Channels.newOutputStream(file));
                        file.force(false);
                    }
                    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
                }
            }
        }
    }

    private static void deleteIfExists(Path folder) throws IOException {
        if (Files.exists(folder)) {
            PathUtils.deleteDirectory(folder);
        }
    }
}
