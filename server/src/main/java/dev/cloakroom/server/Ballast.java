package dev.cloakroom.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that is deleted when something else has filled the data folder's disk, so that the database and the broker
 * can still commit the ACKs and terminations that free it.
 */
record Ballast(Path file) {
    private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);
    private static final int MIB = 1 << 20;

    /** Two segments of the write-ahead log, and a file of the broker's journal. */
    private static final int SIZE = 48 * MIB;

    /** One round of the sweeper. */
    void tend() throws IOException {
        long free = requireNonNull(file.getParent()).toFile().getUsableSpace();
        if (free < SIZE / 3 && Files.deleteIfExists(file)) {
            LOG.warn(
                    "The disk of the data folder is full. Its ballast is given up, so that deliveries can still end and free space");
        } else if (free > 3L * SIZE && file.toFile().length() < SIZE) {
            // Random, since some file systems store no zeros.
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
