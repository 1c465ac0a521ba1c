package dev.cloakroom.staging.s3;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.common.s3.S3Clients;
import dev.cloakroom.spi.io.SpoolFile;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.store.PayloadStore;
import dev.cloakroom.staging.AsyncIoTask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.Part;

/**
 * Writes a draft to the S3 store as a multipart upload. One part is sent while the next is written.
 *
 * <p>S3 parts have a minimum size, and cannot be read back. So a checkpoint also saves the new bytes of the current
 * part as a <em>piece</em>: an object that is named by its offset. A later request rebuilds the part from its pieces.
 * Pieces are deleted once their part is sent and a later offset is recorded in the catalog.
 */
final class PartWriter implements PayloadStore.Draft {
    /** The suffix of an empty object, which shows that a draft may have an unfinished multipart upload. */
    static final String UPLOAD_FLAG = ".parts";

    private static final Logger LOG = LoggerFactory.getLogger(PartWriter.class);

    /**
     * Cloudflare R2 accepts only parts of equal size, so up to this many parts are equal. Only a draft of unknown size
     * has more.
     */
    private static final int EQUAL_PARTS = 8_000;

    /** The size of each later part is its offset divided by this, so that 5 TiB fit in S3's limit of 10,000 parts. */
    private static final int GROWTH_DIVISOR = 250;

    private static final long MAX_PART_SIZE = 5L << 30;

    private final BucketClient bucket;
    private final UUID id;
    private final String key;
    private final Path spoolFolder;
    private final List<String> tags = new ArrayList<>();
    private final AsyncIoTask backgroundSend = new AsyncIoTask();

    /** The offsets of the pieces that are known to be in the bucket. */
    private final NavigableSet<Long> pieces = new TreeSet<>();

    /**
     * The sizes of the parts that earlier requests have sent, by number. A part that is sent again keeps its size.
     * Otherwise a short part from a rejected request could later be mistaken for one that lies before the resume
     * offset.
     */
    private final Map<Integer, Long> earlierSizes = new HashMap<>();

    private @Nullable String upload;
    private int partNumber = 1;
    private long partSize;

    /** The start offset of the part that was current at the last checkpoint. */
    private long checkpointedPartStart;

    private SpoolFile part;
    private long partStart;
    private long savedPartBytes;
    private boolean hasPieces;

    /**
     * Pieces from this offset on were saved by a request whose progress was never recorded. Null once they are deleted.
     */
    private @Nullable Long staleFrom = 0L;

    PartWriter(BucketClient bucket, UUID id, Path spoolFolder, long firstPartSize) throws IOException {
        this.bucket = bucket;
        this.id = id;
        this.key = id.toString();
        this.spoolFolder = spoolFolder;
        this.partSize = firstPartSize;
        this.part = SpoolFile.unencrypted(spoolFolder);
    }

    /** The expected size is 0 if it is not known. */
    static long firstPartSize(long expectedSize, int bufferSize) {
        return Math.max(bufferSize, expectedSize / EQUAL_PARTS + 1);
    }

    static long partSize(int number, long offset, long previousSize) {
        return number <= EQUAL_PARTS
                ? previousSize
                : Math.max(previousSize, Math.min(offset / GROWTH_DIVISOR, MAX_PART_SIZE));
    }

    /** Restores the state that earlier requests saved before the offset. */
    void resume(long offset) throws IOException {
        hasPieces = true;
        Map<String, Long> objects = bucket.sizes(key);
        addPieces(objects.keySet());
        staleFrom = offset;
        upload = bucket.findUpload(key).orElse(null);
        List<Part> sentParts = upload == null ? List.of() : bucket.parts(key, upload);
        sentParts.forEach(sent -> earlierSizes.put(sent.partNumber(), sent.size()));
        partSize = earlierSizes.getOrDefault(1, partSize);
        for (Part sent : sentParts) {
            // A part that ends at the offset is sent only when another byte arrives, so it may come from a rejected
            // request.
            if (sent.partNumber() != partNumber || sent.size() != partSize || partStart + partSize >= offset) {
                break;
            }
            tags.add(sent.eTag());
            nextPart(partSize);
        }
        checkpointedPartStart = partStart;
        // The object exists if the draft was finished and its commit then failed.
        boolean wasFinished = objects.getOrDefault(key, 0L) >= offset;
        if (!wasFinished) {
            // The pieces all belong to one part, whose size may have been chosen with a different bufferSize.
            partSize = Math.max(partSize, offset - partStart);
        }
        for (long position = partStart; position < offset; position = partStart + part.size()) {
            long pieceSize = objects.getOrDefault(piece(position), 0L);
            if (pieceSize > 0) {
                refill(piece(position), 0, offset - position);
                // A piece that extends past the offset ends in stale bytes, so the next checkpoint overwrites it.
                if (pieceSize <= offset - position) {
                    savedPartBytes = part.size();
                }
            } else if (wasFinished) {
                refill(key, position, offset - position);
            } else {
                throw PayloadException.corrupt(id, "is shorter than it was");
            }
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            long remaining = partSize - part.size();
            if (remaining == 0) {
                sendPart();
            }
            int count = (int) Math.min(length - done, remaining);
            part.write(bytes, offset + done, count);
            done += count;
        }
    }

    @Override
    public PayloadStore.Sync checkpoint() throws IOException {
        if (!hasPieces && upload == null) {
            // Parts from an attempt that saved no checkpoint must not be mistaken for parts of this attempt.
            bucket.abortAll(key);
        }
        deleteStalePieces();
        if (savedPartBytes < part.size()) {
            hasPieces = true;
            bucket.put(piece(partStart + savedPartBytes), S3Clients.body(part, savedPartBytes));
            pieces.add(partStart + savedPartBytes);
            savedPartBytes = part.size();
        }
        backgroundSend.await();
        // Only the previous checkpoint is known to be recorded, so a request may still resume in its part.
        Set<Long> obsolete = pieces.headSet(checkpointedPartStart);
        List<String> keys = obsolete.stream().map(this::piece).toList();
        obsolete.clear();
        checkpointedPartStart = partStart;
        return () -> deletePieces(keys);
    }

    /** Ignores {@code durably}, because an object is durable as soon as it exists. */
    @Override
    public void finish(boolean durably) throws IOException {
        if (partStart == 0) {
            if (upload != null) {
                bucket.abortAll(key);
            }
            bucket.put(key, S3Clients.body(part, 0));
        } else {
            if (part.size() > 0) {
                sendPart();
            }
            backgroundSend.await();
            bucket.complete(key, requireNonNull(upload), tags);
        }
        if (hasPieces || upload != null) {
            deletePieces(List.copyOf(bucket.sizes(key + ".").keySet()));
        }
    }

    @Override
    public void close() throws IOException {
        backgroundSend.close();
        part.close();
    }

    /** A failure does not fail the upload. The remaining pieces are deleted with the payload. */
    private void deletePieces(List<String> keys) {
        try {
            bucket.deleter().delete(keys);
        } catch (IOException e) {
            LOG.debug("Pieces of draft {} were not deleted", id, e);
        }
    }

    private void addPieces(Set<String> objects) {
        objects.stream()
                .filter(object -> object.matches(key + "\\.\\d{1,18}"))
                .forEach(object -> pieces.add(Long.parseLong(object.substring(key.length() + 1))));
    }

    /** Runs before a later offset is recorded. A resume from that offset would otherwise read the stale pieces. */
    private void deleteStalePieces() throws IOException {
        Long from = staleFrom;
        if (from == null) {
            return;
        }
        if (from == 0) {
            addPieces(bucket.sizes(key + ".").keySet());
        }
        Set<Long> stale = pieces.tailSet(from);
        bucket.deleter().delete(stale.stream().map(this::piece).toList());
        stale.clear();
        staleFrom = null;
    }

    private void sendPart() throws IOException {
        backgroundSend.await();
        if (upload == null) {
            // The upload of an attempt that saved no checkpoint must not be mistaken for the upload of this attempt.
            bucket.abortAll(key);
            bucket.put(key + UPLOAD_FLAG, RequestBody.empty());
            upload = bucket.beginUpload(key);
        }
        String uploadId = upload;
        SpoolFile full = part;
        int number = partNumber;
        part = SpoolFile.unencrypted(spoolFolder);
        nextPart(full.size());
        savedPartBytes = 0;
        backgroundSend.start(() -> {
            try (full) {
                tags.add(bucket.putPart(key, uploadId, number, S3Clients.body(full, 0)));
            }
        });
    }

    private void nextPart(long sizeOfPrevious) {
        partStart += sizeOfPrevious;
        partNumber++;
        // An earlier part that is shorter than its predecessor was the last of its draft, so its size is not reused.
        long earlier = earlierSizes.getOrDefault(partNumber, 0L);
        partSize = earlier >= partSize ? earlier : partSize(partNumber, partStart, partSize);
    }

    private void refill(String object, long from, long maxBytes) throws IOException {
        try (ObjectReader bytes = new ObjectReader(bucket, object, from)) {
            if (!bytes.connect()) {
                throw PayloadException.missing(id);
            }
            byte[] block = new byte[64 * 1024];
            for (long left = maxBytes, count = 0; left > 0 && count >= 0; left -= count) {
                count = bytes.read(block, 0, (int) Math.min(block.length, left));
                write(block, 0, (int) Math.max(count, 0));
            }
        }
    }

    private String piece(long offset) {
        return key + "." + offset;
    }
}
