package org.example.plugin;

import dev.cloakroom.contracts.OutletContract;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.outlet.Outlet;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.io.TempDir;

class GzipFolderOutletTest extends OutletContract {
    @TempDir
    Path home;

    @Override
    protected Outlet newOutlet() throws IOException {
        return new GzipFolderOutlet(Files.createDirectories(home.resolve("out")), 8_192);
    }

    @Override
    protected List<byte[]> received() throws IOException {
        List<byte[]> payloads = new ArrayList<>();
        for (Path file : DurableFiles.list(home.resolve("out"), "*")) {
            try (InputStream bytes = new GZIPInputStream(Files.newInputStream(file))) {
                payloads.add(bytes.readAllBytes());
            }
        }
        return payloads;
    }

    @Override
    protected void stopDestination() throws IOException {
        Files.move(home.resolve("out"), home.resolve("away"));
    }

    @Override
    protected void startDestination() throws IOException {
        Files.move(home.resolve("away"), home.resolve("out"));
    }
}
