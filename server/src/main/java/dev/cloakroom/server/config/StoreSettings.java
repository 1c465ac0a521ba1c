package dev.cloakroom.server.config;

import dev.cloakroom.staging.s3.S3Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A store. With neither a folder nor a bucket, it is rows in the catalog's database.
 *
 * @param bufferSize how many bytes are gathered for one write to it
 */
public record StoreSettings(
        @Nullable Path folder,
        @Nullable S3Settings bucket,
        @Nullable Long quota,
        long minFree,
        int bufferSize) {}
