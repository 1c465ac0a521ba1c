package dev.cloakroom.connectors.xslt;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The XSLT transformation of an inbox, which the configuration calls its {@code map}. Thread-safe. Two instances are
 * equal if their settings and the bytes of their stylesheets are equal.
 *
 * <p>Documents are mapped in {@linkplain WorkerProcess separate processes}, because Saxon can be neither interrupted
 * nor limited in memory.
 */
public final class XsltStep {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);
    public static final int DEFAULT_CONCURRENCY = 2;

    private static final WorkerPool WORKERS = new WorkerPool();

    private final MapDefinition definition;
    private final Duration timeout;
    private final int concurrency;
    private final Semaphore slots;

    /** Creates a map with the default settings. */
    public XsltStep(Path xslt, @Nullable String each) {
        this(xslt, each, false, DEFAULT_TIMEOUT, DEFAULT_CONCURRENCY);
    }

    /**
     * Reads the stylesheet and its modules. Later changes to those files do not affect this map.
     *
     * @param each the local name of the elements that are transformed one by one, or null for the whole document
     * @param allowNoRecords whether to accept a document that has content, but nothing to transform
     * @param timeout how long the stylesheet may run without reading more of the document
     * @param concurrency how many documents are mapped at once
     * @throws IllegalArgumentException if the stylesheet does not compile
     */
    public XsltStep(Path xslt, @Nullable String each, boolean allowNoRecords, Duration timeout, int concurrency) {
        this.definition = new MapDefinition(Stylesheet.read(xslt), each, allowNoRecords);
        this.timeout = timeout;
        this.concurrency = concurrency;
        this.slots = new Semaphore(concurrency, true);
    }

    /**
     * Writes the result, and returns its content type.
     *
     * @throws ProblemException {@code map-failed} or {@code too-large} if the document is rejected, or
     *     {@code unavailable} if the map stays busy with other documents
     */
    public String apply(InputStream document, OutputStream result) throws IOException {
        acquireSlot();
        try {
            WorkerProcess worker = WORKERS.borrow();
            try {
                return worker.map(definition, document, result, timeout);
            } finally {
                WORKERS.release(worker);
            }
        } finally {
            slots.release();
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof XsltStep map
                && definition.equals(map.definition)
                && timeout.equals(map.timeout)
                && concurrency == map.concurrency;
    }

    @Override
    public int hashCode() {
        return Objects.hash(definition, timeout, concurrency);
    }

    private void acquireSlot() throws InterruptedIOException {
        try {
            if (!slots.tryAcquire(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new ProblemException(
                        ErrorCode.UNAVAILABLE,
                        "The inbox's map is busy with other documents. Try again later, or raise its concurrency.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for the map");
        }
    }
}
