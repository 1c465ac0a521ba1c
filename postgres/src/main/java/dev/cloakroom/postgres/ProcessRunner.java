package dev.cloakroom.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.security.auth.module.UnixSystem;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the PostgreSQL programs, which refuse to run as root.
 *
 * <p>Root runs them in a user namespace, where they have no privileges but can still reach root's folders. Where
 * namespaces are forbidden, as in most containers, the user {@code nobody} becomes the owner of the database's folder.
 *
 * @param prefix the command that drops root privileges, or an empty list
 */
record ProcessRunner(Path folder, Path home, List<String> prefix) {
    private static final int NOBODY = 65534;
    private static final List<String> IN_NAMESPACE = List.of("unshare", "--user");

    static ProcessRunner create(Path folder, Path home) throws IOException {
        if (new UnixSystem().getUid() != 0) {
            return new ProcessRunner(folder, home, List.of());
        }
        if (attribute(home, "uid") == 0) {
            if (namespacesWork(home)) {
                return new ProcessRunner(folder, home, IN_NAMESPACE);
            }
            try (Stream<Path> tree = Files.walk(home)) {
                for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                    chown(path, NOBODY, NOBODY);
                }
            }
        }
        Path parent = requireNonNull(home.getParent());
        if (Files.getPosixFilePermissions(parent).equals(PosixFilePermissions.fromString("rwx------"))) {
            // The database user must be able to traverse the private data folder. It still cannot list it.
            chown(parent, attribute(parent, "uid"), attribute(home, "gid"));
            Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx--x---"));
        }
        return new ProcessRunner(
                folder,
                home,
                List.of(
                        "setpriv",
                        "--reuid=" + attribute(home, "uid"),
                        "--regid=" + attribute(home, "gid"),
                        "--clear-groups"));
    }

    /** Makes the user that the programs run as the owner of a file. */
    void giveToDatabaseUser(Path file) throws IOException {
        if (attribute(file, "uid") != attribute(home, "uid")) {
            chown(file, attribute(home, "uid"), attribute(home, "gid"));
        }
    }

    void run(String program, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.add(folder.resolve(program).toString());
        command.addAll(List.of(arguments));
        try {
            output(home, command);
        } catch (IOException e) {
            throw new IOException(
                    "PostgreSQL's " + program + " failed in " + home + ": " + e.getMessage() + troubleshootingHint(),
                    e);
        }
    }

    static String output(Path workingFolder, List<String> command) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(workingFolder.toFile()).redirectErrorStream(true);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        process.getOutputStream().close();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            List<String> lines = output.lines().filter(line -> !line.isBlank()).toList();
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(String.join(" ", lines.subList(Math.max(0, lines.size() - 4), lines.size())));
            }
            return String.join("\n", lines);
        }
    }

    private String troubleshootingHint() {
        String log = Files.exists(home.resolve("postgres.log")) ? " See postgres.log in that folder." : "";
        return prefix.contains("setpriv")
                ? log + " PostgreSQL runs as that folder's owner, who must be able to enter every folder above it."
                : log;
    }

    private static boolean namespacesWork(Path home) {
        try {
            output(home, Stream.concat(IN_NAMESPACE.stream(), Stream.of("true")).toList());
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static int attribute(Path path, String name) throws IOException {
        return (Integer) Files.getAttribute(path, "unix:" + name);
    }

    private static void chown(Path path, int user, int group) throws IOException {
        Files.setAttribute(path, "unix:gid", group, LinkOption.NOFOLLOW_LINKS);
        Files.setAttribute(path, "unix:uid", user, LinkOption.NOFOLLOW_LINKS);
    }
}
