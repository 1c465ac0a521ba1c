package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Problem;
import dev.cloakroom.protocol.State;
import java.nio.file.Files;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Builds {@code examples/plugin} outside the checkout, and runs it in a node beside plug-ins that are faulty. */
class WhenAPluginIsInstalledIT {
    private static final String OUTLET_SERVICE = "META-INF/services/dev.cloakroom.spi.outlet.OutletProvider";

    private static NodeProcess node;

    /** It installs the plug-in interface in the local Maven repository. The example's build runs the contract tests. */
    @BeforeAll
    static void buildAndStart() throws Exception {
        node = new NodeProcess("""
                plugins: target
                inboxes:
                  default: { steps: [{ type: unix-lines }] }
                  plain: {}
                  guarded: { steps: [{ type: gone }] }
                outlets:
                  archive: { type: gzip-folder, path: archive, filter: "inbox = 'default'" }
                  lost: { type: gone, url: x, filter: "inbox = 'plain'", retry: { attempts: 1 } }
                """);
        InstalledArtifacts.install();
        node.shell("""
                export MAVEN_OPTS='%s'
                cp -r '%s'/examples/plugin/{pom.xml,src} .
                mvn -B -q package""".formatted(PackagedProduct.QUICK_START, PackagedProduct.CHECKOUT))
                .ok();
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(node.home.resolve("target/broken.jar")))) {
            jar.putNextEntry(new JarEntry(OUTLET_SERVICE));
            jar.write("org.example.Gone\n".getBytes(UTF_8));
        }
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @Test
    void theExamplePassesTheContractTests() {
        assertThat(node.home.resolve("target/surefire-reports/org.example.plugin.GzipFolderOutletTest.txt"))
                .content()
                .containsPattern("Tests run: \\d\\d, Failures: 0, Errors: 0");
    }

    @Test
    void aMessagePassesThroughItsStepAndItsOutlet() throws Exception {
        Message message = node.send("default", "a.txt", "one\r\ntwo\r\n".getBytes(UTF_8));

        assertThat(node.awaitDelivery(message).state()).isEqualTo(State.DELIVERED);
        assertThat(node.shell("gunzip < archive/" + message.id() + ".gz").ok()).isEqualTo("one\ntwo\n");
    }

    @Test
    void aStepThatRejectsAFileIsNamed() throws Exception {
        Problem problem = NodeProcess.problem(node.request("PUT", "/v1/inboxes/default/binary", new byte[3]));

        assertThat(problem).extracting(Problem::status, Problem::code).containsExactly(422, "step-failed");
        assertThat(problem.detail()).contains("unix-lines", "NUL byte");
        assertThat(node.messagesNamed("binary")).isEmpty();
    }

    @Test
    void aPluginThatCannotBeLoadedLosesNothing() throws Exception {
        Message message = node.awaitSettled(node.send("plain", "waits", new byte[3]));

        assertThat(message.staged()).isTrue();
        assertThat(message.deliveries().get(0).error().description()).contains("line 8", "org.example.Gone");
        assertThat(node.request("PUT", "/v1/inboxes/guarded/a", new byte[3]).statusCode())
                .isEqualTo(503);
        assertThat(node.client.status().warnings()).anyMatch(warning -> warning.contains("org.example.Gone"));
    }

    @Test
    void aReloadNeverReplacesAWorkingOutletWithAFaultyOne() throws Exception {
        String settings = Files.readString(node.home.resolve("cloakroom.yaml"));
        node.configure(settings.replace("gzip-folder", "gzip-foldr"));
        node.signal("HUP");

        await().until(() -> node.log().contains("keeps its current one"));
        node.configure(settings);
        assertThat(node.awaitDelivery(node.send("default", "b.txt", new byte[] {'b'}))
                        .state())
                .isEqualTo(State.DELIVERED);
    }

    @Test
    void theCommandListsEachTypeWithItsJar() throws Exception {
        PackagedProduct.Result listed = node.run("plugins", "--config", "cloakroom.yaml");

        assertThat(listed.out())
                .containsPattern("outlet +gzip-folder +.*example-plugin-1.jar")
                .containsPattern("step +unix-lines")
                .containsPattern("source +watch")
                .containsPattern("store +s3");
        assertThat(listed.err()).contains("org.example.Gone");
        assertThat(listed.status()).isEqualTo(1);
    }

    @Test
    void configCheckNamesTheLineOfAPluginsWrongSetting() throws Exception {
        String example = Files.readString(PackagedProduct.CHECKOUT.resolve("examples/plugin/cloakroom.yaml"));
        Files.writeString(node.home.resolve("wrong.yaml"), example.replace("64KiB", "2MiB"));

        PackagedProduct.Result checked = node.run("config", "check", "wrong.yaml");

        assertThat(checked.err()).contains("wrong.yaml, line 7: outlets.archive.bufferSize must be from 1B to 1MiB.");
        assertThat(checked.status()).isEqualTo(2);
    }
}
