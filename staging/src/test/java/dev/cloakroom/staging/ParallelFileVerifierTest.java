package dev.cloakroom.staging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.xa.TimeLimiter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelFileVerifierTest {
    private static final int SLICE = 2 << 20;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {1, SLICE, SLICE + 1, 2 * SLICE, 2 * SLICE + 300_001})
    void acceptsAnIntactFileAndNoOther(int size) throws IOException {
        byte[] bytes = StagingFixture.bytes(size);
        String crc32c = new DigestCalculator(false)
                .digestOf(new ByteArrayInputStream(bytes))
                .crc32c();
        assertThat(verify(bytes, size, crc32c)).last().isEqualTo((long) size);
        assertThatThrownBy(() -> verify(Arrays.copyOf(bytes, size - 1), size, crc32c))
                .hasMessageContaining("is shorter");
        assertThatThrownBy(() -> verify(Arrays.copyOf(bytes, size + 1), size, crc32c))
                .hasMessageContaining("is longer");
        for (int position : new int[] {0, size / 2, size - 1}) {
            byte[] changed = bytes.clone();
            changed[position] ^= 1;
            assertThatThrownBy(() -> verify(changed, size, crc32c))
                    .isInstanceOf(PayloadException.class)
                    .hasMessageContaining("fails its checksum");
        }
    }

    private List<Long> verify(byte[] bytes, long size, String crc32c) throws IOException {
        List<Long> progress = new ArrayList<>();
        ParallelFileVerifier.verify(
                UUID.randomUUID(),
                Files.write(folder.resolve("file"), bytes),
                size,
                crc32c,
                new TimeLimiter("test", TimeLimiter.DEFAULT_LIMIT),
                progress::add);
        return progress;
    }
}
