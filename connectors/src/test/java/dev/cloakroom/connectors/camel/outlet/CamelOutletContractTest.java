package dev.cloakroom.connectors.camel.outlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.connectors.camel.CamelUri;
import dev.cloakroom.connectors.common.FixedAttempt;
import dev.cloakroom.connectors.common.VisibleFiles;
import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The producer is Camel's {@code file} component. */
class CamelOutletContractTest extends OutletContract {
    @TempDir
    Path home;

    private Path folder;

    @BeforeEach
    void createFolder() throws IOException {
        folder = Files.createDirectory(home.resolve("out"));
    }

    /** Camel reports an existing file only in the text of an exception, so this fails if a new version rewords it. */
    @Test
    void anotherFileWithTheSameNameIsReportedAndKept() throws Exception {
        Path existing = Files.writeString(folder.resolve("a.txt"), "other");

        try (Outlet outlet = newOutlet()) {
            assertThatThrownBy(() -> outlet.send(FixedAttempt.attempt(), FixedAttempt.payload()))
                    .isInstanceOfSatisfying(
                            DeliveryException.class,
                            failure -> assertThat(failure.error().code()).isEqualTo("file-exists"));
        }

        assertThat(existing).hasContent("other");
        assertThat(DurableFiles.list(folder, "*")).containsExactly(existing);
    }

    @Override
    protected Outlet newOutlet() {
        return new CamelOutletDefinition(CamelUri.forProducer("file:" + folder), Duration.ofMinutes(1), false)
                .open(new TestOutletContext());
    }

    @Override
    protected List<byte[]> received() throws IOException {
        return VisibleFiles.contents(folder);
    }

    @Override
    protected void stopDestination() throws IOException {
        Files.move(folder, home.resolve("away"));
    }

    @Override
    protected void startDestination() throws IOException {
        Files.move(home.resolve("away"), folder);
    }
}
