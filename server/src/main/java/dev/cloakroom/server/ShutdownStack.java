package dev.cloakroom.server;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The components that a node has started. They are closed in reverse order, and one failure does not stop the rest. */
final class ShutdownStack implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ShutdownStack.class);

    /** Work that is still running after this time is abandoned. As with a crash, nothing is lost. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

    private final Deque<AutoCloseable> started = new ArrayDeque<>();

    <T extends AutoCloseable> T add(T component) {
        started.push(component);
        return component;
    }

    /**
     * Adds a connection that is left open at shutdown if a transaction is still running. A broker rolls back the XA
     * branches of a broken connection, but keeps those of a closed one.
     */
    <T extends AutoCloseable> T addUnlessInUse(T connection) {
        started.push(() -> {
            if (XaCoordinator.isIdle()) {
                connection.close();
            }
        });
        return connection;
    }

    /** Starts and adds a component. If that fails, the error message begins with {@code failure}. */
    <T extends AutoCloseable> T start(String failure, Callable<T> starter) {
        return add(runStartStep(failure, starter));
    }

    static <T> T runStartStep(String failure, Callable<T> work) {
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
            AutoCloseable component = started.pop();
            Thread closer = new Thread(() -> stop(component), "stop");
            closer.setDaemon(true);
            closer.start();
            try {
                closer.join(CLOSE_TIMEOUT.toMillis());

            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void stop(AutoCloseable component) {
        try {
            component.close();
        } catch (Exception e) {
            LOG.warn("{} did not stop cleanly: {}", component.getClass().getSimpleName(), Failures.describe(e));
        }
    }
}
