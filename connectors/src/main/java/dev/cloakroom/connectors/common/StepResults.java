package dev.cloakroom.connectors.common;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.step.StepException;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URLConnection;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Names the results of steps, and copies their bytes. */
public final class StepResults {
    private static final int BUFFER_SIZE = 128 * 1024;

    private static final ExecutorService WRITERS = Executors.newCachedThreadPool(BasicThreadFactory.builder()
            .namingPattern("step output")
            .daemon(true)
            .build());

    private StepResults() {}

    /** Removes one of the suffixes from the name, ignoring case, and chooses the content type by what remains. */
    public static void removeSuffix(StepInput input, StepOutput output, String... suffixes) throws StepException {
        String name = requireNonNullElse(input.name(), "");
        String extension = FieldTemplate.extension(name).toLowerCase(Locale.ROOT);
        if (List.of(suffixes).contains(extension)) {
            name = FieldTemplate.stem(name);
            output.setName(name);
        }
        output.setContentType(contentTypeOf(name));
    }

    public static void addSuffix(StepInput input, StepOutput output, String suffix, String contentType)
            throws StepException {
        if (input.name() != null) {
            output.setName(input.name() + suffix);
        }
        output.setContentType(contentType);
    }

    public static String contentTypeOf(String name) {
        // The JDK reads the name as a URL, in which # and ? have a meaning.
        return requireNonNullElse(
                URLConnection.guessContentTypeFromName("file" + FieldTemplate.extension(name)),
                "application/octet-stream");
    }

    /**
     * Copies a stream, and passes each block to the listener before it is written. Another thread handles one full block
     * while this one reads the next, because decrypting or inflating takes about as long as hashing and storing.
     */
    public static void copy(InputStream from, OutputStream to, BlockListener listener) throws IOException {
        byte[][] blocks = {new byte[BUFFER_SIZE], new byte[BUFFER_SIZE]};
        Future<?> writing = CompletableFuture.completedFuture(true);
        for (int turn = 0; ; turn ^= 1) {
            byte[] block = blocks[turn];
            int count;
            try {
                count = from.readNBytes(block, 0, block.length);
            } finally {
                await(writing);
            }
            if (count < block.length) {
                listener.accept(block, count);
                to.write(block, 0, count);
                return;
            }
            writing = WRITERS.submit(() -> {
                listener.accept(block, block.length);
                to.write(block);
                return true;
            });
        }
    }

    private static void await(Future<?> writing) throws IOException {
        try {
            writing.get();
        } catch (ExecutionException e) {
            throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The step was interrupted");
        }
    }

    /** Sees each block before it is written. */
    public interface BlockListener {
        BlockListener NONE = (block, count) -> {};

        void accept(byte[] block, int count) throws IOException;
    }
}
