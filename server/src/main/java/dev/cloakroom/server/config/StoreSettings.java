package dev.cloakroom.server.config;

import dev.cloakroom.staging.s3.S3Settings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a store. If both {@code folder} and {@code bucket} are null, payloads are stored in the catalog's
 * database.
 *
 * @param bufferSize how many bytes are buffered for each write to the store
 */
public record StoreSettings(
        @Nullable Path folder,
        @Nullable S3Settings bucket,
        @Nullable Long quota,
        long minFree,
        int bufferSize) {}
