package dev.cloakroom.junit;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Unpacks the node's jars, which this library contains, once for each JVM. */
final class NodeJars {
    private static @Nullable Path folder;

    private NodeJars() {}

    static synchronized String classPath() throws IOException {
        if (folder == null) {
            folder = unpack();
        }
        return folder.resolve("cloakroom.jar") + File.pathSeparator + folder;
    }

    static void delete(Path root) throws IOException {
        try (Stream<Path> tree = Files.walk(root)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private static Path unpack() throws IOException {
        Path target = Files.createTempDirectory("cloakroom-junit-jars");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                delete(target);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
        copy("NodeMain.class", target.resolve("dev/cloakroom/junit/NodeMain.class"));
        copy("node/cloakroom.jar", target.resolve("cloakroom.jar"));
        try (JarFile main = new JarFile(target.resolve("cloakroom.jar").toFile())) {
            for (String library : main.getManifest()
                    .getMainAttributes()
                    .getValue("Class-Path")
                    .split(" ", -1)) {
                copy("node/" + library, target.resolve(library));
            }
        }
        return target;
    }

    private static void copy(String resource, Path file) throws IOException {
        Files.createDirectories(requireNonNull(file.getParent()));
        try (InputStream bytes = requireNonNull(NodeJars.class.getResourceAsStream(resource), resource)) {
            Files.copy(bytes, file);
        }
    }
}
