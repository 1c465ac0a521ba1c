package dev.cloakroom.server.config;

import dev.cloakroom.spi.config.FolderUse;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Checks that the folders of outlets and sources conflict neither with each other nor with the folders that hold the
 * node's own files.
 */
final class FolderOverlapCheck {
    private final Map<Path, String> exclusive = new LinkedHashMap<>();

    /** Folders whose direct entries are read or written. Their subfolders may be used for something else. */
    private final Map<Path, String> topLevelOnly = new LinkedHashMap<>();

    /** Folders that are watched with their subfolders, and their inboxes. */
    private final Map<Path, String> trees = new LinkedHashMap<>();

    FolderOverlapCheck(Path data) {
        topLevelOnly.put(data, "the data folder");
        exclusive.put(data.resolve("postgres"), "the database");
        exclusive.put(data.resolve("broker"), "the broker");
    }

    /** Claims a folder for the store, the outlet or the inbox of this name. */
    Path claim(FolderUse use, String owner, Path path, YamlValue setting) {
        return switch (use) {
            case STORE -> claimForStore(owner, path, setting);
            case DESTINATION -> claimForOutlet(owner, path, setting);
            case SOURCE -> claimForSource(owner, path, setting);
            case SOURCE_TREE -> claimForSourceTree(owner, path, setting);
        };
    }

    /** Claims a folder, including its subfolders, for one store. */
    private Path claimForStore(String name, Path path, YamlValue setting) {
        exclusive.put(requireNoOverlap(path, setting), "store " + name);
        return path;
    }

    /** Claims a folder for an outlet. Several outlets may share it. */
    private Path claimForOutlet(String name, Path path, YamlValue setting) {
        topLevelOnly.put(requireNoOverlap(path, setting), "the folder of outlet " + name);
        return path;
    }

    Path claimForLogs(Path path, YamlValue setting) {
        if (topLevelOnly.containsKey(path)) {
            throw setting.error("is " + topLevelOnly.get(path) + ". Choose another folder");
        }
        exclusive.put(requireNoOverlap(path, setting), "the log files");
        return path;
    }

    /**
     * Claims a folder for a source. It must have no other source and no outlet, or delivered files would be received
     * again.
     */
    private Path claimForSource(String inbox, Path path, YamlValue setting) {
        String owner = topLevelOnly.put(requireNoOverlap(path, setting), "watched by inbox " + inbox);
        if (owner != null) {
            throw setting.error("is " + owner + ". Choose another folder");
        }
        return path;
    }

    private Path claimForSourceTree(String inbox, Path path, YamlValue setting) {
        topLevelOnly.forEach((other, owner) -> {
            if (other.startsWith(path) && !other.equals(path)) {
                throw setting.error(
                        "contains " + other + ", which is " + owner + ". With recursive, choose a separate folder");
            }
        });
        trees.put(claimForSource(inbox, path, setting), inbox);
        return path;
    }

    private Path requireNoOverlap(Path path, YamlValue setting) {
        trees.forEach((tree, inbox) -> {
            if (path.startsWith(tree)) {
                throw setting.error("is inside " + tree + ", which inbox " + inbox
                        + " watches with its subfolders. Choose a separate folder");
            }
        });
        exclusive.forEach((other, owner) -> {
            if (path.startsWith(other) || other.startsWith(path)) {
                throw setting.error("overlaps " + other + ", the folder of " + owner + ". Choose a separate folder");
            }
        });
        return path;
    }
}
