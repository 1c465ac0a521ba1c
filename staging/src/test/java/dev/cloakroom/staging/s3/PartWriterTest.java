package dev.cloakroom.staging.s3;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PartWriterTest {
    @Test
    void theLargestPayloadStaysWithinTheLimitsOfS3() {
        int parts = 0;
        for (long offset = 0; offset < S3Settings.LARGEST_PAYLOAD; parts++) {
            long size = PartWriter.partSize(offset, S3Settings.SMALLEST_PART);
            assertThat(size).isBetween(5L << 20, 5L << 30);
            offset += size;
        }
        assertThat(parts).isLessThanOrEqualTo(10_000);
    }
}
