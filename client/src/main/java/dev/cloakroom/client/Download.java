package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.ProblemException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A payload's bytes, unchecked. It connects when it must, and goes on from where it was if the connection breaks. */
final class Download extends InputStream {
    private final Link link;
    private final Backoff backoff;
    private @Nullable InputStream body;
    private long position;
    private boolean closed;

    Download(Link link, Duration patience) {
        this.link = link;
        this.backoff = new Backoff(patience);
    }

    /** Asks once and now, so that a refusal does not wait for the first read. */
    Download connect() throws IOException {
        try {
            body = link.get(position);
            return this;
        } catch (SocketException e) {
            throw new IOException(
                    "The node at " + link.url().getAuthority() + " does not answer: " + e.getMessage(), e);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** The caller knows the size and reads no further, so an end is a break. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (closed) {
            throw new IOException("Stream closed");
        }
        try {
            int count = backoff.persist(() -> readOnce(into, offset, length));
            position += count;
            backoff.progressed();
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

    private int readOnce(byte[] into, int offset, int length) throws IOException {
        try {
            int count = requireNonNull(body == null ? connect().body : body).read(into, offset, length);
            if (count < 0) {
                throw new EOFException("The connection was closed");
            }
            return count;
        } catch (IOException e) {
            disconnect();
            throw new IOException("The download broke off after " + position + " bytes: " + e.getMessage() + ".", e);
        }
    }

    private void disconnect() throws IOException {
        try (InputStream unused = body) {
            body = null;
        }
    }
}
