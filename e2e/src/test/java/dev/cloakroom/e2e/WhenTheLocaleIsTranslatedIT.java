package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WhenTheLocaleIsTranslatedIT {
    /** If the C library's messages were in German, the node would not recognize a full disk. */
    @Test
    void theLauncherKeepsSystemErrorsUntranslated(@TempDir Path javaHome) throws Exception {
        Path java = Files.createDirectory(javaHome.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\nlocale charmap\necho x | cat >/dev/full\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();

        PackagedProduct.Result result = PackagedProduct.run(
                javaHome, Map.of("JAVA_HOME", javaHome.toString(), "LC_ALL", "C.UTF-8", "LANGUAGE", "de"), "serve");

        assertThat(result.out()).contains("UTF-8");
        assertThat(result.err()).contains("No space left on device");
    }
}
