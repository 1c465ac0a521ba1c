package dev.cloakroom.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.spi.io.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The code that the contracts share. */
final class ContractSupport {
    static final int MIB = 1 << 20;
    static final int THREADS = 4;

    private ContractSupport() {}

    /** Something that happens while a stream is being read. */
    interface Event {
        void happen() throws IOException;
    }

    /** A contract's hook for transactions. */
    interface Transactions {
        void run(Work work) throws Exception;
    }

    static byte[] randomBytes(int size, long seed) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** Returns a stream of the bytes, with an event before the byte at the position. A failed event is repeated by the next read. */
    static InputStream streamWithEvent(byte[] bytes, int position, Event event) {
        InputStream trigger = new InputStream() {
            @Override
            public int read() throws IOException {
                event.happen();
                return -1;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return read();
            }
        };
        return new SequenceInputStream(Collections.enumeration(List.of(
                new ByteArrayInputStream(bytes, 0, position),
                trigger,
                new ByteArrayInputStream(bytes, position, bytes.length - position))));
    }

    /** Returns an event at which the threads wait for each other. The wait is short, because an implementation may limit its concurrency. */
    static Event barrierForAllThreads() {
        CountDownLatch arrivals = new CountDownLatch(THREADS);
        return () -> {
            arrivals.countDown();
            try {
                boolean unused = arrivals.await(1, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
        };
    }

    /** Runs each piece of work on a thread of its own, and throws the first failure. */
    static void runConcurrently(List<Work> pieces) throws Exception {
        List<Callable<Boolean>> calls = new ArrayList<>();
        for (Work piece : pieces) {
            calls.add(() -> {
                piece.run();
                return true;
            });
        }
        ExecutorService threads = Executors.newFixedThreadPool(pieces.size());
        try {
            for (Future<Boolean> result : threads.invokeAll(calls)) {
                result.get();
            }
        } catch (ExecutionException e) {
            throw new AssertionError("One of several concurrent calls has failed", e.getCause());
        } finally {
            threads.shutdownNow();
        }
    }

    /** Runs the work, which must succeed, and then rolls its transaction back. */
    static void rollBack(Transactions transactions, Work work) {
        CancellationException signal = new CancellationException("The test rolls the transaction back");
        assertFailsWith(
                signal,
                () -> transactions.run(() -> {
                    work.run();
                    throw signal;
                }));
    }

    /** Asserts that the work throws this very exception, or one that it has caused. */
    static void assertFailsWith(Exception expected, Work work) {
        assertThatThrownBy(work::run, "The failure \"%s\" must reach the caller", expected.getMessage())
                .satisfies(thrown -> assertThat(Failures.causeChain(thrown))
                        .as("the exception and its causes")
                        .contains(expected));
    }

    /** Describes bytes briefly, so that a failed comparison does not print megabytes. */
    static String summary(byte[] bytes) {
        return bytes.length + " bytes with the SHA-256 " + sha256(bytes);
    }

    static String sha256(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
