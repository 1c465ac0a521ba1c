package dev.cloakroom.staging.folder;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Has the thread's transaction give a synced work file its name. */
record Placement(TransactionalFolder folder, FolderResource resource, Path workFile) {

    /** For a name in the folder itself that no other file can have. */
    void asItsOwn(Target target) throws IOException {
        if (!Files.isWritable(folder.root())) {
            throw new AccessDeniedException(folder.root().toString());
        }
        resource.promise(name(), target);
    }

    /** False if the name is taken. */
    boolean ifFree(Target target, Target fallback) throws IOException {
        if (!folder.contains(target) && reserve(target, fallback) && !folder.contains(target)) {
            return true;
        }
        withdraw();
        return false;
    }

    /** False if a folder has the name, or another transaction keeps it reserved. */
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
