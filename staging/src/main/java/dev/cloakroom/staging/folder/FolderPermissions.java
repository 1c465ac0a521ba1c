package dev.cloakroom.staging.folder;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Keeps other users of the machine out of a folder. */
public final class FolderPermissions {
    private static final int STICKY = 0b1_000_000_000;

    private FolderPermissions() {}

    /**
     * Restricts the folder to its owner. Does nothing if it belongs to another user, as a container's volume may, or is
     * a shared folder with the sticky bit.
     */
    public static void makePrivate(Path folder) throws IOException {
        if (new UnixSystem().getUid() == (int) Files.getAttribute(folder, "unix:uid")
                && ((int) Files.getAttribute(folder, "unix:mode") & STICKY) == 0) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
    }
}
