package dev.cloakroom.engine.lifecycle;

import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The components that a node has started. They are closed in reverse order, and one failure does not stop the rest. */
public final class ShutdownStack implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ShutdownStack.class);

    /** Work that is still running after this time is abandoned. As with a crash, nothing is lost. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

    private final Deque<Runnable> stops = new ConcurrentLinkedDeque<>();

    public <T extends AutoCloseable> T add(T component) {
        stops.push(() -> stopWithTimeout(component));
        return component;
    }

    /** Adds a component that has a stack of its own, each of whose components has the timeout. */
    public void addWithoutTimeout(AutoCloseable component) {
        stops.push(() -> stop(component));
    }

    /**
     * Adds a connection that is left open at shutdown if a transaction is still running. A broker rolls back the XA
     * branches of a broken connection, but keeps those of a closed one.
     */
    public <T extends AutoCloseable> T addUnlessInUse(T connection) {
        add(() -> {
            if (XaCoordinator.isIdle()) {
                connection.close();
            }
        });
        return connection;
    }

    /** Starts and adds a component. If that fails, the error message begins with {@code failure}. */
    public <T extends AutoCloseable> T start(String failure, Callable<T> starter) {
        return add(runStartStep(failure, starter));
    }

    public static <T> T runStartStep(String failure, Callable<T> work) {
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
        for (Runnable stop = stops.poll(); stop != null; stop = stops.poll()) {
            stop.run();
        }
    }

    private static void stopWithTimeout(AutoCloseable component) {
        Thread closer = new Thread(() -> stop(component), "stop");
        closer.setDaemon(true);
        closer.start();
        try {
            closer.join(CLOSE_TIMEOUT.toMillis());

        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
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
