package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ProblemException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/** Downloads a payload without verifying it. It connects on demand, and resumes if the connection is lost. */
final class ResumableDownload extends InputStream {
    private final HttpEndpoint endpoint;
    private final Backoff backoff;
    private @Nullable InputStream body;
    private long position;
    private boolean closed;

    ResumableDownload(HttpEndpoint endpoint, Backoff backoff) {
        this.endpoint = endpoint;
        this.backoff = backoff;
    }

    /** Connects now, without retries, so that an error response is reported before the first read. */
    ResumableDownload connect() throws IOException {
        try {
            body = endpoint.get(position);
            return this;
        } catch (SocketException e) {
            throw new IOException(
                    "The node at " + endpoint.url().getAuthority() + " does not answer: " + e.getMessage(), e);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** The caller knows the size and never reads past it, so an end of stream means that the connection was lost. */
    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (closed) {
            throw new IOException("Stream closed");
        }
        try {
            int count = backoff.retry(() -> readOnce(buffer, offset, length));
            position += count;
            backoff.reset();
            return count;
        } catch (ProblemException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        closed = true;
        disconnect();
    }

    private int readOnce(byte[] buffer, int offset, int length) throws IOException {
        try {
            int count = requireNonNull(body == null ? connect().body : body).read(buffer, offset, length);
            if (count < 0) {
                throw new EOFException("The connection was closed");
            }
            return count;
        } catch (IOException e) {
            disconnect();
            throw new IOException(
                    "The download was interrupted after " + position + " bytes: " + e.getMessage() + ".", e);
        }
    }

    void disconnect() throws IOException {
        try (InputStream unused = body) {
            body = null;
        }
    }
}
