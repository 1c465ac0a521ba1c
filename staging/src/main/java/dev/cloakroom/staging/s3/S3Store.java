package dev.cloakroom.staging.s3;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.cloakroom.common.s3.S3Settings;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps each payload as one object, named by its id. The store takes no part in the transaction: a finished draft is
 * already that object, and the catalog's commit turns it into a payload.
 */
public final class S3Store implements PayloadStore {
    static final String IDENTITY = ".cloakroom-id";

    private static final Pattern KEY =
            Pattern.compile("([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\\.\\d+|\\.parts)?");

    private final BucketClient bucket;
    private final Path spoolFolder;
    private final int bufferSize;
    private final String identity;

    /**
     * Opens the store.
     *
     * @param createIdentity whether to create the store's identity object if it is missing
     * @throws NoSuchFileException if the store has no identity
     */
    public S3Store(S3Settings settings, boolean createIdentity, Path spoolFolder, int bufferSize) throws IOException {
        this.bucket = new BucketClient(settings);
        this.spoolFolder = spoolFolder;
        this.bufferSize = bufferSize;
        if (createIdentity && readIdentity().isEmpty()) {
            bucket.putIfAbsent(IDENTITY, UUID.randomUUID().toString());
        }
        this.identity = readIdentity().orElseThrow(() -> new NoSuchFileException(IDENTITY));
    }

    @Override
    public String identity() throws IOException {
        return readIdentity()
                .filter(identity::equals)
                .orElseThrow(() -> new IOException("The store's bucket has been emptied or replaced"));
    }

    @Override
    public Draft draft(UUID id, long offset) throws IOException {
        return draft(id, offset, 0);
    }

    @Override
    public Draft draft(UUID id, long offset, long expectedSize) throws IOException {
        PartWriter draft = new PartWriter(bucket, id, spoolFolder, PartWriter.firstPartSize(expectedSize, bufferSize));
        try {
            if (offset > 0) {
                identity();
                draft.resume(offset);
            }
            return draft;
        } catch (IOException | RuntimeException e) {
            draft.close();
            throw e;
        }
    }

    @Override
    public void enlist(UUID id, long size) throws IOException {
        if (!holds(id, size)) {
            throw PayloadException.missing(id);
        }
    }

    @Override
    public InputStream open(UUID id, long offset) throws IOException {
        if (offset > 0 && size(id).filter(size -> size <= offset).isPresent()) {
            return InputStream.nullInputStream();
        }
        ObjectReader object = new ObjectReader(bucket, id.toString(), offset);
        if (!object.connect()) {
            identity();
            throw PayloadException.missing(id);
        }
        return object;
    }

    @Override
    public boolean holds(UUID id, long size) throws IOException {
        return size(id).equals(Optional.of(size));
    }

    @Override
    public void delete(List<UUID> ids) throws IOException {
        bucket.deleter()
                .deleteAllOf(new TreeSet<>(ids.stream().map(UUID::toString).toList()));
        identity();
    }

    @Override
    public Stream<UUID> ids() throws IOException {
        identity();
        return bucket.keys().map(KEY::matcher).filter(Matcher::matches).map(key -> UUID.fromString(key.group(1)));
    }

    private Optional<Long> size(UUID id) throws IOException {
        Long size = bucket.sizes(id.toString()).get(id.toString());
        if (size == null) {
            identity();
        }
        return Optional.ofNullable(size);
    }

    private Optional<String> readIdentity() throws IOException {
        try (ObjectReader text = new ObjectReader(bucket, IDENTITY, 0)) {
            return text.connect() ? Optional.of(new String(text.readNBytes(64), US_ASCII)) : Optional.empty();
        }
    }
}
