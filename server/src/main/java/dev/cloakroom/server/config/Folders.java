package dev.cloakroom.server.config;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Keeps outlets and watched folders apart from the folders that hold the node's own files, and from each other. */
final class Folders {
    private final Map<Path, String> taken = new LinkedHashMap<>();

    /** Those whose own entries are taken or written, though a subfolder may serve for something else. */
    private final Map<Path, String> flat = new LinkedHashMap<>();

    Folders(Path data) {
        flat.put(data, "the data folder");
        taken.put(data.resolve("postgres"), "the database");
        taken.put(data.resolve("broker"), "the broker");
    }

    /** Takes a folder for a store alone. */
    Path forStore(String name, Path path, Value where) {
        taken.put(apart(path, where), "store " + name);
        return path;
    }

    /** Checks a folder that outlets may share. */
    Path forOutlet(String name, Path path, Value where) {
        flat.put(apart(path, where), "the folder of outlet " + name);
        return path;
    }

    Path forLogs(Path path, Value where) {
        if (flat.containsKey(path)) {
            throw where.wrong("is " + flat.get(path) + ". Choose another");
        }
        taken.put(apart(path, where), "the log files");
        return path;
    }

    /** Checks that a folder has one watcher, and that what is delivered does not come round again. */
    Path forWatch(String inbox, Path path, Value where) {
        String user = flat.put(apart(path, where), "watched by inbox " + inbox);
        if (user != null) {
            throw where.wrong("is " + user + ". Choose another");
        }
        return path;
    }

    private Path apart(Path path, Value where) {
        taken.forEach((other, user) -> {
            if (path.startsWith(other) || other.startsWith(path)) {
                throw where.wrong("overlaps " + other + ", the folder of " + user + ". Choose one beside it");
            }
        });
        return path;
    }
}
