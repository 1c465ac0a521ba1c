package dev.cloakroom.engine.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.config.ConfigSection;
import dev.cloakroom.spi.step.StepProvider;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginsTest {
    private static final Semaphore HANG = new Semaphore(0);

    @TempDir
    Path folder;

    /** A correct provider, and the base of the faulty ones. */
    public static class Good implements StepProvider {
        @Override
        public String type() {
            return "good";
        }

        @Override
        public List<String> keys() {
            return List.of();
        }

        @Override
        public StreamStep parse(ConfigSection settings) {
            throw new IllegalStateException("secret");
        }
    }

    /** It has the type name of another provider. */
    public static final class SameName extends Good {}

    /** Its type name throws. */
    public static final class Throwing extends Good {
        @Override
        public String type() {
            throw new UnsupportedOperationException();
        }
    }

    /** Its type name never returns. */
    public static final class Hanging extends Good {
        @Override
        public String type() {
            HANG.acquireUninterruptibly();
            return "late";
        }
    }

    @Test
    void eachFaultyProviderIsReportedAndTheOthersLoad() throws IOException {
        jar("a.jar", "org.example.Missing", Throwing.class.getName(), Hanging.class.getName());
        jar("b.JAR", Good.class.getName(), SameName.class.getName());
        Files.writeString(folder.resolve("cut.jar"), "half a download");
        Files.writeString(folder.resolve("._a.jar"), "what macOS adds");

        Plugins plugins = Plugins.load(folder, Duration.ofSeconds(2));
        HANG.release();

        assertThat(plugins.types(PluginKind.STEP)).containsKey("good").doesNotContainKey("late");
        assertThat(plugins.types(PluginKind.STORE)).containsOnlyKeys("folder", "postgres", "s3");
        assertThat(plugins.problems())
                .satisfiesExactly(
                        problem -> assertThat(problem).contains("cut.jar cannot be read as a jar"),
                        problem -> assertThat(problem).contains("org.example.Missing"),
                        problem -> assertThat(problem).contains("Throwing", "UnsupportedOperationException"),
                        problem -> assertThat(problem).contains("Hanging", "has not returned"),
                        problem -> assertThat(problem).contains("has a type of that name"));
    }

    @Test
    void aParserThatThrowsIsNotQuoted() throws IOException {
        jar("a.jar", Good.class.getName());
        Plugins plugins = Plugins.load(folder);

        assertThatThrownBy(() -> plugins.parse(plugins.types(PluginKind.STEP).get("good"), null))
                .isInstanceOf(PluginException.class)
                .hasMessageContaining("IllegalStateException")
                .hasMessageNotContaining("secret");
    }

    private void jar(String name, String... providers) throws IOException {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve(name)))) {
            jar.putNextEntry(new JarEntry("META-INF/services/" + StepProvider.class.getName()));
            jar.write(String.join("\n", providers).getBytes(UTF_8));
        }
    }
}
