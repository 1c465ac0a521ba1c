package dev.cloakroom.routes.outlet;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.Faults;
import dev.cloakroom.routes.Outlet;
import dev.cloakroom.routes.Outlet.Sent;
import dev.cloakroom.routes.Outlet.Written;
import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.outlet.FileNames.IfExists;
import dev.cloakroom.routes.outlet.RemoteFolder.Entry;
import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.DeliveredFileDao.DeliveredFile;
import dev.cloakroom.staging.folder.Target;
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
 * One attempt at an SFTP server. Requests run on the watchdog's threads, and the catalog is used on the caller's.
 *
 * <p>A rename cannot take part in the delivery's transaction. So the catalog records it before it is requested, and again
 * when the server has confirmed it. Whenever the attempt is interrupted, the next one knows where to look for its file.
 */
final class SftpUpload {
    private final SftpOutlet.Settings settings;
    private final RemoteFolder folder;
    private final Watchdog watchdog;
    private final SftpTempFiles tempFiles;
    private final Lock renaming;
    private final FileVersions versions;

    SftpUpload(
            SftpOutlet.Settings settings,
            RemoteFolder folder,
            Watchdog watchdog,
            SftpTempFiles tempFiles,
            Lock renaming,
            FileVersions versions) {
        this.settings = settings;
        this.folder = folder;
        this.watchdog = watchdog;
        this.tempFiles = tempFiles;
        this.renaming = renaming;
        this.versions = versions;
    }

    static Sent delivered(Target wanted, String given, Attempt attempt) {
        return new Written(() -> {}, false, Map.of(), FileNames.renameEvents(wanted, given, attempt));
    }

    /** Whether an interrupted attempt has delivered the file after all. Only the file's bytes can prove that. */
    boolean confirm(DeliveredFile earlier, Outlet.Payload payload) throws IOException, Refusal {
        String tempName = earlier.tempName();
        if ((tempName != null && call(() -> folder.remove(tempName)))
                || !watchdog.call(payload.open(), bytes -> folder.hasContent(earlier.name(), bytes))) {
            return false;
        }
        versions.recordConfirmed(Target.of(earlier.name().split("/", -1)));
        return true;
    }

    Sent send(Target target, InputStream payload) throws IOException, Refusal {
        if (call(folder::isMissing)) {
            throw Refusal.forNow(
                    "folder-missing",
                    "The folder " + versions.destination() + " is missing. Have it created, or fix the outlet's url.");
        }
        Entry existing = call(() -> folder.entry(target));
        if (settings.ifExists() == IfExists.FAIL && existing.exists()) {
            throw taken(target);
        }
        List<Target> names = new ArrayList<>(FileNames.candidates(target, settings.ifExists(), versions.attempt()));
        if (!settings.tempFile()) {
            return writeDirectly(names, payload);
        }
        run(() -> tempFiles.removeLeftovers(folder));
        if (!isRenameSafe(existing)) {
            names.remove(target);
        }
        if (names.isEmpty()) {
            throw Refusal.forNow(
                    "io-error",
                    "The server does not say whether a name in " + versions.destination()
                            + " is taken, and would replace the file. Have it allow listing, or set the outlet's"
                            + " ifExists to rename or overwrite.");
        }
        String tempName = tempFiles.reserve();
        boolean isDone = false;
        try {
            Sent sent = writeAndRename(tempName, target, names, payload);
            isDone = true;
            return sent;
        } finally {
            tempFiles.release(tempName, !isDone);
        }
    }

    /** False if a rename could replace a file unnoticed. Fails if the server is known to deny every rename. */
    private boolean isRenameSafe(Entry existing) throws IOException, Refusal {
        try {
            run(() -> tempFiles.checkRenameIsAllowed(folder));
            return existing != Entry.UNKNOWN
                    || settings.ifExists() == IfExists.OVERWRITE
                    || !call(() -> tempFiles.renameReplaces(folder));
        } catch (IOException e) {
            throw RemoteFolder.isRejection(e) ? needsTempFile("create and rename", e) : e;
        }
    }

    private Sent writeAndRename(String tempName, Target target, List<Target> names, InputStream payload)
            throws IOException, Refusal {
        CloseableHandle file;
        try {
            file = call(() -> folder.create(tempName));
        } catch (IOException e) {
            throw RemoteFolder.isDenial(e) ? needsTempFile("create", e) : e;
        }
        try {
            transfer(payload, bytes -> folder.write(tempName, file, bytes));
            run(() -> {
                folder.checkSize(tempName, versions.attempt().message().size());
                folder.createSubfolders(target);
            });
            return giveName(tempName, target, names);
        } catch (IOException e) {
            removeAfter(e, tempName);
            throw e;
        } catch (Refusal e) {
            // After a stall the server would not answer this either.
            if (e.error().code().equals(FileNames.FILE_EXISTS)) {
                removeAfter(e, tempName);
            }
            throw e;
        }
    }

    /** The name's lock holds a connection to the catalog, so a server that hangs is allowed to hold only one. */
    private Sent giveName(String tempName, Target target, List<Target> names) throws IOException, Refusal {
        try {
            if (!renaming.tryLock(settings.idleTimeout().toMillis(), TimeUnit.MILLISECONDS)) {
                throw Refusal.stalled(settings.login().toString(), settings.idleTimeout());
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
            renaming.unlock();
        }
    }

    private Sent overwrite(String tempName, Target target) throws IOException, Refusal {
        // The server may still carry out an interrupted attempt's rename, unless that has no file left to rename.
        for (String interrupted : versions.unconfirmedTempNames(target)) {
            call(() -> folder.remove(interrupted));
        }
        Entry existing = call(() -> folder.entry(target));
        if (existing == Entry.FOLDER) {
            throw taken(target);
        }
        Optional<Sent> superseded = versions.superseded(target, existing != Entry.NONE);
        if (superseded.isPresent()) {
            call(() -> folder.remove(tempName));
            return superseded.get();
        }
        try {
            rename(tempName, target, existing != Entry.NONE);
        } catch (IOException e) {
            throw explainRename(e);
        }
        return Written.FOR_GOOD;
    }

    private Sent renameToFreeName(String tempName, Target target, List<Target> names) throws IOException, Refusal {
        IOException rejection = null;
        for (Target name : names) {
            Entry existing = call(() -> folder.entry(name));
            try {
                if (!existing.exists()) {
                    rename(tempName, name, false);
                    return delivered(target, name.toString(), versions.attempt());
                }
            } catch (IOException e) {
                if (existing == Entry.NONE || !RemoteFolder.isRejection(e)) {
                    throw explainRename(e);
                }
                rejection = e;
            }
        }
        throw taken(target, rejection);
    }

    private void rename(String tempName, Target name, boolean replace) throws IOException, Refusal {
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

    private Sent writeDirectly(List<Target> names, InputStream payload) throws IOException, Refusal {
        run(() -> folder.createSubfolders(names.get(0)));
        IOException rejection = null;
        for (Target name : names) {
            Entry existing = call(() -> folder.entry(name));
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
                removeAfter(e, name.toString());
                throw e;
            }
            versions.recordConfirmed(name);
            return delivered(names.get(0), name.toString(), versions.attempt());
        }
        throw taken(names.get(0), rejection);
    }

    private void removeAfter(Exception failure, String name) {
        try {
            call(() -> folder.remove(name));
        } catch (IOException | Refusal e) {
            failure.addSuppressed(e);
        }
    }

    private IOException explainRename(IOException failure) {
        if (!RemoteFolder.isDenial(failure)) {
            return failure;
        }
        tempFiles.renameDenied();
        return needsTempFile("rename", failure);
    }

    private static IOException needsTempFile(String action, IOException denial) {
        return new IOException("the account may not " + action + " a temporary file (" + Faults.describe(denial)
                + "). Have the server allow it, or set the outlet's tempFile to false");
    }

    private Refusal taken(Target target) {
        return FileNames.taken(target, versions.destination());
    }

    /** Without stat, a name that is taken cannot be told from a right that is missing. */
    private Refusal taken(Target target, @Nullable IOException rejection) {
        return rejection == null
                ? taken(target)
                : Refusal.forNow(
                        FileNames.FILE_EXISTS,
                        versions.destination() + " refuses the name " + Json.write(target.toString()) + " ("
                                + Faults.describe(rejection) + "). It is taken, or the account may not use it.");
    }

    private <T> T call(IOSupplier<T> request) throws IOException, Refusal {
        return watchdog.call(InputStream.nullInputStream(), unused -> request.get());
    }

    private void run(IORunnable requests) throws IOException, Refusal {
        transfer(InputStream.nullInputStream(), unused -> requests.run());
    }

    private void transfer(InputStream payload, IOConsumer<InputStream> requests) throws IOException, Refusal {
        watchdog.call(payload, bytes -> {
            requests.accept(bytes);
            return true;
        });
    }
}
