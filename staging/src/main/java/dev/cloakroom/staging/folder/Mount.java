package dev.cloakroom.staging.folder;

import java.nio.file.Path;

/**
 * A mounted file system.
 *
 * @param type such as {@code nfs4}, or empty if the operating system does not list it
 */
public record Mount(Path point, String type) {
    /** Whether this file system is mounted somewhere inside the other one. */
    boolean isBelow(Mount other) {
        return point.startsWith(other.point) && !point.equals(other.point);
    }

    @Override
    public String toString() {
        return "the " + (type.isEmpty() ? "" : type + " ") + "file system at " + point;
    }
}
