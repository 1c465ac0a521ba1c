package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The packaged product, run through its launcher as users run it. */
final class Product {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    static final String LAUNCHER = CHECKOUT.resolve("cloakroom").toString();

    /** Most of a test's time goes into starting JVMs. This halves it, and slows hashing, so it is not for users. */
    static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private Product() {}

    record Result(int status, String out, String err) {
        /** Standard output, of a command that must have succeeded. */
        String ok() {
            assertThat(status).as("exit status, with %s%s", out, err).isZero();
            return out;
        }
    }

    static Result run(Path folder, Map<String, String> environment, String... arguments) throws Exception {
        return exec(
                folder,
                environment,
                Stream.concat(Stream.of(LAUNCHER), Stream.of(arguments)).toList());
    }

    static Result exec(Path folder, Map<String, String> environment, List<String> command) throws Exception {
        Path out = Files.createTempFile("cloakroom-test", ".out");
        Path err = Files.createTempFile("cloakroom-test", ".err");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            assertThat(process.waitFor(3, TimeUnit.MINUTES))
                    .as("%s ends", command)
                    .isTrue();
            return new Result(process.exitValue(), new String(Files.readAllBytes(out), UTF_8), Files.readString(err));
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** Skips the test for want of a program, except in CI, where that is a failure. */
    static void require(String what, boolean present) {
        assumeTrue(present || System.getenv("CI") != null, what + " is not installed");
        assertThat(present).as("%s is installed", what).isTrue();
    }

    /** Incompressible bytes, the same for each size. */
    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** The names in a folder, without Cloakroom's own. */
    static List<String> names(Path folder) {
        return Stream.of(folder.toFile().list())
                .filter(name -> !name.equals(".cloakroom"))
                .sorted()
                .toList();
    }

    /** A folder that the user which PostgreSQL runs as can pass through. */
    static Path newHome() throws IOException {
        return Files.createTempDirectory(
                "cloakroom-test", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x")));
    }
}
