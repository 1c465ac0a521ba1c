package dev.cloakroom.connectors.camel.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import dev.cloakroom.spi.source.FileVersion;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Pins the names that a Camel source leaves at a source and in the catalog. */
class StoredFetchNamesTest {
    @Test
    void temporaryNameOfAFetchedFile() {
        assertThat(SourceFileRemover.removalOf("cloakroom-00000000-0000-7000-8000-000000000001.fetched"))
                .hasValue(UUID.fromString("00000000-0000-7000-8000-000000000001"));
    }

    @Test
    void identityOfAFetchedFile() {
        assertThat(FileFetcher.identityOf(new SourceFile("bank", "sftp://me@h:22", "out/a.csv", new FileVersion(5, 7))))
                .isEqualTo("sftp://me@h:22\nout/a.csv\n5\n7");
    }
}
