package dev.cloakroom.staging.folder;

import java.nio.file.Path;

/**
 * A mounted file system.
 *
 * @param type such as {@code nfs4}, and empty where the operating system does not list it
 */
public record Mount(Path point, String type) {
    /** Whether it is mounted somewhere inside the other. */
    boolean isBelow(Mount other) {
        return point.startsWith(other.point) && !point.equals(other.point);
    }

    @Override
    public String toString() {
        return "the " + (type.isEmpty() ? "" : type + " ") + "file system at " + point;
    }
}
