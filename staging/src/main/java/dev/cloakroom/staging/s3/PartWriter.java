package dev.cloakroom.staging.s3;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.staging.Background;
import dev.cloakroom.staging.PayloadException;
import dev.cloakroom.staging.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.Part;

/**
 * A draft in the S3 store: a multipart upload, of which one part is sent while the next is written.
 *
 * <p>A part cannot be small, and cannot be read back. So a checkpoint also saves what is new in the current part as a
 * <em>piece</em>, an object named by its offset, from which a later request fills that part again.
 */
final class PartWriter implements Store.Draft {
    /** Parts grow with their offset, so that 5 TiB need fewer than 10,000 of them and none has more than 5 GiB. */
    private static final int GROWTH = 1_200;

    private final Bucket bucket;
    private final UUID id;
    private final String key;
    private final Path spools;
    private final int firstPartSize;
    private final List<String> tags = new ArrayList<>();
    private final Background underway = new Background();
    private @Nullable String upload;
    private Spool part;
    private long partStart;
    private long savedOfPart;
    private boolean hasPieces;

    PartWriter(Bucket bucket, UUID id, Path spools, int firstPartSize) throws IOException {
        this.bucket = bucket;
        this.id = id;
        this.key = id.toString();
        this.spools = spools;
        this.firstPartSize = firstPartSize;
        this.part = new Spool(spools);
    }

    static long partSize(long offset, int firstPartSize) {
        return Math.max(firstPartSize, offset / GROWTH);
    }

    /** Takes up what an earlier request has saved before the offset. */
    void resume(long offset) throws IOException {
        hasPieces = true;
        Map<String, Long> objects = bucket.sizes(key);
        upload = bucket.upload(key).orElse(null);
        for (Part sent : upload == null ? List.<Part>of() : bucket.parts(key, upload)) {
            long size = partSize(partStart, firstPartSize);
            // One that ends at the offset is not sent until a further byte comes, so it may be a refused request's.
            if (sent.partNumber() != tags.size() + 1 || sent.size() != size || partStart + size >= offset) {
                break;
            }
            tags.add(sent.eTag());
            partStart += size;
        }
        // The object is there if the draft was finished, and its commit then failed.
        boolean wasFinished = objects.getOrDefault(key, 0L) >= offset;
        for (long position = partStart; position < offset; position = partStart + part.size()) {
            if (objects.getOrDefault(piece(position), 0L) > 0) {
                refill(piece(position), 0, offset - position);
                savedOfPart = part.size();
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
            long room = partSize(partStart, firstPartSize) - part.size();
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
        if (savedOfPart < part.size()) {
            hasPieces = true;
            bucket.put(piece(partStart + savedOfPart), part.from(savedOfPart));
            savedOfPart = part.size();
        }
        underway.await();
        return () -> {};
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
        for (String piece : hasPieces ? bucket.sizes(key + ".").keySet() : Set.<String>of()) {
            bucket.delete(piece);
        }
    }

    @Override
    public void close() throws IOException {
        underway.close();
        part.close();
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
        part = new Spool(spools);
        partStart += full.size();
        savedOfPart = 0;
        underway.start(() -> {
            try (full) {
                tags.add(bucket.putPart(key, of, tags.size() + 1, full.from(0)));
            }
        });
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
