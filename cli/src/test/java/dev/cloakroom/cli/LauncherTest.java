package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherTest {
    @Test
    void aFailedBuildIsReportedWithoutColourCodes(@TempDir Path checkout) throws Exception {
        Path launcher = Files.copy(Path.of("../cloakroom"), checkout.resolve("cloakroom"));
        Files.createFile(checkout.resolve("pom.xml"));
        Path maven = Files.writeString(checkout.resolve("mvn"), """
                #!/bin/sh
                printf '\\033[0mNo compiler\\n'
                printf '\\033[0m' >&2
                exit 1
                """);
        Files.setPosixFilePermissions(maven, PosixFilePermissions.fromString("rwx------"));
        ProcessBuilder builder = new ProcessBuilder("bash", launcher.toString(), "demo").redirectErrorStream(true);
        builder.environment().put("PATH", checkout + ":" + System.getenv("PATH"));

        Process process = builder.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                .isEqualTo("Building Cloakroom...\nNo compiler\nThe build failed. See Maven's output above.\n");
        assertThat(process.waitFor()).isOne();
    }
}
