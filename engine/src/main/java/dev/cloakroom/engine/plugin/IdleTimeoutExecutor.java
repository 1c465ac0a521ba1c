package dev.cloakroom.engine.plugin;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.apache.commons.io.function.IOSupplier;

/**
 * Runs a plug-in's transfers on worker threads, and gives up on one that stops using its streams. The plug-in's thread
 * may ignore the interrupt, so its streams fail from then on.
 */
final class IdleTimeoutExecutor {
    /** Twice the greatest concurrency of an outlet. Threads that never return count against it. */
    private static final int MAX_THREADS = 128;

    private final Duration timeout;
    private final ExecutorService threads;

    IdleTimeoutExecutor(String threadName, ClassLoader loader, Duration timeout) {
        this.timeout = timeout;
        this.threads = new ThreadPoolExecutor(0, MAX_THREADS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), work -> {
            Thread thread = new Thread(work, threadName);
            thread.setContextClassLoader(loader);
            thread.setDaemon(true);
            return thread;
        });
    }

    Duration timeout() {
        return timeout;
    }

    /** One call of a plug-in, with the streams that it was given. */
    final class Transfer {
        private volatile long lastActivity = System.nanoTime();
        private boolean isOver;

        /** Held during each use of a stream, so that none is still running when {@link #run} returns. */
        private final ReentrantLock inUse = new ReentrantLock(true);

        /**
         * Waits for the work for as long as it keeps using its streams.
         *
         * @throws ExecutionException with the work's own failure as its cause
         */
        <T> T run(Callable<T> work) throws TimeoutException, ExecutionException {
            Future<T> running;
            try {
                running = threads.submit(work);
            } catch (RejectedExecutionException e) {
                throw new TimeoutException("Too many earlier calls have not returned");
            }
            try {
                return await(running);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("The node is stopping", e);
            } finally {
                end();
                running.cancel(true);
            }
        }

        /** The listener is told how many bytes have been read so far. Closing the result does nothing. */
        InputStream watch(InputStream stream, LongConsumer listener) {
            return new InputStream() {
                private long count;

                @Override
                public int read() throws IOException {
                    byte[] one = new byte[1];
                    return readNBytes(one, 0, 1) == 1 ? Byte.toUnsignedInt(one[0]) : -1;
                }

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    int read = use(() -> stream.read(bytes, offset, length));
                    count += Math.max(read, 0);
                    listener.accept(count);
                    return read;
                }
            };
        }

        /** Closing or flushing the result does nothing, because the node flushes the stream when the work has ended. */
        OutputStream watch(OutputStream stream) {
            return new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    use(() -> {
                        stream.write(bytes, offset, length);
                        return length;
                    });
                }
            };
        }

        private void end() {
            inUse.lock();
            try {
                isOver = true;
            } finally {
                inUse.unlock();
            }
        }

        /** Runs a call into the node, which counts as activity. It fails once the transfer has ended. */
        <T> T use(IOSupplier<T> operation) throws IOException {
            inUse.lock();
            try {
                if (isOver) {
                    throw new IOException("The transfer has ended");
                }
                return operation.get();
            } finally {
                lastActivity = System.nanoTime();
                inUse.unlock();
            }
        }

        /** Time that is spent waiting for the store does not count, because the store has timeouts of its own. */
        private <T> T await(Future<T> running) throws TimeoutException, ExecutionException, InterruptedException {
            long left = timeout.toNanos();
            while (true) {
                try {
                    return running.get(left, TimeUnit.NANOSECONDS);
                } catch (TimeoutException e) {
                    left = timeout.toNanos() - (inUse.isLocked() ? 0 : System.nanoTime() - lastActivity);
                    if (left <= 0) {
                        throw e;
                    }
                }
            }
        }
    }
}
