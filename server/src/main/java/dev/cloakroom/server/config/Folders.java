package dev.cloakroom.server.config;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps outlets, whose senders choose file names, apart from the folders that hold the node's own files. */
final class Folders {
    private final Map<Path, String> taken = new LinkedHashMap<>();

    Folders(Path data) {
        taken.put(data.resolve("postgres"), "the database");
        taken.put(data.resolve("broker"), "the broker");
    }

    /** Takes a folder for a store alone. */
    Path forStore(String name, Path path, Value where) {
        taken.put(apart(path, where), "store " + name);
        return path;
    }

    /** Checks a folder that outlets may share. */
    Path apart(Path path, Value where) {
        taken.forEach((other, user) -> {
            if (path.startsWith(other) || other.startsWith(path)) {
                throw where.wrong("overlaps " + other + ", the folder of " + user + ". Choose one beside it");
            }
        });
        return path;
    }
}
