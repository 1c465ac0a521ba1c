package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the README's examples as they are written, but for the port. */
class WhenTheReadmeIsFollowedIT {
    @Test
    void theFirstScreenDeliversAFile() throws Exception {
        assertThat(blocks("sh").get(0)).contains("./cloakroom demo", "mvn verify");
        try (NodeProcess node = NodeProcess.started("")) {
            Files.createSymbolicLink(node.home.resolve("cloakroom"), Path.of(PackagedProduct.LAUNCHER));
            Files.copy(PackagedProduct.CHECKOUT.resolve("README.md"), node.home.resolve("README.md"));
            Files.copy(PackagedProduct.CHECKOUT.resolve("pom.xml"), node.home.resolve("pom.xml"));

            String printed = node.shell(local(blocks("sh").get(2), node)).ok();

            assertThat(printed).containsPattern("delivered .* pom.xml").containsPattern("disk +0 +0 +0 B");
            assertThat(node.data("out/README.md")).hasSameBinaryContentAs(node.home.resolve("README.md"));

            Files.writeString(node.home.resolve("Example.java"), """
                    import dev.cloakroom.client.*;
                    import dev.cloakroom.protocol.*;
                    import java.net.URI;
                    import java.nio.file.Path;
                    import java.time.Duration;
                    class Example { public static void main(String[] arguments) throws Exception { %s } }
                    """.formatted(local(
                    "{" + blocks("java").get(1) + "}"
                            + blocks("docs/how-to/sending.md", "java").get(0)
                            + blocks("docs/how-to/journal.md", "java").get(0).replaceFirst("Cloakroom cloakroom.*", ""),
                    node)));
            List<String> java = List.of(PackagedProduct.JAVA, "-cp", clientWithoutJms(), "Example.java");
            assertThat(PackagedProduct.exec(node.home, Map.of(), java).ok()).isEqualTo("delivered\ncommitted\n");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "README.md",
                "docs/reference/configuration.md",
                "docs/reference/inboxes.md",
                "docs/how-to/access.md",
                "docs/reference/outlets.md",
                "docs/how-to/consuming.md",
                "docs/how-to/jms.md",
                "docs/how-to/stuck.md",
                "docs/how-to/journal.md",
                "docs/how-to/tables.md",
                "docs/reference/s3.md",
                "docs/reference/limits.md"
            })
    void everyConfigurationIsValid(String page, @TempDir Path folder) throws Exception {
        for (String yaml : blocks(page, "yaml")) {
            Files.writeString(folder.resolve("cloakroom.yaml"), yaml);
            assertThat(PackagedProduct.run(
                                    folder,
                                    Map.of(
                                            "ACME_TOKEN",
                                            "0123456789abcdef",
                                            "OPS_TOKEN",
                                            "fedcba9876543210",
                                            "OIDC_SECRET",
                                            "secret"),
                                    "config",
                                    "check",
                                    "cloakroom.yaml")
                            .ok())
                    .contains("is valid");
        }
    }

    @Test
    void theSyslogExampleLoadsACapture() throws Exception {
        PackagedProduct.requireProgram("psql");
        List<String> steps = blocks("examples/syslog/README.md", "sh");
        try (NodeProcess node = new NodeProcess("")) {
            for (String file : List.of("cloakroom.yaml", "syslog.sql")) {
                Files.copy(
                        PackagedProduct.CHECKOUT.resolve("examples/syslog").resolve(file),
                        node.home.resolve(file),
                        StandardCopyOption.REPLACE_EXISTING);
            }
            assertThat(steps.get(0)).isEqualTo("../../cloakroom serve --config cloakroom.yaml\n");
            node.start();

            assertThat(node.shell((steps.get(1) + steps.get(2)).replace("../../cloakroom", "$CLOAKROOM"))
                            .ok())
                    .contains("counts.rows=1", "Link up on C:\\net", "(1 row)");
        }
    }

    @Test
    void theReferenceListsEveryError() throws IOException {
        assertThat(Files.readString(PackagedProduct.CHECKOUT.resolve("docs/reference/http.md")))
                .contains(Stream.of(ErrorCode.values())
                        .map(code -> "| " + code.status() + " | `" + code.code() + "` |")
                        .toList());
    }

    private static String local(String example, NodeProcess node) {
        return example.replace("127.0.0.1:8750", "127.0.0.1:" + node.port);
    }

    private static String clientWithoutJms() {
        Path lib = PackagedProduct.CHECKOUT.resolve("cli/target/lib");
        return PackagedProduct.fileNames(lib).stream()
                .filter(jar -> jar.matches("(cloakroom-(client|protocol)|jackson)-.*"))
                .map(jar -> lib.resolve(jar).toString())
                .collect(Collectors.joining(":"));
    }

    private static List<String> blocks(String language) throws IOException {
        return blocks("README.md", language);
    }

    private static List<String> blocks(String page, String language) throws IOException {
        List<String> blocks = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(PackagedProduct.CHECKOUT.resolve(page)))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(blocks).isNotEmpty();
        return blocks;
    }
}
