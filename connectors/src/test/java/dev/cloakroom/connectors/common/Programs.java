package dev.cloakroom.connectors.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;

/** Runs the real programs that partners use. */
public final class Programs {
    private Programs() {}

    /** Skips the test if a program is missing. In CI it fails the test instead. */
    public static void require(String... names) throws Exception {
        for (String name : names) {
            boolean isPresent = start(Path.of("."), "command -v " + name).waitFor() == 0;
            assumeTrue(isPresent || System.getenv("CI") != null, name + " is not installed");
            assertThat(isPresent).as("%s is installed", name).isTrue();
        }
    }

    /** Runs a script that must succeed, and returns its output. */
    public static String run(Path folder, String script) throws Exception {
        Process process = start(folder, script);
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s: %s", script, output).isZero();
        return output;
    }

    public static Process start(Path folder, String script) throws IOException {
        return new ProcessBuilder("bash", "-euo", "pipefail", "-c", "PATH=$PATH:/usr/sbin; " + script)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
    }

    public static int freePort() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    public static void awaitPort(int port) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }
}
