package dev.cloakroom.routes.send;

import dev.cloakroom.journal.Tracer;
import dev.cloakroom.routes.policy.ConsumerTimeouts;
import dev.cloakroom.spi.io.TransferBuffer;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.sql.delivery.DeliveryDao;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.staging.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * The payload of one attempt. It remembers why reading failed, because libraries wrap or drop such errors. Reading
 * fails once the delivery is settled, so that {@code terminate} stops a transfer that would take hours.
 *
 * <p>An outlet may use it from any thread, even after its attempt has timed out. Once it is closed, such calls fail.
 */
final class OutboundPayload implements Payload, AutoCloseable {
    private static final long CHECK_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private static final String ENDED = "The attempt has ended";

    private final Attempt attempt;
    private final @Nullable ConsumerTimeouts timeouts;
    private final Staging staging;
    private final DeliveryDao deliveries;
    private final Tracer tracer;
    private final PlaceholderFactory placeholders;
    private final HeldMessageFactory heldMessageFactory;
    private final LongSupplier ticker;
    private final Thread transactionThread = Thread.currentThread();
    private final List<InputStream> opened = new CopyOnWriteArrayList<>();
    private final List<HeldMessageWriter> heldMessages = new ArrayList<>();
    private volatile @Nullable DeliveryException failure;
    private volatile long lastCheckedAt;
    private volatile boolean isClosed;

    OutboundPayload(
            Attempt attempt,
            @Nullable ConsumerTimeouts timeouts,
            Staging staging,
            DeliveryDao deliveries,
            Tracer tracer,
            PlaceholderFactory placeholders,
            HeldMessageFactory heldMessageFactory,
            LongSupplier ticker) {
        this.attempt = attempt;
        this.timeouts = timeouts;
        this.staging = staging;
        this.deliveries = deliveries;
        this.tracer = tracer;
        this.placeholders = placeholders;
        this.heldMessageFactory = heldMessageFactory;
        this.ticker = ticker;
        this.lastCheckedAt = ticker.getAsLong();
    }

    @Override
    public InputStream open() throws DeliveryException {
        requireOpen();
        MessageMetadata message = attempt.message();
        try {
            InputStream stream = new MonitoredStream(tracer.traceProgress(
                    staging.reader().open(location(), message.size(), message.crc32c()), message.id(), "sending", 0));
            opened.add(stream);
            if (isClosed) {
                // The attempt ended while the store was opening the stream.
                closeStreams();
            }
            requireOpen();
            return stream;
        } catch (IOException e) {
            throw DeliveryException.unreadable(e);
        }
    }

    @Override
    public boolean tryVerifyFile() throws DeliveryException, IOException {
        requireOpen();
        MessageMetadata message = attempt.message();
        LongConsumer progress = tracer.progressListener(message.id(), "sending");
        try {
            return staging.reader().verifyLargeFile(location(), message.size(), message.crc32c(), count -> {
                progress.accept(count);
                requireWanted();
            });
        } catch (IOException e) {
            throw remember(e);
        }
    }

    @Override
    public Optional<Path> fileToHandOver() {
        return Optional.ofNullable(attempt.store())
                .filter(store -> attempt.isLastClaim() && !isClosed)
                .flatMap(store -> staging.reader()
                        .file(
                                new PayloadDao.Location(attempt.message().id(), store),
                                attempt.message().size()));
    }

    @Override
    public String placeholder() {
        if (isClosed || timeouts == null) {
            throw new IllegalStateException(isClosed ? ENDED : "Only an outlet that awaits an ACK has placeholders");
        }
        return placeholders.json(attempt, timeouts);
    }

    @Override
    public HeldMessage newHeldMessage(String name) throws IOException {
        if (isClosed || !Thread.currentThread().equals(transactionThread)) {
            throw new IllegalStateException(
                    isClosed ? ENDED : "A held message needs an outlet without an idle timeout");
        }
        HeldMessageWriter draft =
                heldMessageFactory.begin(attempt.message(), location().store(), name);
        heldMessages.add(draft);
        return draft;
    }

    List<HeldMessageWriter> heldMessages() {
        return List.copyOf(heldMessages);
    }

    Optional<DeliveryException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Never throws. The destination may already have the payload, and a failure to close does not change that. */
    @Override
    public void close() {
        isClosed = true;
        closeStreams();
        heldMessages.forEach(IOUtils::closeQuietly);
    }

    private void closeStreams() {
        opened.forEach(IOUtils::closeQuietly);
    }

    private void requireOpen() throws DeliveryException {
        if (isClosed) {
            throw DeliveryException.retryable("io-error", ENDED + ".");
        }
    }

    private PayloadDao.Location location() throws PayloadException {
        if (attempt.store() == null) {
            throw PayloadException.missing(attempt.message().id());
        }
        return new PayloadDao.Location(attempt.message().id(), attempt.store());
    }

    private void requireWanted() throws IOException {
        if (isClosed) {
            throw new IOException(ENDED);
        }
        if (ticker.getAsLong() - lastCheckedAt > CHECK_INTERVAL_NANOS && !isDeliveryOpen()) {
            throw new IOException("The delivery was settled during the transfer");
        }
    }

    private IOException remember(IOException readFailure) {
        if (failure == null && !Thread.currentThread().isInterrupted()) {
            failure = DeliveryException.unreadable(readFailure);
        }
        return readFailure;
    }

    private boolean isDeliveryOpen() {
        try {
            return deliveries.findOpen(attempt.id()).isPresent();
        } catch (JdbiException e) {
            // The commit checks the delivery's state again.
            return true;
        } finally {
            lastCheckedAt = ticker.getAsLong();
        }
    }

    private final class MonitoredStream extends ProxyInputStream {
        MonitoredStream(InputStream verified) {
            super(verified);
        }

        @Override
        protected void beforeRead(int count) throws IOException {
            try {
                requireWanted();
            } catch (IOException e) {
                close();
                throw e;
            }
        }

        @Override
        protected void handleIOException(IOException e) throws IOException {
            throw remember(e);
        }

        /** Reads the skipped bytes, because the checksum must cover them too. */
        @Override
        public long skip(long count) throws IOException {
            return IOUtils.skip(this, count);
        }

        /** Copies with a buffer that is large enough to keep up with a disk. */
        @Override
        public long transferTo(OutputStream out) throws IOException {
            try (TransferBuffer buffer = new TransferBuffer(attempt.message().size())) {
                return IOUtils.copyLarge(this, out, buffer.bytes());
            }
        }
    }
}
