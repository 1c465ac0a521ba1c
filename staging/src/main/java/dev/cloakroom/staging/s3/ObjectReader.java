package dev.cloakroom.staging.s3;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * Reads an object from an offset. S3 closes a connection that a slow destination leaves idle, so the reader reconnects
 * with a range request.
 */
final class ObjectReader extends InputStream {
    /** A read fails if fewer bytes than this arrive in twice the bucket's timeout, which allows for one reconnect. */
    private static final int MIN_PROGRESS = 64 * 1024;

    private final BucketClient bucket;
    private final String key;
    private @Nullable ResponseInputStream<GetObjectResponse> body;
    private long position;
    private long connectedAt;
    private long end;
    private long bytesSinceProgress;
    private long nanosSinceProgress;

    ObjectReader(BucketClient bucket, String key, long offset) {
        this.bucket = bucket;
        this.key = key;
        this.position = offset;
    }

    /** Returns false if the object does not exist. */
    boolean connect() throws IOException {
        body = bucket.get(key, position).orElse(null);
        connectedAt = position;
        if (body == null) {
            return false;
        }
        GetObjectResponse response = body.response();
        if (response.contentLength() == null
                || (position > 0 && !String.valueOf(response.contentRange()).startsWith("bytes " + position + "-"))) {
            body.abort();
            body = null;
            throw new IOException("The bucket sent no content length, or not the range that was requested");
        }
        end = position + response.contentLength();
        return true;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (nanosSinceProgress > 2 * bucket.timeout().toNanos() && position < end) {
            close();
            throw new IOException("The bucket is sending data too slowly");
        }
        long start = System.nanoTime();
        int count = readOrReconnect(into, offset, length);
        nanosSinceProgress += System.nanoTime() - start;
        bytesSinceProgress += Math.max(count, 0);
        if (bytesSinceProgress >= MIN_PROGRESS) {
            bytesSinceProgress = 0;
            nanosSinceProgress = 0;
        }
        return count;
    }

    private int readOrReconnect(byte[] into, int offset, int length) throws IOException {
        if (position == end) {
            return -1;
        }
        if (body == null) {
            throw new IOException("Stream closed");
        }
        try {
            int count = body.read(into, offset, length);
            if (count < 0) {
                // A lost connection must not be mistaken for a truncated payload.
                throw new EOFException("The connection to the bucket was closed");
            }
            position += count;
            return count;
        } catch (IOException | SdkException e) {
            close();
            if (position == connectedAt || !connect()) {
                throw new IOException("The read from the bucket failed: " + e.getMessage());
            }
            return readOrReconnect(into, offset, length);
        }
    }

    /** Aborts an unfinished response, because closing it would read all the remaining bytes. */
    @Override
    public void close() {
        if (body != null && position < end) {
            body.abort();
        } else {
            IOUtils.closeQuietly(body);
        }
        body = null;
    }
}
