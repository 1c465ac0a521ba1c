package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Status;
import java.nio.file.Files;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The crash matrix for the SFTP server. Each case halts the node while it commits a file that was closed or renamed. */
@Tag("long")
class WhenTheNodeHaltsInAnSftpCommitIT {

    private static final byte[] BYTES = PackagedProduct.bytes(1_000_000);

    private static NodeProcess node;
    private static Cloakroom admin;
    private static int port;

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("sftp");
        port = NodeProcess.freePort();
        node = new NodeProcess("""
                sftp: { listen: "127.0.0.1:%d" }
                tokens:
                  admin: { secrets: [admin-0123456789abcdef], allow: [admin] }
                  acme: { sshKeys: [id.pub], allow: ["send:default"] }
                outlets:
                  out: { type: folder, path: out }
                """.formatted(port));
        Files.write(node.home.resolve("file"), BYTES);
        node.shell("ssh-keygen -q -t ed25519 -N '' -f id").ok();
        CrashPoint.install(node);
        admin = node.start().client.withToken("admin-0123456789abcdef");
        node.shell("ssh-keyscan -p " + port + " 127.0.0.1 > known_hosts").ok();
    }

    @AfterAll
    static void stop() throws Exception {
        if (node != null) {
            node.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "close, after prepare folder, false",
        "close, after prepare broker, false",
        "close, after log, true",
        "close, after commit database, true",
        "rename, after prepare database, false",
        "rename, after log, true",
        "rename, after commit folder, true"
    })
    void theListingTellsThePartnerWhetherToGoOnAndTheFileArrivesOnce(String call, String point, boolean isCommitted)
            throws Exception {
        String name = UUID.randomUUID().toString();
        String path = "default/" + name;
        String rename = "rename " + path + ".part " + path;
        boolean renames = call.equals("rename");
        CrashPoint.arm(node, "receive " + point);

        assertThat(sftp(renames ? "put file " + path + ".part\n" + rename : "put file " + path)
                        .status())
                .isNotZero();
        assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
        node.start();

        assertThat(sftp("ls -l " + path).out().contains(" " + BYTES.length + " "))
                .as("the file is listed with its full size and its final name")
                .isEqualTo(isCommitted);
        if (!isCommitted) {
            assertThat(admin.messages(Query.all().name(name)).items()).isEmpty();
            sftp(renames ? rename : "reput file " + path).ok();
        }
        await().untilAsserted(() -> {
            assertThat(admin.status().stores().values()).containsOnly(new Status.Holdings(0, 0, 0));
            assertThat(admin.check(true).problems()).isEmpty();
        });
        assertThat(admin.messages(Query.all().name(name)).items()).hasSize(1);
        assertThat(node.home.resolve("out/" + name)).hasBinaryContent(BYTES);
    }

    private static PackagedProduct.Result sftp(String commands) throws Exception {
        return node.shell("sftp -b - -F none -i id -o UserKnownHostsFile=known_hosts -P " + port
                + " acme@127.0.0.1 <<< '" + commands + "'");
    }
}
