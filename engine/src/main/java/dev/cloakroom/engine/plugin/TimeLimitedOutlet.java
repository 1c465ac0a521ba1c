package dev.cloakroom.engine.plugin;

import static java.util.Objects.requireNonNull;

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
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.springframework.transaction.CannotCreateTransactionException;

/** Fails an attempt if the outlet hangs, or if it reports success without having read the whole payload. */
public final class TimeLimitedOutlet implements Outlet {
    private final Outlet outlet;
    private final IdleTimeoutExecutor executor;

    public TimeLimitedOutlet(String name, Outlet outlet, Duration idleTimeout) {
        this.outlet = outlet;
        this.executor =
                new IdleTimeoutExecutor("outlet " + name, outlet.getClass().getClassLoader(), idleTimeout);
    }

    @Override
    public Result send(Attempt attempt, Payload payload) throws DeliveryException, IOException {
        IdleTimeoutExecutor.Transfer transfer = executor.new Transfer();
        WatchedPayload watched = new WatchedPayload(payload, transfer, new AtomicLong());
        Result result = run(transfer, () -> outlet.send(attempt, watched));
        long size = attempt.message().size();
        long read = watched.longestRead().get();
        if (result instanceof Written && read < size) {
            throw DeliveryException.permanent(
                    "bad-data",
                    "The outlet reported success after reading " + read + " of " + size
                            + " bytes. Its plug-in must read the whole payload before it returns.");
        }
        return result;
    }

    @Override
    public String test() throws DeliveryException, IOException {
        return outlet.test();
    }

    @Override
    public boolean canShareTransaction() {
        return outlet.canShareTransaction();
    }

    @Override
    public void close() {
        outlet.close();
    }

    private Result run(IdleTimeoutExecutor.Transfer transfer, Callable<Result> send)
            throws DeliveryException, IOException {
        try {
            return transfer.run(send);
        } catch (TimeoutException e) {
            throw DeliveryException.retryable(
                    "io-error",
                    "The outlet neither read its payload nor returned for "
                            + executor.timeout().toMillis() / 1000.0 + " s. Check its destination and its plug-in.");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CannotCreateTransactionException ownTransaction) {
                // The caller would roll back without counting the attempt, but this is not about the node's
                // transaction.
                throw new IOException(ownTransaction);
            }
            // The caller handles each failure as it does those of an outlet on its own thread.
            throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
        }
    }

    private record WatchedPayload(Payload payload, IdleTimeoutExecutor.Transfer transfer, AtomicLong longestRead)
            implements Payload {
        @Override
        public InputStream open() throws DeliveryException {
            return transfer.watch(payload.open(), count -> longestRead.accumulateAndGet(count, Math::max));
        }

        /** Empty, because a handover must commit with the delivery. */
        @Override
        public Optional<Path> fileToHandOver() {
            return Optional.empty();
        }

        @Override
        public String placeholder() {
            return payload.placeholder();
        }

        @Override
        public HeldMessage newHeldMessage(String name) throws IOException {
            throw new IOException("A held message needs the transaction's thread, so idleTimeout() must be empty");
        }
    }
}
