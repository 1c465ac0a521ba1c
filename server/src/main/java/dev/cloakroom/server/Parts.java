package dev.cloakroom.server;

import dev.cloakroom.routes.Faults;
import dev.cloakroom.server.config.ConfigException;
import dev.cloakroom.xa.Coordinator;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node has started. Closing stops each, the latest first, whatever becomes of the others. */
final class Parts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Parts.class);

    /** Whatever is still under way after this is left as a crash would leave it, which loses nothing. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Deque<AutoCloseable> started = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T part) {
        started.push(part);
        return part;
    }

    /**
     * Adds a connection that is left open if a transaction is still under way. A broker rolls back the branches of a
     * connection that breaks, but holds on to those of one that is closed.
     */
    <T extends AutoCloseable> T addUnlessInUse(T connection) {
        started.push(() -> {
            if (Coordinator.isIdle()) {
                connection.close();
            }
        });
        return connection;
    }

    /** Starts a part, or says in a sentence that begins with {@code failure} why that cannot be done. */
    <T extends AutoCloseable> T start(String failure, Callable<T> starter) {
        return add(step(failure, starter));
    }

    static <T> T step(String failure, Callable<T> work) {
        try {
            return work.call();
        } catch (StartException | ConfigException e) {
            throw e;
        } catch (Exception e) {
            throw new StartException(failure, e);
        }
    }

    @Override
    public void close() {
        while (!started.isEmpty()) {
            AutoCloseable part = started.pop();
            Thread closer = new Thread(() -> stop(part), "stop");
            closer.setDaemon(true);
            closer.start();
            try {
                closer.join(PATIENCE.toMillis());

            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void stop(AutoCloseable part) {
        try {
            part.close();
        } catch (Exception e) {
            LOG.warn("{} did not stop cleanly: {}", part.getClass().getSimpleName(), Faults.describe(e));
        }
    }
}
