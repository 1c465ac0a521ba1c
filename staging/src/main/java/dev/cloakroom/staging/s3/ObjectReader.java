package dev.cloakroom.staging.s3;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** An object from an offset on. S3 ends a connection that a slow destination leaves idle, so it goes on by a range. */
final class ObjectReader extends InputStream {
    private final Bucket bucket;
    private final String key;
    private @Nullable ResponseInputStream<GetObjectResponse> body;
    private long position;
    private long connectedAt;
    private long end;

    ObjectReader(Bucket bucket, String key, long offset) {
        this.bucket = bucket;
        this.key = key;
        this.position = offset;
    }

    /** False if there is no such object. */
    boolean connect() throws IOException {
        body = bucket.get(key, position).orElse(null);
        connectedAt = position;
        end = body == null ? end : position + body.response().contentLength();
        return body != null;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (position == end) {
            return -1;
        }
        if (body == null) {
            throw new IOException("Stream closed");
        }
        try {
            int count = body.read(into, offset, length);
            if (count < 0) {
                // It must not pass for a payload that has been damaged.
                throw new EOFException("The connection to the bucket was closed");
            }
            position += count;
            return count;
        } catch (IOException | SdkException e) {
            close();
            if (position == connectedAt || !connect()) {
                throw new IOException("The read from the bucket broke off: " + e.getMessage());
            }
            return read(into, offset, length);
        }
    }

    /** Closing a body that has not ended would read the rest. */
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
