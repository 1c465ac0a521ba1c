package dev.cloakroom.staging.s3;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.staging.Background;
import dev.cloakroom.staging.PayloadException;
import dev.cloakroom.staging.Store;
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
import software.amazon.awssdk.services.s3.model.Part;

/**
 * A draft in the S3 store: a multipart upload, of which one part is sent while the next is written.
 *
 * <p>A part cannot be small, and cannot be read back. So a checkpoint also saves what is new in the current part as a
 * <em>piece</em>, an object named by its offset, from which a later request fills that part again. Pieces are deleted once
 * their part is sent and a later offset is on record.
 */
final class PartWriter implements Store.Draft {
    private static final Logger LOG = LoggerFactory.getLogger(PartWriter.class);

    /** Cloudflare R2 takes only parts of equal size, so up to this many are equal. Only a draft of unknown size has more. */
    private static final int EQUAL_PARTS = 8_000;

    /** Later parts are this fraction of their offset, so that 5 TiB still need fewer than S3's 10,000. */
    private static final int GROWTH = 250;

    private static final long LARGEST_PART = 5L << 30;

    private final Bucket bucket;
    private final UUID id;
    private final String key;
    private final Path spools;
    private final List<String> tags = new ArrayList<>();
    private final Background underway = new Background();

    /** The offsets of the pieces that are known to be in the bucket. */
    private final NavigableSet<Long> pieces = new TreeSet<>();

    /**
     * The sizes of the parts that earlier requests have sent, by number. A part that is sent again keeps its size. Otherwise a
     * short part of a refused request could later pass for one that lies before the offset.
     */
    private final Map<Integer, Long> earlierSizes = new HashMap<>();

    private @Nullable String upload;
    private int partNumber = 1;
    private long partSize;

    /** Where the current part began at the last checkpoint. */
    private long checkpointedPartStart;

    private Spool part;
    private long partStart;
    private long savedOfPart;
    private boolean hasPieces;

    /** Pieces from this offset on were saved by a request whose progress was never recorded. Null once they are deleted. */
    private @Nullable Long staleFrom = 0L;

    PartWriter(Bucket bucket, UUID id, Path spools, long firstPartSize) throws IOException {
        this.bucket = bucket;
        this.id = id;
        this.key = id.toString();
        this.spools = spools;
        this.partSize = firstPartSize;
        this.part = new Spool(spools);
    }

    /** The expected size is 0 if it is not known. */
    static long firstPartSize(long expectedSize, int bufferSize) {
        return Math.max(bufferSize, expectedSize / EQUAL_PARTS + 1);
    }

    static long partSize(int number, long offset, long previousSize) {
        return number <= EQUAL_PARTS ? previousSize : Math.max(previousSize, Math.min(offset / GROWTH, LARGEST_PART));
    }

    /** Takes up what an earlier request has saved before the offset. */
    void resume(long offset) throws IOException {
        hasPieces = true;
        Map<String, Long> objects = bucket.sizes(key);
        addPieces(objects.keySet());
        staleFrom = offset;
        upload = bucket.upload(key).orElse(null);
        List<Part> sentParts = upload == null ? List.of() : bucket.parts(key, upload);
        sentParts.forEach(sent -> earlierSizes.put(sent.partNumber(), sent.size()));
        partSize = earlierSizes.getOrDefault(1, partSize);
        for (Part sent : sentParts) {
            // One that ends at the offset is not sent until a further byte comes, so it may be a refused request's.
            if (sent.partNumber() != partNumber || sent.size() != partSize || partStart + partSize >= offset) {
                break;
            }
            tags.add(sent.eTag());
            nextPart(partSize);
        }
        checkpointedPartStart = partStart;
        // The object is there if the draft was finished, and its commit then failed.
        boolean wasFinished = objects.getOrDefault(key, 0L) >= offset;
        if (!wasFinished) {
            // The pieces all belong to one part, which may have been planned under another bufferSize.
            partSize = Math.max(partSize, offset - partStart);
        }
        for (long position = partStart; position < offset; position = partStart + part.size()) {
            long pieceSize = objects.getOrDefault(piece(position), 0L);
            if (pieceSize > 0) {
                refill(piece(position), 0, offset - position);
                // A piece that goes past the offset has a stale end, so the next checkpoint overwrites it.
                if (pieceSize <= offset - position) {
                    savedOfPart = part.size();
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
            long room = partSize - part.size();
            if (room == 0) {
                sendPart();
            }
            int count = (int) Math.min(length - done, room);
            part.write(bytes, offset + done, count);
            done += count;
        }
    }

    @Override
    public Store.Sync checkpoint() throws IOException {
        if (!hasPieces && upload == null) {
            // The parts of an attempt that saved nothing must not pass for this one's.
            bucket.abortAll(key);
        }
        deleteStalePieces();
        if (savedOfPart < part.size()) {
            hasPieces = true;
            bucket.put(piece(partStart + savedOfPart), part.from(savedOfPart));
            pieces.add(partStart + savedOfPart);
            savedOfPart = part.size();
        }
        underway.await();
        // Only the previous checkpoint is known to be on record, so a request may still resume in its part.
        Set<Long> obsolete = pieces.headSet(checkpointedPartStart);
        List<String> keys = obsolete.stream().map(this::piece).toList();
        obsolete.clear();
        checkpointedPartStart = partStart;
        return () -> deletePieces(keys);
    }

    /** An object is safe as soon as it is there. */
    @Override
    public void finish(boolean durably) throws IOException {
        if (partStart == 0) {
            bucket.put(key, part.from(0));
        } else {
            if (part.size() > 0) {
                sendPart();
            }
            underway.await();
            bucket.complete(key, requireNonNull(upload), tags);
        }
        if (hasPieces) {
            deletePieces(List.copyOf(bucket.sizes(key + ".").keySet()));
        }
    }

    @Override
    public void close() throws IOException {
        underway.close();
        part.close();
    }

    /** A failure does not fail the upload. The remaining pieces are deleted with the payload. */
    private void deletePieces(List<String> keys) {
        try {
            bucket.delete(keys);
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
        bucket.delete(stale.stream().map(this::piece).toList());
        stale.clear();
        staleFrom = null;
    }

    private void sendPart() throws IOException {
        underway.await();
        if (upload == null) {
            // That of an attempt which saved nothing must not pass for this one's.
            bucket.abortAll(key);
            upload = bucket.begin(key);
        }
        String of = upload;
        Spool full = part;
        int number = partNumber;
        part = new Spool(spools);
        nextPart(full.size());
        savedOfPart = 0;
        underway.start(() -> {
            try (full) {
                tags.add(bucket.putPart(key, of, number, full.from(0)));
            }
        });
    }

    private void nextPart(long sizeOfPrevious) {
        partStart += sizeOfPrevious;
        partNumber++;
        // An earlier part that is shorter than the one before it was the last of its draft.
        long earlier = earlierSizes.getOrDefault(partNumber, 0L);
        partSize = earlier >= partSize ? earlier : partSize(partNumber, partStart, partSize);
    }

    private void refill(String object, long from, long most) throws IOException {
        try (ObjectReader bytes = new ObjectReader(bucket, object, from)) {
            if (!bytes.connect()) {
                throw PayloadException.missing(id);
            }
            byte[] block = new byte[64 * 1024];
            for (long left = most, count = 0; left > 0 && count >= 0; left -= count) {
                count = bytes.read(block, 0, (int) Math.min(block.length, left));
                write(block, 0, (int) Math.max(count, 0));
            }
        }
    }

    private String piece(long offset) {
        return key + "." + offset;
    }
}
