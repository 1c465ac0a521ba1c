package dev.cloakroom.connectors.s3;

import dev.cloakroom.common.s3.S3Clients;
import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.connectors.common.FileNameTemplate;
import dev.cloakroom.connectors.common.FileNameTemplate.IfExists;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.OutletContext;
import dev.cloakroom.spi.outlet.OutletDefinition;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * The settings of an outlet that delivers to a bucket.
 *
 * @param timeout the setting {@code idleTimeout}, which applies to each request
 */
record S3OutletDefinition(S3Settings bucket, FileNameTemplate key, IfExists ifExists, Duration timeout)
        implements OutletDefinition {
    private static final Duration CLEAN_UP_INTERVAL = Duration.ofSeconds(5);

    @Override
    public Outlet open(OutletContext context) throws IOException {
        S3Client client;
        try {
            client = S3Clients.builder(bucket, timeout).build();
        } catch (SdkException e) {
            throw new IOException("The S3 client cannot be created. Set the outlet's region");
        }
        ObjectWriter writer = new ObjectWriter(client, this, context.cleanupRecords(), context.spoolFolder());
        context.every(CLEAN_UP_INTERVAL, "unfinished uploads of outlet " + context.name(), writer::abortAbandoned);
        return new S3Outlet(client, this, writer);
    }

    /** Returns empty, because each request has a timeout. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
    }
}
