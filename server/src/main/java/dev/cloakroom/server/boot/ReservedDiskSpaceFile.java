package dev.cloakroom.server.boot;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reserves disk space with a ballast file. The file is deleted when something else has filled the data folder's disk,
 * so that the database and the broker can still commit the ACKs and terminations that free space.
 */
record ReservedDiskSpaceFile(Path file) {
    private static final Logger LOG = LoggerFactory.getLogger(ReservedDiskSpaceFile.class);
    private static final int MIB = 1 << 20;

    /** Enough for two segments of the write-ahead log and one file of the broker's journal. */
    private static final int SIZE = 48 * MIB;

    /** Deletes the file if the disk is nearly full, and creates it when there is enough space. Runs periodically. */
    void maintain() throws IOException {
        long free = requireNonNull(file.getParent()).toFile().getUsableSpace();
        if (free < SIZE / 3 && Files.deleteIfExists(file)) {
            LOG.warn("The disk of the data folder is full. The ballast file was deleted, so that deliveries "
                    + "can still finish and free space");
        } else if (free > 3L * SIZE && file.toFile().length() < SIZE) {
            // Use random bytes, because some file systems do not allocate space for zeros.
            byte[] block = new byte[MIB];
            new SplittableRandom().nextBytes(block);
            try (OutputStream out = Files.newOutputStream(file)) {
                for (int written = 0; written < SIZE; written += MIB) {
                    out.write(block);
                }
            }
        }
    }
}
