package dev.cloakroom.staging.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.spi.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds which file system a folder is on, and which one it should be on. It accesses only the folder's own mount.
 *
 * @param configured the table of what should be mounted
 * @param active the table of what is mounted, which only Linux has
 */
public record MountTable(Path configured, Path active) {
    public static final MountTable SYSTEM = new MountTable(Path.of("/etc/fstab"), Path.of("/proc/self/mounts"));

    private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    /** Returns the folder if it exists, or else its closest existing ancestor. */
    static Path closestExisting(Path folder) throws IOException {
        return DurableFiles.attributes(folder).isPresent()
                ? folder
                : closestExisting(requireNonNull(folder.getParent()));
    }

    /** The file system on which the folder is, or would be created. */
    public Mount mountOf(Path folder) throws IOException {
        List<Mount> mounts = read(active);
        for (Path path = closestExisting(folder).toRealPath(); ; path = requireNonNull(path.getParent())) {
            Path point = path;
            Optional<Mount> listed =
                    mounts.stream().filter(mount -> mount.point().equals(point)).reduce((hidden, top) -> top);
            if (listed.isPresent() || DurableFiles.isMountPoint(point)) {
                return listed.orElse(new Mount(point, ""));
            }
        }
    }

    /** The mount point, at or above the folder, of a file system that is configured but not mounted. */
    public Optional<Path> missingMountOf(Path folder) throws IOException {
        Path existing = closestExisting(folder);
        Path real = existing.toRealPath().resolve(existing.relativize(folder));
        Mount actual = mountOf(folder);
        for (Mount expected : read(configured)) {
            Path point = expected.point();
            if (folder.startsWith(point) && Files.exists(point)) {
                point = point.toRealPath();
            }
            if (real.startsWith(point) && new Mount(point, expected.type()).isBelow(actual)) {
                return Optional.of(expected.point());
            }
        }
        return Optional.empty();
    }

    /** Both tables have the format of fstab(5). */
    private static List<Mount> read(Path table) throws IOException {
        List<Mount> mounts = new ArrayList<>();
        if (!Files.isReadable(table)) {
            return mounts;
        }
        for (String line : new String(Files.readAllBytes(table), UTF_8).split("\n", -1)) {
            String[] fields = line.strip().split("[ \t]+", -1);
            if (fields.length >= 3 && !fields[0].startsWith("#") && fields[1].startsWith("/")) {
                pathOf(fields[1]).ifPresent(point -> mounts.add(new Mount(point, fields[2])));
            }
        }
        return mounts;
    }

    /** Empty for a name that this JVM's locale cannot encode. No configured folder can be below such a name. */
    private static Optional<Path> pathOf(String field) {
        try {
            return Optional.of(Path.of(OCTAL_ESCAPE
                    .matcher(field)
                    .replaceAll(escape ->
                            Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 8))))));
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }
}
