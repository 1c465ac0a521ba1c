package dev.cloakroom.connectors.sftp;

import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.OverwriteOrderGuard;
import dev.cloakroom.connectors.sftp.SftpFolder.EntryType;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet.Result;
import dev.cloakroom.spi.outlet.Outlet.Written;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/**
 * Gives the temporary file of one delivery attempt its final name.
 *
 * <p>A rename cannot take part in the delivery's transaction. So the catalog records it before it is requested, and
 * again when the server has confirmed it. Whenever the attempt is interrupted, the next one knows where to look for its
 * file.
 */
final class SftpRename {
    private final SftpOutletDefinition settings;
    private final SftpFolder folder;
    private final SftpRequestTimeouts requests;
    private final SftpTempFiles tempFiles;
    private final Lock renameLock;
    private final OverwriteOrderGuard versions;

    SftpRename(
            SftpOutletDefinition settings,
            SftpFolder folder,
            SftpRequestTimeouts requests,
            SftpTempFiles tempFiles,
            Lock renameLock,
            OverwriteOrderGuard versions) {
        this.settings = settings;
        this.folder = folder;
        this.requests = requests;
        this.tempFiles = tempFiles;
        this.renameLock = renameLock;
        this.versions = versions;
    }

    /** Returns false if a rename could silently replace a file. Fails if the server is known to deny every rename. */
    boolean isSafe(EntryType existing) throws IOException, DeliveryException {
        try {
            requests.run(() -> tempFiles.checkRenameIsAllowed(folder));
            return existing != EntryType.UNKNOWN
                    || settings.ifExists() == IfExists.OVERWRITE
                    || !requests.call(() -> tempFiles.renameReplaces(folder));
        } catch (IOException e) {
            throw SftpFolder.isRejection(e) ? SftpResults.tempFileDenied("create and rename", e) : e;
        }
    }

    /**
     * Renames the file to its final name. Locking the name holds a catalog connection, so renames run one at a time: a
     * server that hangs can then hold only one connection.
     */
    Result toFinalName(String tempName, RelativePath target, List<RelativePath> names)
            throws IOException, DeliveryException {
        try {
            if (!renameLock.tryLock(settings.maxIdleTime().toMillis(), TimeUnit.MILLISECONDS)) {
                throw DeliveryException.stalled(settings.login().toString(), settings.maxIdleTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        }
        try {
            // Not every server refuses to rename onto a file that has just appeared.
            versions.lock(target);
            return settings.ifExists() == IfExists.OVERWRITE
                    ? overwrite(tempName, target)
                    : renameToFreeName(tempName, target, names);
        } finally {
            renameLock.unlock();
        }
    }

    private Result overwrite(String tempName, RelativePath target) throws IOException, DeliveryException {
        // The server may still carry out the rename of an interrupted attempt. Deleting its temporary file prevents
        // that.
        for (String interrupted : versions.unconfirmedTempNames(target)) {
            requests.call(() -> folder.remove(interrupted));
        }
        EntryType existing = requests.call(() -> folder.entryType(target));
        if (existing == EntryType.FOLDER) {
            throw FileNameTemplate.fileExists(target, versions.destination());
        }
        Optional<Result> superseded = versions.checkSuperseded(target, existing != EntryType.NONE);
        if (superseded.isPresent()) {
            requests.call(() -> folder.remove(tempName));
            return superseded.get();
        }
        try {
            rename(tempName, target, existing != EntryType.NONE);
        } catch (IOException e) {
            throw explainRename(e);
        }
        return Written.NON_TRANSACTIONAL;
    }

    private Result renameToFreeName(String tempName, RelativePath target, List<RelativePath> names)
            throws IOException, DeliveryException {
        IOException rejection = null;
        for (RelativePath name : names) {
            EntryType existing = requests.call(() -> folder.entryType(name));
            try {
                if (!existing.exists()) {
                    rename(tempName, name, false);
                    return SftpResults.delivered(target, name.toString());
                }
            } catch (IOException e) {
                if (existing == EntryType.NONE || !SftpFolder.isRejection(e)) {
                    throw explainRename(e);
                }
                rejection = e;
            }
        }
        throw SftpResults.noFreeName(target, versions.destination(), rejection);
    }

    private void rename(String tempName, RelativePath name, boolean replace) throws IOException, DeliveryException {
        versions.recordUnconfirmed(name, tempName);
        try {
            requests.run(() -> {
                if (replace) {
                    folder.renameOver(tempName, name.toString());
                } else {
                    folder.rename(tempName, name.toString());
                }
            });
        } catch (IOException e) {
            if (SftpFolder.isRejection(e)) {
                versions.delete();
            }
            throw e;
        }
        versions.recordConfirmed(name);
    }

    private IOException explainRename(IOException failure) {
        if (!SftpFolder.isDeniedOrUnsupported(failure)) {
            return failure;
        }
        tempFiles.recordRenameDenied();
        return SftpResults.tempFileDenied("rename", failure);
    }
}
