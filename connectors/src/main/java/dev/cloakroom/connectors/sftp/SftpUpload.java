package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.OverwriteOrderGuard;
import dev.cloakroom.connectors.sftp.SftpFolder.EntryType;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet.Result;
import dev.cloakroom.spi.outlet.Payload;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.sshd.sftp.client.SftpClient.CloseableHandle;

/**
 * Writes the file of one delivery attempt to an SFTP server, under a temporary name or under its final one. SFTP
 * requests go through {@link SftpRequestTimeouts}, and catalog queries run on the caller's thread.
 */
final class SftpUpload {
    private final SftpOutletDefinition settings;
    private final SftpFolder folder;
    private final SftpRequestTimeouts requests;
    private final SftpTempFiles tempFiles;
    private final SftpRename rename;
    private final OverwriteOrderGuard versions;

    SftpUpload(
            SftpOutletDefinition settings,
            SftpFolder folder,
            SftpRequestTimeouts requests,
            SftpTempFiles tempFiles,
            SftpRename rename,
            OverwriteOrderGuard versions) {
        this.settings = settings;
        this.folder = folder;
        this.requests = requests;
        this.tempFiles = tempFiles;
        this.rename = rename;
        this.versions = versions;
    }

    /**
     * Checks whether an interrupted attempt did deliver the file, and records it if so. Only the file's content can
     * prove that.
     */
    boolean confirm(DeliveredFile earlier, Payload payload) throws IOException, DeliveryException {
        String tempName = earlier.tempName();
        if ((tempName != null && requests.call(() -> folder.remove(tempName))) || !isOnServer(earlier, payload)) {
            return false;
        }
        versions.recordConfirmed(RelativePath.of(earlier.name().split("/", -1)));
        return true;
    }

    /** A step such as encryption gives each attempt other bytes. The file is then compared with the earlier attempt's digest. */
    private boolean isOnServer(DeliveredFile earlier, Payload payload) throws IOException, DeliveryException {
        String digest = earlier.digest();
        if (digest == null || digest.equals(versions.digest())) {
            return requests.call(payload.open(), bytes -> folder.hasContent(earlier.name(), bytes));
        }
        Optional<InputStream> stored = requests.call(() -> folder.openIfReadable(earlier.name()));
        if (stored.isEmpty()) {
            return false;
        }
        // Closing the session closes the file.
        return requests.call(stored.get(), bytes -> {
            CheckedInputStream checked = new CheckedInputStream(bytes, new CRC32C());
            String sha256 = DigestUtils.sha256Hex(new BufferedInputStream(checked, 64 * 1024));
            String crc32c =
                    HexFormat.of().toHexDigits((int) checked.getChecksum().getValue());
            return digest.equals(Headers.digest(sha256, crc32c)) || digest.equals(Headers.digest(null, crc32c));
        });
    }

    Result send(RelativePath target, InputStream payload) throws IOException, DeliveryException {
        if (requests.call(folder::isMissing)) {
            throw SftpResults.folderMissing(versions.destination());
        }
        EntryType existing = requests.call(() -> folder.entryType(target));
        if (settings.ifExists() == IfExists.FAIL && existing.exists()) {
            throw FileNameTemplate.fileExists(target, versions.destination());
        }
        List<RelativePath> names =
                new ArrayList<>(FileNameTemplate.candidates(target, settings.ifExists(), versions.attempt()));
        if (!settings.tempFile()) {
            return writeDirectly(names, payload);
        }
        requests.run(() -> tempFiles.removeLeftovers(folder));
        if (!rename.isSafe(existing)) {
            names.remove(target);
        }
        if (names.isEmpty()) {
            throw DeliveryException.retryable(
                    "io-error",
                    "The server does not report whether a file in " + versions.destination()
                            + " exists, and would replace it. Allow listing on the server, or set the outlet's"
                            + " ifExists to rename or overwrite.");
        }
        String tempName = tempFiles.reserve();
        boolean isDone = false;
        try {
            Result sent = writeAndRename(tempName, target, names, payload);
            isDone = true;
            return sent;
        } finally {
            tempFiles.release(tempName, !isDone);
        }
    }

    private Result writeAndRename(String tempName, RelativePath target, List<RelativePath> names, InputStream payload)
            throws IOException, DeliveryException {
        CloseableHandle file;
        try {
            file = requests.call(() -> folder.create(tempName));
        } catch (IOException e) {
            throw SftpFolder.isDeniedOrUnsupported(e) ? SftpResults.tempFileDenied("create", e) : e;
        }
        try {
            requests.transfer(payload, bytes -> folder.write(tempName, file, bytes));
            requests.run(() -> {
                folder.checkSize(tempName, versions.attempt().message().size());
                folder.createSubfolders(target);
            });
            return rename.toFinalName(tempName, target, names);
        } catch (IOException e) {
            removeAfterFailure(e, tempName);
            throw e;
        } catch (DeliveryException e) {
            // Any other failure is a stall, after which the server would not answer a delete request either.
            if (e.error().code().equals(FileNameTemplate.FILE_EXISTS)) {
                removeAfterFailure(e, tempName);
            }
            throw e;
        }
    }

    private Result writeDirectly(List<RelativePath> names, InputStream payload) throws IOException, DeliveryException {
        requests.run(() -> folder.createSubfolders(names.get(0)));
        IOException rejection = null;
        for (RelativePath name : names) {
            EntryType existing = requests.call(() -> folder.entryType(name));
            if (existing.exists()) {
                continue;
            }
            CloseableHandle file;
            try {
                file = requests.call(() -> folder.create(name.toString()));
            } catch (IOException e) {
                if (!SftpFolder.isRejection(e)) {
                    throw e;
                }
                rejection = e;
                continue;
            }
            versions.recordUnconfirmed(name, null);
            try {
                // The size is not checked afterwards, since the receiver may take the file as soon as it is closed.
                requests.transfer(payload, bytes -> folder.write(name.toString(), file, bytes));
            } catch (IOException e) {
                removeAfterFailure(e, name.toString());
                throw e;
            }
            versions.recordConfirmed(name);
            return SftpResults.delivered(names.get(0), name.toString());
        }
        throw SftpResults.noFreeName(names.get(0), versions.destination(), rejection);
    }

    private void removeAfterFailure(Exception failure, String name) {
        try {
            requests.call(() -> folder.remove(name));
        } catch (IOException | DeliveryException e) {
            failure.addSuppressed(e);
        }
    }
}
