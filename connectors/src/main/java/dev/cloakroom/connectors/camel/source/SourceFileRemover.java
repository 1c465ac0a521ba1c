package dev.cloakroom.connectors.camel.source;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.camel.CamelFileOperations;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.Removal;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.FileVersion;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.util.FileUtil;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Deletes or moves a fetched file at its source, after verifying that it has the bytes that were received.
 *
 * <p>A sender can replace a file at any moment, and a listing may show the same size and time for both. So the file is
 * first renamed to a name that no sender uses, and then read again. The removal is recorded before the rename, and can
 * be resumed after any step.
 */
record SourceFileRemover(CamelFileOperations<?> files, FetchedFiles records, Ingest ingest, boolean verifyOriginals) {
    private static final Pattern TEMPORARY_NAME =
            Pattern.compile("cloakroom-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.fetched");

    /** Returns the id of the removal if the name is one of this class's temporary names. */
    static Optional<UUID> removalOf(String name) {
        Matcher matcher = TEMPORARY_NAME.matcher(name);
        return matcher.matches() ? Optional.of(UUID.fromString(matcher.group(1))) : Optional.empty();
    }

    void start(Removal removal) throws IOException, PayloadRejectedException {
        records.save(removal);
        removeOriginal(removal);
    }

    void resume(Removal removal) throws IOException, PayloadRejectedException {
        if (files.version(temporaryPath(removal)).isPresent()) {
            removeRenamed(removal);
        } else {
            removeOriginal(removal);
        }
    }

    private void removeOriginal(Removal removal) throws IOException, PayloadRejectedException {
        String path = removal.file().path();
        if (!files.version(path).equals(Optional.of(removal.file().version()))) {
            // The file no longer exists, or has been replaced by a file that a later poll will fetch.
            records.delete(removal);
        } else if (verifyOriginals) {
            files.rename(path, temporaryPath(removal));
            removeRenamed(removal);
        } else {
            finish(removal, path);
        }
    }

    private void removeRenamed(Removal removal) throws IOException, PayloadRejectedException {
        String path = temporaryPath(removal);
        String sha256;
        try (InputStream bytes = files.open(path)) {
            sha256 = DigestUtils.sha256Hex(bytes);
        }
        if (sha256.equals(removal.sha256())) {
            finish(removal, path);
            return;
        }
        // The file was replaced, or its writer has continued. It is received now, and the next poll verifies it again
        // before removing it.
        FileVersion version = files.version(path).orElseThrow(() -> new IOException(path + " is not listed"));
        MessageDigest digest = DigestUtils.getSha256Digest();
        try (InputStream bytes = new DigestInputStream(files.open(path), digest)) {
            ingest.receive(new FetchedPayload(path, null, removal.file().path(), version.size(), null), bytes);
        }
        records.save(
                new Removal(removal.id(), removal.file(), HexFormat.of().formatHex(digest.digest()), removal.moveTo()));
    }

    private void finish(Removal removal, String path) throws IOException {
        String target = removal.moveTo();
        if (target == null) {
            files.delete(path);
        } else {
            // As in Camel, the file replaces an earlier file of the same name in the target folder.
            if (files.operations().existsFile(target)) {
                files.delete(target);
            }
            files.move(path, target);
        }
        records.delete(removal);
    }

    private static String temporaryPath(Removal removal) {
        String path = removal.file().path();
        return path.substring(
                        0,
                        path.length() - requireNonNull(FileUtil.stripPath(path)).length()) + "cloakroom-" + removal.id()
                + ".fetched";
    }
}
