package dev.cloakroom.staging.folder;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.RelativePath;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Renames a synced work file to its final name when the thread's transaction commits. */
record XaRename(TransactionalFolder folder, FolderXaResource resource, Path workFile) {

    /** Renames to a name directly in the folder that no other file can have, so it needs no reservation. */
    void toUniqueName(RelativePath target) throws IOException {
        if (!Files.isWritable(folder.root())) {
            throw new AccessDeniedException(folder.root().toString());
        }
        resource.addRename(name(), target);
    }

    /** Renames only if the name is free. Returns false if it is taken. */
    boolean toFreeName(RelativePath target, RelativePath fallback) throws IOException {
        if (reserve(target, fallback) && !folder.contains(target)) {
            return true;
        }
        cancel();
        return false;
    }

    /**
     * Renames over any existing file. Returns false if a folder has the name, or another transaction has reserved it.
     */
    boolean replacing(RelativePath target) throws IOException {
        if (reserve(target, target)) {
            Path destination = target.resolveIn(folder.root());
            Optional<BasicFileAttributes> existing = DurableFiles.attributes(destination);
            if (existing.filter(BasicFileAttributes::isRegularFile).isPresent()) {
                RenamePrecheck.checkReplace(workFile, destination);
            }
            if (existing.filter(BasicFileAttributes::isDirectory).isEmpty()) {
                return true;
            }
        }
        cancel();
        return false;
    }

    void cancel() throws IOException {
        resource.cancelRename(name());
    }

    private String name() {
        return workFile.getFileName().toString();
    }

    private boolean reserve(RelativePath target, RelativePath fallback) throws IOException {
        RenamePrecheck.checkRename(folder, workFile, target);
        return resource.reserve(name(), target, fallback);
    }
}
