package dev.cloakroom.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.client.Cloakroom;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A node that runs as a child process in a temporary folder. */
final class TestNode {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    final Path home;
    final URI url;
    final int brokerPort;
    final Cloakroom client;
    private final Map<String, String> environment;
    private @Nullable Process process;

    TestNode(String yaml, Map<String, String> environment) throws IOException {
        this.environment = Map.copyOf(environment);
        InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
        try (ServerSocket http = new ServerSocket(0, 1, loopback);
                ServerSocket broker = new ServerSocket(0, 1, loopback)) {
            url = URI.create("http://127.0.0.1:" + http.getLocalPort());
            brokerPort = broker.getLocalPort();
        }
        client = Cloakroom.at(url);
        // Under root, PostgreSQL runs as another user, who must be able to enter the folder.
        home = Files.createTempDirectory(
                "cloakroom-junit", PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx--x--x")));
        Files.writeString(
                home.resolve("cloakroom.yaml"), yaml + "\nbroker: { listen: '127.0.0.1:" + brokerPort + "' }\n");
    }

    void start() throws IOException, InterruptedException {
        if (process != null && process.isAlive()) {
            return;
        }
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        NodeJars.classPath(),
                        NodeMain.class.getName(),
                        "serve",
                        "--config",
                        "cloakroom.yaml",
                        "--listen",
                        url.getAuthority())
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("node.log").toFile());
        builder.environment().put("LC_ALL", "C.UTF-8");
        builder.environment().putAll(environment);
        Process started = builder.start();
        process = started;
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (!log().contains("Cloakroom is ready at ")) {
            if (started.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The Cloakroom node did not start:\n" + log());
            }
        }
    }

    void stop() throws InterruptedException {
        if (process != null) {
            process.destroy();
            if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
        }
    }

    String log() throws IOException {
        return new String(Files.readAllBytes(home.resolve("node.log")), UTF_8);
    }

    void remove() throws IOException, InterruptedException {
        stop();
        NodeJars.delete(home);
    }
}
