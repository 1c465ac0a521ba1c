package dev.cloakroom.routes;

import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.spi.store.PayloadException;
import dev.cloakroom.spi.io.TransferBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * The payload of one attempt. It remembers why reading failed, because libraries wrap or drop such errors. Reading
 * fails once the delivery is settled, so that {@code terminate} stops a transfer that would take hours.
 */
final class OutboundPayload implements Outlet.Payload, AutoCloseable {
    private static final long CHECK_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final Attempt attempt;
    private final Services services;
    private final List<InputStream> opened = new CopyOnWriteArrayList<>();
    private volatile @Nullable DeliveryException failure;
    private volatile long lastCheckedAt = System.nanoTime();

    OutboundPayload(Attempt attempt, Services services) {
        this.attempt = attempt;
        this.services = services;
    }

    @Override
    public InputStream open() throws DeliveryException {
        MessageMetadata message = attempt.message();
        try {
            InputStream stream = new MonitoredStream(services.trace()
                    .traceProgress(
                            services.staging().open(location(), message.size(), message.crc32c()),
                            message.id(),
                            "sending",
                            0));
            opened.add(stream);
            return stream;
        } catch (IOException e) {
            throw DeliveryException.unreadable(e);
        }
    }

    @Override
    public Optional<Path> fileToHandOver() {
        return Optional.ofNullable(attempt.store())
                .filter(store -> attempt.isLastClaim())
                .map(services.staging().stores()::get)
                .flatMap(store -> store.file(attempt.message().id()));
    }

    Optional<DeliveryException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Never throws. The destination may already have the payload, and a failure to close does not change that. */
    @Override
    public void close() {
        opened.forEach(IOUtils::closeQuietly);
    }

    private PayloadDao.Location location() throws PayloadException {
        if (attempt.store() == null) {
            throw PayloadException.missing(attempt.message().id());
        }
        return new PayloadDao.Location(attempt.message().id(), attempt.store());
    }

    private boolean isDeliveryOpen() {
        try {
            return services.catalog().deliveries().findOpen(attempt.id()).isPresent();
        } catch (JdbiException e) {
            // The commit checks the delivery's state again.
            return true;
        } finally {
            lastCheckedAt = System.nanoTime();
        }
    }

    private final class MonitoredStream extends ProxyInputStream {
        MonitoredStream(InputStream verified) {
            super(verified);
        }

        @Override
        protected void beforeRead(int count) throws IOException {
            if (System.nanoTime() - lastCheckedAt > CHECK_INTERVAL_NANOS && !isDeliveryOpen()) {
                close();
                throw new IOException("The delivery was settled during the transfer");
            }
        }

        @Override
        protected void handleIOException(IOException e) throws IOException {
            if (failure == null && !Thread.currentThread().isInterrupted()) {
                failure = DeliveryException.unreadable(e);
            }
            throw e;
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
