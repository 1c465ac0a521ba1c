package dev.cloakroom.client;

import static java.util.Objects.requireNonNull;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A request's body, which tells how far it has come. */
final class Metered extends FilterInputStream {
    private static final int BLOCK = 256 * 1024;

    private final LongConsumer listener;
    private final AtomicBoolean opened = new AtomicBoolean();
    private volatile long movedAt = System.nanoTime();
    private volatile @Nullable RuntimeException failure;
    private long size;
    private long sent;

    Metered(InputStream bytes, LongConsumer listener) {
        super(bytes);
        this.listener = listener;
    }

    BodyPublisher publisher(long length) {
        size = length;
        return size == 0 ? BodyPublishers.noBody() : BodyPublishers.fromPublisher(this::subscribe, size);
    }

    Duration idleFor() {
        return Duration.ofNanos(System.nanoTime() - movedAt);
    }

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

    /** The JDK's own publisher of a stream hands over 16 KiB at a time, which halves the rate. */
    private void subscribe(Flow.Subscriber<? super ByteBuffer> request) {
        boolean isRepeat = opened.getAndSet(true);
        request.onSubscribe(new Flow.Subscription() {
            private final AtomicLong wanted = new AtomicLong();
            private volatile boolean isOver;

            /** It can be called from within {@code onNext}. */
            @Override
            public void request(long count) {
                if (wanted.getAndAdd(Math.min(count, Integer.MAX_VALUE)) == 0) {
                    do {
                        next();
                    } while (!isOver && wanted.decrementAndGet() > 0);
                }
            }

            @Override
            public void cancel() {
                isOver = true;
            }

            private void next() {
                try {
                    if (isRepeat) {
                        // It would send only the rest, as if that were all.
                        throw new IOException("The connection was lost during the upload");
                    }
                    byte[] block = new byte[(int) Math.max(1, Math.min(BLOCK, size - sent))];
                    int length = read(block);
                    if (length < 0) {
                        cancel();
                        request.onComplete();
                    } else {
                        request.onNext(ByteBuffer.wrap(block, 0, length));
                    }
                } catch (IOException | RuntimeException e) {
                    cancel();
                    request.onError(e);
                }
            }
        });
    }
}
