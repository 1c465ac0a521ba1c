package dev.cloakroom.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A file of incompressible bytes. */
record SampleFile(Path file, long size) implements AutoCloseable {
    static SampleFile of(Path file, int mebibytes) throws IOException {
        SplittableRandom random = new SplittableRandom(mebibytes);
        byte[] block = new byte[1 << 20];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < mebibytes; i++) {
                random.nextBytes(block);
                out.write(block);
            }
        }
        return new SampleFile(file, Files.size(file));
    }

    /** Compares a result file with the sample, and then deletes the result file. */
    void check(Path result) throws IOException {
        check(Files.newInputStream(result));
        Files.delete(result);
    }

    void check(InputStream result) throws IOException {
        try (result;
                InputStream source = Files.newInputStream(file)) {
            byte[] expected = new byte[256 * 1024];
            byte[] actual = new byte[expected.length];
            int count;
            do {
                count = source.readNBytes(expected, 0, expected.length);
                if (!Arrays.equals(expected, 0, count, actual, 0, result.readNBytes(actual, 0, actual.length))) {
                    throw new IOException("A result differs from " + file);
                }
            } while (count > 0);
        }
    }

    @Override
    public void close() throws IOException {
        Files.delete(file);
    }
}
