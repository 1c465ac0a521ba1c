package org.example.plugin;

import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/** Writes each payload to a folder as {@code MESSAGE-ID.gz}. A repeat has the same name, so it makes no second file. */
final class GzipFolderOutlet implements Outlet {
    private final Path folder;
    private final int bufferSize;

    GzipFolderOutlet(Path folder, int bufferSize) {
        this.folder = folder;
        this.bufferSize = bufferSize;
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        InputStream bytes = payload.open();
        // An attempt that has timed out may still be running, so each one writes to a file of its own.
        Path temporary = folder.resolve("." + UUID.randomUUID() + ".part");
        try {
            try (OutputStream file = Files.newOutputStream(temporary);
                    OutputStream gzip = new GZIPOutputStream(file, bufferSize)) {
                // A damaged payload fails here, before the file gets its name.
                bytes.transferTo(gzip);
            }
            // The node deletes its copy after this method returns, so the bytes and the name must be on the disk.
            DurableFiles.sync(temporary);
            Files.move(temporary, folder.resolve(attempt.message().id() + ".gz"), StandardCopyOption.ATOMIC_MOVE);
            DurableFiles.sync(folder);
            return Written.NON_TRANSACTIONAL;
        } catch (IOException e) {
            throw DeliveryException.retryable(
                    "io-error", "The folder " + folder + " cannot be written to: " + Failures.describe(e) + ".");
        } finally {
            Files.deleteIfExists(temporary);
        }
    }
}
