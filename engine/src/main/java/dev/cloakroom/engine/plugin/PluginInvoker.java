package dev.cloakroom.engine.plugin;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.routes.send.RedactedException;
import dev.cloakroom.spi.config.ConfigException;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.time.Duration;
import java.util.ServiceConfigurationError;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls a plug-in's code for a short task, such as parsing settings, so that it cannot hang or crash the caller. */
public final class PluginInvoker {
    private static final Logger LOG = LoggerFactory.getLogger(PluginInvoker.class);

    private final Duration timeout;

    public PluginInvoker(Duration timeout) {
        this.timeout = timeout;
    }

    /**
     * Runs the work on a worker thread, with the plug-in's class loader as the context class loader.
     *
     * @throws ConfigException if the work throws it
     * @throws PluginException for any other failure. Its message is a clause without a full stop
     */
    public <T> T call(ClassLoader loader, Callable<T> work) throws PluginException {
        try {
            return new TimeLimiter("it", timeout).call(() -> requireNonNull(withClassLoader(loader, work)));
        } catch (ConfigException e) {
            throw e;
        } catch (TimeLimiter.NoAnswerException e) {
            throw new PluginException("it has not returned within " + timeout.toSeconds() + " s");
        } catch (IOException | LinkageError | ServiceConfigurationError e) {
            throw new PluginException(describeExpected(e));
        } catch (RuntimeException | Error e) {
            LOG.error("A plug-in failed unexpectedly with {}", e.getClass().getSimpleName(), RedactedException.of(e));
            throw new PluginException(
                    "it threw " + e.getClass().getSimpleName() + ", whose stack trace has been logged");
        }
    }

    /** Libraries such as JDBC and JAXP find their implementations through the thread's context class loader. */
    static <T> T withClassLoader(ClassLoader loader, Callable<T> work) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return work.call();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    private static String describeExpected(Throwable failure) {
        String cause = Failures.describe(failure);
        if (Failures.causeChain(failure).stream().anyMatch(ClassNotFoundException.class::isInstance)) {
            return "the class " + cause + " is missing. Put the plug-in's libraries beside its jar";
        }
        return failure instanceof ServiceConfigurationError && failure.getCause() != null
                ? failure.getMessage() + ": " + cause
                : cause;
    }
}
