package dev.cloakroom.staging.folder;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Checks in advance whether a rename would fail, because after prepare the transaction can no longer leave it out. */
final class RenamePrecheck {
    /** Names that every file system accepts. */
    private static final Pattern PORTABLE = Pattern.compile("[A-Za-z0-9._-]*[A-Za-z0-9]");

    private static final int STICKY = 0b1_000_000_000;

    private RenamePrecheck() {}

    /** Creates the target's subfolders, and fails if renaming the work file to the target would fail. */
    static void checkRename(TransactionalFolder folder, Path workFile, RelativePath target) throws IOException {
        Path destination = target.resolveIn(folder.root());
        Path parent = folder.root();
        for (int i = parent.getNameCount(); i < destination.getNameCount() - 1; i++) {
            parent = parent.resolve(destination.getName(i));
            DurableFiles.createFolder(parent);
        }
        if (!Files.isWritable(parent)) {
            throw new AccessDeniedException(parent.toString());
        }
        if (!DurableFiles.device(parent).equals(DurableFiles.device(workFile))) {
            throw new IOException(parent + " is on a different file system from " + folder.root());
        }
        if (!PORTABLE.matcher(target.segments().get(target.segments().size() - 1))
                .matches()) {
            folder.checkFileName(requireNonNull(destination.getFileName()));
        }
    }

    /** Fails if the folder is sticky and this user is not root, the folder's owner or the existing file's owner. */
    static void checkReplace(Path workFile, Path existing) throws IOException {
        Path parent = requireNonNull(existing.getParent());
        if (((int) Files.getAttribute(parent, "unix:mode") & STICKY) != 0
                && !List.of(0, owner(parent), owner(existing)).contains(owner(workFile))) {
            throw new AccessDeniedException(existing.toString());
        }
    }

    private static int owner(Path path) throws IOException {
        return (int) Files.getAttribute(path, "unix:uid");
    }
}
