package dev.cloakroom.connectors.sftp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.apache.sshd.client.session.ClientSession;
import org.apache.sshd.sftp.client.SftpClientFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the names that an SFTP outlet leaves on servers and in the catalog. Changing one breaks existing installations.
 */
class SftpStoredNamesTest {
    private TestSftpServer server;

    @BeforeEach
    void start(@TempDir Path home) throws Exception {
        server = new TestSftpServer(home);
    }

    @AfterEach
    void stop() throws IOException {
        server.stop();
    }

    @ParameterizedTest
    @CsvSource({"/in, /in", "in, /~/in", "., /~/."})
    void destinationInTheCatalog(String folder, String path) throws Exception {
        send(folder);

        assertThat(server.deliveredFiles.destinations())
                .containsExactly("sftp://acme@127.0.0.1:" + server.login(folder).port() + path);
    }

    @Test
    void temporaryFileNamesTheNodeAndTheOutlet() throws Exception {
        send("/in");

        assertThat(server.openedNames)
                .filteredOn(name -> name.startsWith("."))
                .singleElement()
                .asString()
                .matches("\\.cloakroom\\.test\\.out\\.\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.part");
    }

    @Test
    void fileThatTestsRenaming() throws Exception {
        try (SshSessions sessions = new SshSessions(server.login("/in"), Duration.ofMinutes(1), Clock.systemUTC());
                ClientSession session = sessions.open(false)) {
            SftpFolder folder = new SftpFolder(SftpClientFactory.instance().createSftpClient(session), "/in");

            assertThat(new SftpTempFiles("owner").renameReplaces(folder)).isFalse();
        }

        assertThat(server.openedNames).containsOnly(".cloakroom.owner.test.part");
        assertThat(server.folder).isEmptyDirectory();
    }

    private void send(String folder) throws Exception {
        try (Outlet outlet = server.newOutlet(folder, IfExists.FAIL, true)) {
            outlet.send(FixedAttempt.attempt(), FixedAttempt.payload());
        }
    }
}
