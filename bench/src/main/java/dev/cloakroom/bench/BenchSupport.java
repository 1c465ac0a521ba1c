package dev.cloakroom.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** Helpers for all benchmarks: a working folder, and running other programs. */
final class BenchSupport {
    private BenchSupport() {}

    /** Creates a working folder inside the folder that the first argument names. */
    static Path createWorkFolder(String[] arguments, String requiredSpace) throws IOException {
        if (arguments.length == 0) {
            System.err.println("Name a folder on the disk to measure, with " + requiredSpace + " free.");
            System.exit(2);
        }
        return Files.createTempDirectory(Path.of(arguments[0]).toAbsolutePath(), "cloakroom-bench");
    }

    /** Runs a program, and returns its standard output. */
    static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = process.inputReader(UTF_8)) {
            String printed = output.lines().collect(Collectors.joining("\n"));
            if (process.waitFor() != 0) {
                throw new IOException(command[0] + " failed");
            }
            return printed;
        }
    }
}
