package dev.cloakroom.connectors.sftp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.connectors.common.VisibleFiles;
import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SftpOutletContractTest extends OutletContract {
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
    @ValueSource(booleans = {true, false})
    void aFileWhoseNameIsTakenIsDeliveredUnderAnother(boolean tempFile) throws Exception {
        Path existing = Files.writeString(server.folder.resolve("a.txt"), "other");
        String renamed = "a-" + FixedAttempt.MESSAGE_ID + ".txt";

        try (Outlet outlet = server.newOutlet("/in", IfExists.RENAME, tempFile)) {
            Outlet.Written result = (Outlet.Written) outlet.send(FixedAttempt.attempt(), FixedAttempt.payload());

            assertThat(result.events())
                    .containsExactly(DeliveryEvent.info(
                            "renamed", "The name was taken, so the file is delivered as \"" + renamed + "\"."));
        }
        assertThat(existing).hasContent("other");
        assertThat(server.folder.resolve(renamed)).hasContent("hello");
    }

    @Test
    void overwriteReplacesAnExistingFile() throws Exception {
        Path existing = Files.writeString(server.folder.resolve("a.txt"), "other");

        try (Outlet outlet = server.newOutlet("/in", IfExists.OVERWRITE, true)) {
            outlet.send(FixedAttempt.attempt(), FixedAttempt.payload());
        }

        assertThat(existing).hasContent("hello");
        assertThat(DurableFiles.list(server.folder, "*")).containsExactly(existing);
    }

    @Override
    protected Outlet newOutlet() {
        return server.newOutlet("/in", IfExists.FAIL, true);
    }

    @Override
    protected List<byte[]> received() throws IOException {
        return VisibleFiles.contents(server.folder);
    }

    @Override
    protected void stopDestination() throws IOException {
        server.stop();
    }

    @Override
    protected void startDestination() throws IOException {
        server.start();
    }
}
