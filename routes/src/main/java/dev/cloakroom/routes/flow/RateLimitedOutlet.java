package dev.cloakroom.routes.flow;

import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.policy.Rate;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Applies an outlet's rate limits to the bytes that it sends, which are the result of its steps. */
record RateLimitedOutlet(Outlet outlet, OutletPolicy policy, RateLimiter limiter) implements Outlet {
    /** What all of a node's transfers may have been allowed and not yet sent. Each of them reserves a share of it at a time. */
    private static final Duration ALLOWANCE = Duration.ofMillis(400);

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        Rate deliveries = policy.flow().deliveries();
        if (deliveries != null) {
            limiter.beforeRequest(attempt, deliveries);
        }
        return outlet.send(attempt, new LimitedPayload(attempt, payload, policy, limiter));
    }

    @Override
    public boolean canShareTransaction() {
        return policy.flow().bytes() == null && outlet.canShareTransaction();
    }

    private record LimitedPayload(Attempt attempt, Payload payload, OutletPolicy policy, RateLimiter limiter)
            implements Payload {
        @Override
        public InputStream open() throws DeliveryException {
            return new LimitedStream(payload.open(), attempt, policy, limiter);
        }

        @Override
        public Optional<Path> fileToHandOver() {
            return policy.flow().bytes() == null ? payload.fileToHandOver() : Optional.empty();
        }

        @Override
        public String placeholder() {
            return payload.placeholder();
        }

        @Override
        public HeldMessage newHeldMessage(String name) throws IOException {
            return payload.newHeldMessage(name);
        }
    }

    private static final class LimitedStream extends InputStream {
        private final InputStream source;
        private final Attempt attempt;
        private final OutletPolicy policy;
        private final RateLimiter limiter;
        private long reads;
        private long position;
        private long allowedUpTo;

        LimitedStream(InputStream source, Attempt attempt, OutletPolicy policy, RateLimiter limiter) {
            this.source = source;
            this.attempt = attempt;
            this.policy = policy;
            this.limiter = limiter;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            Rate deliveries = policy.flow().deliveries();
            // An outlet reads for the second time when it has connected, and has sent the first block.
            if (deliveries != null && ++reads == 2) {
                limiter.onRequestSent(attempt, deliveries);
            }
            int count = source.read(bytes, offset, (int) Math.min(length, awaitAllowance()));
            position += Math.max(count, 0);
            return count;
        }

        @Override
        public void close() throws IOException {
            source.close();
        }

        /** Returns how many bytes may be read now. */
        private long awaitAllowance() throws IOException {
            Rate rate = policy.flow().bytes();
            long remaining = attempt.message().size() - position;
            if (rate == null || remaining <= 0) {
                return Long.MAX_VALUE;
            }
            if (position >= allowedUpTo) {
                long count = Math.min(remaining, Math.max(1, rate.amountIn(ALLOWANCE.dividedBy(policy.concurrency()))));
                limiter.awaitBytes(attempt.outlet(), rate, count);
                allowedUpTo = position + count;
            }
            return allowedUpTo - position;
        }
    }
}
