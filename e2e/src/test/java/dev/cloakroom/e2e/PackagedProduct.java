package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The packaged product, run through its launcher as users run it. */
final class PackagedProduct {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    static final String LAUNCHER = CHECKOUT.resolve("cloakroom").toString();

    /**
     * JVM options that halve the start time, which is most of a test's time. They slow hashing, so they do not suit
     * production.
     */
    static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:Tier3InvocationThreshold=1500"
            + " -XX:Tier3MinInvocationThreshold=800 -XX:Tier3CompileThreshold=8000";

    /** Whether the profile {@code crash} is on. */
    static final boolean FULL_CRASH_RUN = Boolean.getBoolean("wholeProof");

    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin/java").toString();

    /** Debian's Python, which finds the modules that Debian installs. */
    static final String PYTHON = "/usr/bin/python3";

    private PackagedProduct() {}

    record Result(int status, String out, String err) {
        /** Asserts that the command succeeded, and returns its standard output. */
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

    /** Skips the test if a program is missing. In CI it fails the test instead. */
    static void require(String what, boolean present) {
        assumeTrue(present || System.getenv("CI") != null, what + " is not installed");
        assertThat(present).as("%s is installed", what).isTrue();
    }

    static void requireProgram(String name) throws Exception {
        require(
                name,
                exec(CHECKOUT, Map.of(), List.of("sh", "-c", "command -v \"$0\"", name))
                                .status()
                        == 0);
    }

    static void requirePython(String module) throws Exception {
        require(
                "Python's " + module,
                Files.exists(Path.of(PYTHON))
                        && exec(CHECKOUT, Map.of(), List.of(PYTHON, "-c", "import " + module))
                                        .status()
                                == 0);
    }

    /** Runs the tasks on a number of threads, and fails if any does. */
    static <T> List<T> inParallel(int threads, List<Callable<T>> tasks) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> task : pool.invokeAll(tasks)) {
                results.add(task.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    static Path jarOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Returns the option that makes a JVM halt with status 99 at the {@code ENTRY} or {@code EXIT} of a method. */
    static String haltAt(Path folder, String type, String method, String moment) throws Exception {
        return byteman(folder, rule(type, method, moment, "killJVM(99)"));
    }

    static String rule(String type, String method, String moment, String action) {
        return String.join(
                "\n",
                "RULE " + method + moment,
                "CLASS " + type,
                "METHOD " + method,
                "AT " + moment,
                "IF TRUE",
                "DO " + action,
                "ENDRULE\n");
    }

    /** Returns the option that applies Byteman rules to a JVM. It fails if a rule names a method that does not exist. */
    static String byteman(Path folder, String rules) throws Exception {
        assertThat(InstrumentedMethod.inRules(rules)).isNotEmpty().allSatisfy(InstrumentedMethod::assertExists);
        return "-javaagent:" + jarOf(org.jboss.byteman.agent.Main.class) + "=script:"
                + Files.writeString(folder.resolve("rules.btm"), rules);
    }

    /** Sends a signal to the PostgreSQL in a folder, and waits until all its processes have ended. */
    static void killPostgres(Path home, String signal) throws Exception {
        ProcessHandle server = ProcessHandle.of(Long.parseLong(
                        Files.readAllLines(home.resolve("data/postmaster.pid")).get(0)))
                .orElseThrow();
        List<ProcessHandle> all =
                Stream.concat(Stream.of(server), server.descendants()).toList();
        exec(home, Map.of(), List.of("bash", "-c", "kill " + signal + " " + server.pid()))
                .ok();
        if (signal.equals("-KILL")) {
            all.forEach(ProcessHandle::destroyForcibly);
        }
        await().until(() ->
                all.stream().allMatch(process -> process.info().command().isEmpty()));
    }

    static byte[] digest(String algorithm, byte[] bytes) throws NoSuchAlgorithmException {
        return MessageDigest.getInstance(algorithm).digest(bytes);
    }

    /** Returns the value of a {@code Repr-Digest} header. */
    static String sha256Field(byte[] bytes) throws NoSuchAlgorithmException {
        return "sha-256=:" + Base64.getEncoder().encodeToString(digest("SHA-256", bytes)) + ":";
    }

    /** Returns incompressible bytes that depend only on the size. */
    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    /** Returns the sorted file names in a folder, except {@code .cloakroom}. */
    static List<String> fileNames(Path folder) {
        return Stream.of(folder.toFile().list())
                .filter(name -> !name.equals(".cloakroom"))
                .sorted()
                .toList();
    }

    /** Creates a temporary folder that PostgreSQL's user can traverse. */
    static Path newHome() throws IOException {
        return Files.createTempDirectory(
                "cloakroom-test", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x")));
    }
}
