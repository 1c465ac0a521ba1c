package dev.cloakroom.staging;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * An incremental SHA-256 that hashes large blocks on another thread while the caller continues. Only one thread at a
 * time may use it.
 */
final class AsyncSha256 {
    /** For fewer bytes, passing them to another thread costs more than hashing them. */
    private static final int MIN_ASYNC_BYTES = 32 * 1024;

    private static final int BLOCK = 256 * 1024;

    /** Buffers that all uploads share. Each is returned as soon as it is hashed, so waiting for one is safe. */
    private static final BlockingQueue<byte[]> BLOCKS = new LinkedBlockingQueue<>(
            Stream.generate(() -> new byte[BLOCK]).limit(12).toList());

    private final MessageDigest digest;
    private CompletableFuture<Void> hashed = CompletableFuture.completedFuture(null);

    AsyncSha256() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256", e);
        }
    }

    private AsyncSha256(MessageDigest digest) {
        this.digest = digest;
    }

    void update(byte[] bytes, int offset, int length) {
        if (length < MIN_ASYNC_BYTES && hashed.isDone()) {
            digest.update(bytes, offset, length);
            return;
        }
        for (int done = 0; done < length; done += BLOCK) {
            byte[] block = take();
            int count = Math.min(BLOCK, length - done);
            System.arraycopy(bytes, offset + done, block, 0, count);
            hashed = hashed.thenRunAsync(
                    () -> {
                        digest.update(block, 0, count);
                        BLOCKS.add(block);
                    },
                    AsyncIoTask.THREADS);
        }
    }

    AsyncSha256 copy() {
        hashed.join();
        try {
            return new AsyncSha256((MessageDigest) digest.clone());
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException("The JVM's SHA-256 cannot be copied", e);
        }
    }

    /** Returns the hash of the bytes seen so far. */
    String hex() {
        return HexFormat.of().formatHex(copy().digest.digest());
    }

    private static byte[] take() {
        try {
            return BLOCKS.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The node is stopping", e);
        }
    }
}
