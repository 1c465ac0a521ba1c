package dev.cloakroom.staging.s3;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where an S3 store lies.
 *
 * @param prefix the start of every key, which may be empty
 * @param endpoint null for Amazon's own
 * @param region null for the SDK's own search
 * @param accessKey null, as the secret then is, for the SDK's credential chain
 */
public record S3Settings(
        String bucket,
        String prefix,
        @Nullable URI endpoint,
        @Nullable String region,
        @Nullable String accessKey,
        @Nullable String secretKey) {
    /** The limit of most servers that speak S3, and below that of Amazon's. */
    public static final long LARGEST_PAYLOAD = 5L << 40;

    public static final int SMALLEST_PART = 5 << 20;

    @Override
    public String toString() {
        return "bucket " + bucket;
    }
}
