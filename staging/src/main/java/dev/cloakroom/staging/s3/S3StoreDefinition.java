package dev.cloakroom.staging.s3;

import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.spi.store.StoreContext;
import dev.cloakroom.spi.store.StoreDefinition;
import java.io.IOException;
import java.util.Optional;

/**
 * The settings of a store that keeps each payload as an object in a bucket.
 *
 * @param bufferSize the size of the first parts of an upload, which is at least {@link S3Settings#MIN_PART_SIZE}
 */
public record S3StoreDefinition(S3Settings settings, int bufferSize) implements StoreDefinition {
    static final int DEFAULT_BUFFER_SIZE = 8 << 20;

    public S3StoreDefinition {
        if (bufferSize < S3Settings.MIN_PART_SIZE) {
            throw new IllegalArgumentException("S3 needs a bufferSize of at least 5MiB");
        }
    }

    public S3StoreDefinition(S3Settings settings) {
        this(settings, DEFAULT_BUFFER_SIZE);
    }

    @Override
    public PayloadStore open(StoreContext context, boolean create) throws IOException {
        return new S3Store(settings, create, context.spoolFolder(), bufferSize);
    }

    @Override
    public Optional<String> location() {
        String server =
                settings.endpoint() == null ? "Amazon S3" : settings.endpoint().toString();
        return Optional.of(settings.bucket() + "/" + settings.prefix() + " at " + server);
    }

    @Override
    public long maxPayloadSize() {
        return S3Settings.MAX_PAYLOAD_SIZE;
    }

    @Override
    public String adviceIfMissing() {
        return "Bucket " + settings.bucket() + " has no " + S3Store.IDENTITY
                + ". Copy that object there together with the payloads";
    }
}
