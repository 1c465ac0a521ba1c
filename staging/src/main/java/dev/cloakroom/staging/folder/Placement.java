package dev.cloakroom.staging.folder;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Renames a synced work file to its final name when the thread's transaction commits. */
record Placement(TransactionalFolder folder, FolderResource resource, Path workFile) {

    /** Renames to a name directly in the folder that no other file can have, so it needs no reservation. */
    void asItsOwn(Target target) throws IOException {
        if (!Files.isWritable(folder.root())) {
            throw new AccessDeniedException(folder.root().toString());
        }
        resource.promise(name(), target);
    }

    /** Renames only if the name is free. Returns false if it is taken. */
    boolean ifFree(Target target, Target fallback) throws IOException {
        if (!folder.contains(target) && reserve(target, fallback) && !folder.contains(target)) {
            return true;
        }
        withdraw();
        return false;
    }

    /**
     * Renames over any existing file. Returns false if a folder has the name, or another transaction has reserved it.
     */
    boolean over(Target target) throws IOException {
        if (reserve(target, target)) {
            Path destination = target.in(folder.root());
            Optional<BasicFileAttributes> existing = Disk.attributes(destination);
            if (existing.filter(BasicFileAttributes::isRegularFile).isPresent()) {
                Rehearsal.ofReplacing(workFile, destination);
            }
            if (existing.filter(BasicFileAttributes::isDirectory).isEmpty()) {
                return true;
            }
        }
        withdraw();
        return false;
    }

    void withdraw() throws IOException {
        resource.withdraw(name());
    }

    private String name() {
        return workFile.getFileName().toString();
    }

    private boolean reserve(Target target, Target fallback) throws IOException {
        Rehearsal.ofRename(folder, workFile, target);
        return resource.reserve(name(), target, fallback);
    }
}
