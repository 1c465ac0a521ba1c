package dev.cloakroom.staging.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.common.s3.S3Settings;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartWriterTest {
    @Test
    void theLargestPayloadOfUnknownSizeStaysWithinTheLimitsOfS3() {
        assertThat(partSizes(S3Settings.MAX_PAYLOAD_SIZE, 0))
                .hasSizeLessThanOrEqualTo(10_000)
                .allMatch(size -> size >= 5L << 20 && size <= 5L << 30);
    }

    @ParameterizedTest
    @ValueSource(longs = {10L << 30, 8_000L * S3Settings.MIN_PART_SIZE + 1, S3Settings.MAX_PAYLOAD_SIZE})
    void aPayloadOfKnownSizeHasEqualParts(long size) {
        List<Long> sizes = partSizes(size, size);

        assertThat(sizes).hasSizeLessThanOrEqualTo(10_000).containsOnly(sizes.get(0));
    }

    private static List<Long> partSizes(long total, long expectedSize) {
        List<Long> sizes = new ArrayList<>();
        long size = PartWriter.firstPartSize(expectedSize, S3Settings.MIN_PART_SIZE);
        for (long offset = 0; offset < total; offset += size) {
            size = PartWriter.partSize(sizes.size() + 1, offset, size);
            sizes.add(size);
        }
        return sizes;
    }
}
