package dev.cloakroom.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins each outlet type's name, which the configuration accepts and the console shows. No outlet is opened. */
class OutletTypeNamesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            folder | path: out
            http   | url: "http://127.0.0.1/in"
            sftp   | url: "sftp://me@127.0.0.1/in", knownHosts: known_hosts, password: x
            table  | table: t, format: csv, header: true
            queue  | queue: orders
            camel  | uri: "direct:orders"
            """)
    void anOutletReportsTheTypeThatItWasConfiguredWith(String type, String settings) throws IOException {
        Files.createFile(folder.resolve("known_hosts"));
        Path file = Files.writeString(
                folder.resolve("cloakroom.yaml"), "outlets: { a: { type: " + type + ", " + settings + " } }");

        Config config = Config.read(file, Config.Overrides.NONE, Map.of());

        assertThat(config.routing().outlets().get("a").type()).isEqualTo(type);
    }
}
