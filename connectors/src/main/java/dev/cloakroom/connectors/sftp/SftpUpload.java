package dev.cloakroom.connectors.sftp;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.connectors.common.FileVersions;
import dev.cloakroom.spi.outlet.IdleTimeoutRunner;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Outlet.Result;
import dev.cloakroom.spi.outlet.Outlet.Written;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.sftp.RemoteFolder.EntryType;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.apache.sshd.sftp.client.SftpClient.CloseableHandle;
import org.jspecify.annotations.Nullable;

/**
 * One delivery attempt to an SFTP server. SFTP requests run on the threads of {@link IdleTimeoutRunner}, and catalog queries run
 * on the caller's thread.
 *
 * <p>A rename cannot take part in the delivery's transaction. So the catalog records it before it is requested, and
 * again when the server has confirmed it. Whenever the attempt is interrupted, the next one knows where to look for its
 * file.
 */
final class SftpUpload {
    private final SftpOutlet.Settings settings;
    private final RemoteFolder folder;
    private final IdleTimeoutRunner timeoutRunner;
    private final SftpTempFiles tempFiles;
    private final Lock renameLock;
    private final FileVersions versions;

    SftpUpload(
            SftpOutlet.Settings settings,
            RemoteFolder folder,
            IdleTimeoutRunner timeoutRunner,
            SftpTempFiles tempFiles,
            Lock renameLock,
            FileVersions versions) {
        this.settings = settings;
        this.folder = folder;
        this.timeoutRunner = timeoutRunner;
        this.tempFiles = tempFiles;
        this.renameLock = renameLock;
        this.versions = versions;
    }

    static Result delivered(RelativePath requested, String actual, Attempt attempt) {
        return new Written(() -> {}, false, Map.of(), FileNameTemplate.renameEvents(requested, actual, attempt));
    }

    /**
     * Checks whether an interrupted attempt did deliver the file, and records it if so. Only the file's content can
     * prove that.
     */
    boolean confirm(DeliveredFile earlier, Outlet.Payload payload) throws IOException, DeliveryException {
        String tempName = earlier.tempName();
        if ((tempName != null && call(() -> folder.remove(tempName)))
                || !timeoutRunner.call(payload.open(), bytes -> folder.hasContent(earlier.name(), bytes))) {
            return false;
        }
        versions.recordConfirmed(RelativePath.of(earlier.name().split("/", -1)));
        return true;
    }

    Result send(RelativePath target, InputStream payload) throws IOException, DeliveryException {
        if (call(folder::isMissing)) {
            throw DeliveryException.retryable(
                    "folder-missing",
                    "The folder " + versions.destination()
                            + " is missing. Ask the server's owner to create it, or fix the outlet's url.");
        }
        EntryType existing = call(() -> folder.entryType(target));
        if (settings.ifExists() == IfExists.FAIL && existing.exists()) {
            throw fileExists(target);
        }
        List<RelativePath> names =
                new ArrayList<>(FileNameTemplate.candidates(target, settings.ifExists(), versions.attempt()));
        if (!settings.tempFile()) {
            return writeDirectly(names, payload);
        }
        run(() -> tempFiles.removeLeftovers(folder));
        if (!isRenameSafe(existing)) {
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

    /** Returns false if a rename could silently replace a file. Fails if the server is known to deny every rename. */
    private boolean isRenameSafe(EntryType existing) throws IOException, DeliveryException {
        try {
            run(() -> tempFiles.checkRenameIsAllowed(folder));
            return existing != EntryType.UNKNOWN
                    || settings.ifExists() == IfExists.OVERWRITE
                    || !call(() -> tempFiles.renameReplaces(folder));
        } catch (IOException e) {
            throw RemoteFolder.isRejection(e) ? tempFileDenied("create and rename", e) : e;
        }
    }

    private Result writeAndRename(String tempName, RelativePath target, List<RelativePath> names, InputStream payload)
            throws IOException, DeliveryException {
        CloseableHandle file;
        try {
            file = call(() -> folder.create(tempName));
        } catch (IOException e) {
            throw RemoteFolder.isDeniedOrUnsupported(e) ? tempFileDenied("create", e) : e;
        }
        try {
            transfer(payload, bytes -> folder.write(tempName, file, bytes));
            run(() -> {
                folder.checkSize(tempName, versions.attempt().message().size());
                folder.createSubfolders(target);
            });
            return renameToFinalName(tempName, target, names);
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

    /**
     * Renames the file to its final name. Locking the name holds a catalog connection, so renames run one at a time: a
     * server that hangs can then hold only one connection.
     */
    private Result renameToFinalName(String tempName, RelativePath target, List<RelativePath> names)
            throws IOException, DeliveryException {
        try {
            if (!renameLock.tryLock(settings.idleTimeout().toMillis(), TimeUnit.MILLISECONDS)) {
                throw DeliveryException.stalled(settings.login().toString(), settings.idleTimeout());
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
            call(() -> folder.remove(interrupted));
        }
        EntryType existing = call(() -> folder.entryType(target));
        if (existing == EntryType.FOLDER) {
            throw fileExists(target);
        }
        Optional<Result> superseded = versions.checkSuperseded(target, existing != EntryType.NONE);
        if (superseded.isPresent()) {
            call(() -> folder.remove(tempName));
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
            EntryType existing = call(() -> folder.entryType(name));
            try {
                if (!existing.exists()) {
                    rename(tempName, name, false);
                    return delivered(target, name.toString(), versions.attempt());
                }
            } catch (IOException e) {
                if (existing == EntryType.NONE || !RemoteFolder.isRejection(e)) {
                    throw explainRename(e);
                }
                rejection = e;
            }
        }
        throw fileExists(target, rejection);
    }

    private void rename(String tempName, RelativePath name, boolean replace) throws IOException, DeliveryException {
        versions.recordUnconfirmed(name, tempName);
        try {
            run(() -> {
                if (replace) {
                    folder.renameOver(tempName, name.toString());
                } else {
                    folder.rename(tempName, name.toString());
                }
            });
        } catch (IOException e) {
            if (RemoteFolder.isRejection(e)) {
                versions.delete();
            }
            throw e;
        }
        versions.recordConfirmed(name);
    }

    private Result writeDirectly(List<RelativePath> names, InputStream payload) throws IOException, DeliveryException {
        run(() -> folder.createSubfolders(names.get(0)));
        IOException rejection = null;
        for (RelativePath name : names) {
            EntryType existing = call(() -> folder.entryType(name));
            if (existing.exists()) {
                continue;
            }
            CloseableHandle file;
            try {
                file = call(() -> folder.create(name.toString()));
            } catch (IOException e) {
                if (!RemoteFolder.isRejection(e)) {
                    throw e;
                }
                rejection = e;
                continue;
            }
            versions.recordUnconfirmed(name, null);
            try {
                // The size is not checked afterwards, since the receiver may take the file as soon as it is closed.
                transfer(payload, bytes -> folder.write(name.toString(), file, bytes));
            } catch (IOException e) {
                removeAfterFailure(e, name.toString());
                throw e;
            }
            versions.recordConfirmed(name);
            return delivered(names.get(0), name.toString(), versions.attempt());
        }
        throw fileExists(names.get(0), rejection);
    }

    private void removeAfterFailure(Exception failure, String name) {
        try {
            call(() -> folder.remove(name));
        } catch (IOException | DeliveryException e) {
            failure.addSuppressed(e);
        }
    }

    private IOException explainRename(IOException failure) {
        if (!RemoteFolder.isDeniedOrUnsupported(failure)) {
            return failure;
        }
        tempFiles.recordRenameDenied();
        return tempFileDenied("rename", failure);
    }

    private static IOException tempFileDenied(String action, IOException denial) {
        return new IOException(
                "the account may not " + action + " a temporary file (" + Failures.describe(denial)
                        + "). Allow this on the server, or set the outlet's tempFile to false");
    }

    private DeliveryException fileExists(RelativePath target) {
        return FileNameTemplate.fileExists(target, versions.destination());
    }

    /** Without stat, an existing file cannot be distinguished from a missing permission. */
    private DeliveryException fileExists(RelativePath target, @Nullable IOException rejection) {
        return rejection == null
                ? fileExists(target)
                : DeliveryException.retryable(
                        FileNameTemplate.FILE_EXISTS,
                        versions.destination() + " rejects the name " + Json.write(target.toString()) + " ("
                                + Failures.describe(rejection)
                                + "). The file exists, or the account may not use that name.");
    }

    private <T> T call(IOSupplier<T> request) throws IOException, DeliveryException {
        return timeoutRunner.call(InputStream.nullInputStream(), unused -> request.get());
    }

    private void run(IORunnable requests) throws IOException, DeliveryException {
        transfer(InputStream.nullInputStream(), unused -> requests.run());
    }

    private void transfer(InputStream payload, IOConsumer<InputStream> requests) throws IOException, DeliveryException {
        timeoutRunner.call(payload, bytes -> {
            requests.accept(bytes);
            return true;
        });
    }
}
