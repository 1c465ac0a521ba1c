package dev.cloakroom.routes;

import dev.cloakroom.sql.Attempt;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Payloads;
import dev.cloakroom.staging.Block;
import dev.cloakroom.staging.PayloadException;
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
 * The payload of one attempt. It remembers why reading failed, because libraries wrap such errors or drop them, and it
 * breaks off when the delivery has been settled, so that {@code terminate} ends a transfer that would take hours.
 */
final class Outgoing implements Outlet.Payload, AutoCloseable {
    private static final long LOOK_EVERY_NANOS = Duration.ofSeconds(1).toNanos();

    private final Attempt attempt;
    private final Services services;
    private final List<InputStream> opened = new CopyOnWriteArrayList<>();
    private volatile @Nullable Refusal failure;
    private volatile long lookedAt = System.nanoTime();

    Outgoing(Attempt attempt, Services services) {
        this.attempt = attempt;
        this.services = services;
    }

    @Override
    public InputStream open() throws Refusal {
        Facts message = attempt.message();
        try {
            InputStream stream = new Watched(services.trace()
                    .counting(
                            services.staging().open(location(), message.size(), message.crc32c()),
                            message.id(),
                            "sending",
                            0));
            opened.add(stream);
            return stream;
        } catch (IOException e) {
            throw Refusal.unreadable(e);
        }
    }

    @Override
    public Optional<Path> fileToHandOver() {
        return Optional.ofNullable(attempt.store())
                .filter(store -> attempt.isLastClaim())
                .map(services.staging().stores()::get)
                .flatMap(store -> store.file(attempt.message().id()));
    }

    Optional<Refusal> failure() {
        return Optional.ofNullable(failure);
    }

    /** Never fails: by now the destination may have the payload, which no failure to close can change. */
    @Override
    public void close() {
        opened.forEach(IOUtils::closeQuietly);
    }

    private Payloads.Location location() throws PayloadException {
        if (attempt.store() == null) {
            throw PayloadException.missing(attempt.message().id());
        }
        return new Payloads.Location(attempt.message().id(), attempt.store());
    }

    private boolean isStillWanted() {
        try {
            return services.catalog().deliveries().open(attempt.turn()).isPresent();
        } catch (JdbiException e) {
            // The commit will ask again.
            return true;
        } finally {
            lookedAt = System.nanoTime();
        }
    }

    private final class Watched extends ProxyInputStream {
        Watched(InputStream verified) {
            super(verified);
        }

        @Override
        protected void beforeRead(int count) throws IOException {
            if (System.nanoTime() - lookedAt > LOOK_EVERY_NANOS && !isStillWanted()) {
                close();
                throw new IOException("The delivery was settled meanwhile");
            }
        }

        @Override
        protected void handleIOException(IOException e) throws IOException {
            if (failure == null && !Thread.currentThread().isInterrupted()) {
                failure = Refusal.unreadable(e);
            }
            throw e;
        }

        /** Skipped bytes must be checked too. */
        @Override
        public long skip(long count) throws IOException {
            return IOUtils.skip(this, count);
        }

        /** As inherited, in blocks large enough to keep up with a disk. */
        @Override
        public long transferTo(OutputStream out) throws IOException {
            try (Block block = new Block(attempt.message().size())) {
                return IOUtils.copyLarge(this, out, block.bytes());
            }
        }
    }
}
