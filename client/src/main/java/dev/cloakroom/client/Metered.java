package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A request's body, which tells how far it has come. */
final class Metered extends FilterInputStream {
    private final LongConsumer listener;
    private final AtomicBoolean opened = new AtomicBoolean();
    private volatile long movedAt = System.nanoTime();
    private volatile @Nullable RuntimeException failure;
    private long sent;

    Metered(InputStream bytes, LongConsumer listener) {
        super(bytes);
        this.listener = listener;
    }

    BodyPublisher publisher(long size) {
        return size == 0
                ? BodyPublishers.noBody()
                : BodyPublishers.fromPublisher(BodyPublishers.ofInputStream(this::once), size);
    }

    Duration idleFor() {
        return Duration.ofNanos(System.nanoTime() - movedAt);
    }

    /** Fails unchecked, because some versions of the JDK's client take an {@link IOException} for the body's end. */
    @Override
    public int read(byte[] into, int offset, int length) {
        try {
            int count = in.read(into, offset, length);
            sent += Math.max(count, 0);
            listener.accept(sent);
            movedAt = System.nanoTime();
            return count;
        } catch (IOException | RuntimeException e) {
            RuntimeException own =
                    e instanceof IOException unreadable ? new UncheckedIOException(unreadable) : (RuntimeException) e;
            failure = own;
            throw own;
        }
    }

    void rethrowOwnFailure() throws IOException {
        RuntimeException own = failure;
        if (own instanceof UncheckedIOException unreadable) {
            throw requireNonNull(unreadable.getCause());
        }
        if (own != null) {
            throw own;
        }
    }

    /** A request that the JDK repeated would send only the rest, as if that were all. */
    private InputStream once() {
        if (opened.getAndSet(true)) {
            throw new UncheckedIOException(new IOException("The connection was lost during the upload"));
        }
        return this;
    }
}
