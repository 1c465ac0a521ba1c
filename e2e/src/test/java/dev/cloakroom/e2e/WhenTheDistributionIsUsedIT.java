package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Builds and runs the distribution. {@code -Djdks=HOME:HOME} names more JDKs to test it with. */
@Tag("long")
class WhenTheDistributionIsUsedIT {
    private Path home;

    @BeforeEach
    void create() throws IOException {
        home = PackagedProduct.newHome();
    }

    @AfterEach
    void delete() throws IOException {
        FileUtils.deleteDirectory(home.toFile());
    }

    static Stream<String> jdks() {
        return Stream.of((System.getProperty("java.home") + ":" + System.getProperty("jdks", "")).split(":"));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void theArchiveRunsAnywhereAndThroughALink(String jdk) throws Exception {
        PackagedProduct.Result demo = shell(jdk, """
                mkdir 'any where' links
                tar -xzf "$CHECKOUT"/cli/target/cloakroom-*.tar.gz -C 'any where'
                ln -s '../any where'/$(ls 'any where')/bin/cloakroom links/cloakroom
                JAVA_OPTS='%s' links/cloakroom demo 'any where'/*/README.md""".formatted(PackagedProduct.QUICK_START));

        assertThat(demo.ok())
                .contains(DigestUtils.sha256Hex(Files.readAllBytes(PackagedProduct.CHECKOUT.resolve("README.md"))));
        assertThat(demo.err()).doesNotContain("WARN");
        assertThat(shell(jdk, "cat 'any where'/*/bom.cdx.json").ok())
                .contains("CycloneDX", "pkg:maven/com.google.crypto.tink/tink@")
                .doesNotContain("assertj");
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void aFreshCloneBuildsItselfInAFolderWithSpaces(String jdk) throws Exception {
        assertThat(shell(jdk, "git clone -q \"file://$CHECKOUT\" 'a clone'; cd 'a clone'; ./cloakroom demo pom.xml")
                        .ok())
                .contains(DigestUtils.sha256Hex(Files.readAllBytes(home.resolve("a clone/pom.xml"))));
    }

    /** This test installs the client in the local Maven repository. */
    @Test
    void aProjectThatDependsOnTheClientAloneUploadsAFile() throws Exception {
        try (NodeProcess node = NodeProcess.started("")) {
            assertThat(shell(System.getProperty("java.home"), """
                    git clone -q "file://$CHECKOUT" clone
                    (cd clone; mvn -B install -DskipTests -pl client -am) | grep Installing
                    cd clone/examples/upload
                    mvn -B -q compile exec:java -Dexec.args='%s pom.xml'""".formatted(node.url("")))
                            .ok())
                    .containsPattern("client-.*-sources.jar")
                    .containsPattern("client-.*-javadoc.jar")
                    .contains("delivered");
            assertThat(node.data("out/pom.xml")).hasSameBinaryContentAs(home.resolve("clone/examples/upload/pom.xml"));
        }
    }

    private PackagedProduct.Result shell(String jdk, String script) throws Exception {
        return PackagedProduct.exec(
                home,
                Map.of("JAVA_HOME", jdk, "CHECKOUT", PackagedProduct.CHECKOUT.toString()),
                List.of("bash", "-euo", "pipefail", "-c", script));
    }
}
