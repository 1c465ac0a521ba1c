package dev.cloakroom.connectors.xslt;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.step.StepInput;
import dev.cloakroom.spi.step.StepOutput;
import dev.cloakroom.spi.step.StreamStep;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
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
public final class XsltStep implements StreamStep {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);
    public static final int DEFAULT_CONCURRENCY = 2;

    private final WorkerPool workers;
    private final MapDefinition definition;
    private final Duration timeout;
    private final int concurrency;
    private final Semaphore slots;

    /** Creates a map with the default settings. */
    public XsltStep(WorkerPool workers, Path xslt, @Nullable String each) {
        this(workers, xslt, each, false, DEFAULT_TIMEOUT, DEFAULT_CONCURRENCY);
    }

    /**
     * Reads the stylesheet and its modules. Later changes to those files do not affect this map.
     *
     * @param workers share one pool among all maps, so that few processes are idle
     * @param each the local name of the elements that are transformed one by one, or null for the whole document
     * @param allowNoRecords whether to accept a document that has content, but nothing to transform
     * @param timeout how long the stylesheet may run without reading more of the document
     * @param concurrency how many documents are mapped at once
     * @throws IllegalArgumentException if the stylesheet does not compile
     */
    public XsltStep(
            WorkerPool workers,
            Path xslt,
            @Nullable String each,
            boolean allowNoRecords,
            Duration timeout,
            int concurrency) {
        this.workers = workers;
        this.definition = new MapDefinition(Stylesheet.read(xslt), each, allowNoRecords);
        this.timeout = timeout;
        this.concurrency = concurrency;
        this.slots = new Semaphore(concurrency, true);
    }

    /**
     * Writes the result, and sets its content type.
     *
     * @throws ProblemException {@code map-failed} or {@code too-large} if the document is rejected, or
     *     {@code unavailable} if the map stays busy with other documents
     */
    @Override
    public void apply(StepInput input, StepOutput output) throws IOException {
        acquireSlot();
        try {
            WorkerProcess worker = borrowWorker();
            try {
                output.setContentType(worker.map(definition, input.bytes(), output.bytes(), timeout));
            } finally {
                workers.release(worker);
            }
        } finally {
            slots.release();
        }
    }

    /** Returns empty, because the map's own timeout kills a worker that makes no progress. */
    @Override
    public Optional<Duration> idleTimeout() {
        return Optional.empty();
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

    private WorkerProcess borrowWorker() {
        try {
            return workers.borrow();
        } catch (IOException e) {
            throw new ProblemException(
                    ErrorCode.UNAVAILABLE,
                    "The map's worker process cannot be started: " + Failures.describe(e) + ".",
                    e);
        }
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
