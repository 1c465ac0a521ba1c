package dev.cloakroom.common.s3;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The location and credentials of a bucket.
 *
 * @param prefix the start of every key, which may be empty
 * @param endpoint null for Amazon S3
 * @param region null to let the SDK find the region
 * @param accessKey null to use the SDK's credential chain. The secret key is then null too
 */
public record S3Settings(
        String bucket,
        String prefix,
        @Nullable URI endpoint,
        @Nullable String region,
        @Nullable String accessKey,
        @Nullable String secretKey) {
    /** The object size limit of most S3-compatible servers. Amazon's limit is higher. */
    public static final long MAX_PAYLOAD_SIZE = 5L << 40;

    public static final int MIN_PART_SIZE = 5 << 20;

    @Override
    public String toString() {
        return "bucket " + bucket;
    }
}
