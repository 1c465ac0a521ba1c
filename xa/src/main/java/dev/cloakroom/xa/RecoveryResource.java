package dev.cloakroom.xa;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.xa.Recovery.ResourceConnection;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A resource that is registered for recovery. Before each scan a worker thread checks the connection to it, and the
 * scan includes the resource only if that check succeeded. Only the scanning thread calls these methods, except
 * {@link #retire}.
 */
final class RecoveryResource {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /** How long a scan waits for the check. A slower check continues, and a later scan uses its result. */
    private static final Duration CHECK_WAIT = Duration.ofSeconds(3);

    private final String label;
    private final Callable<ResourceConnection> connector;
    private final TimeLimiter limiter;
    private @Nullable CompletableFuture<ResourceConnection> check;
    private long checkDeadline;
    private @Nullable ResourceConnection connection;
    private @Nullable String name;
    private @Nullable String failure;
    private volatile boolean wasSlow;
    private volatile boolean retired;

    RecoveryResource(String label, Callable<ResourceConnection> connector) {
        this.label = label;
        this.connector = connector;
        this.limiter = new TimeLimiter(label, TimeLimiter.DEFAULT_LIMIT);
    }

    void retire() {
        retired = true;
    }

    boolean isRetired() {
        return retired;
    }

    /** Returns the name of the resource's branches, which is unknown until the first successful connection. */
    Optional<String> name() {
        return Optional.ofNullable(name);
    }

    /** Returns a message for the operator while the resource is unreachable. */
    Optional<String> problem() {
        return Optional.ofNullable(failure).map(cause -> "Recovery cannot reach " + label + ": " + cause + ".");
    }

    /** Returns empty if the resource is left out of this scan. */
    Optional<XAResource> forScan() {
        return Optional.ofNullable(connection)
                .map(open -> new NamedXaResource(open.name(), new TimeLimitedXaResource(open.resource(), limiter)));
    }

    /**
     * Does nothing while an earlier check is still running. A scan does not wait for a resource that was slow last
     * time.
     */
    void startCheck() {
        if (check != null) {
            return;
        }
        ResourceConnection previous = connection;
        connection = null;
        long start = System.nanoTime();
        checkDeadline = start + (wasSlow ? 0 : CHECK_WAIT.toNanos());
        check = TimeLimiter.start(() -> {
            try {
                return limiter.probe(() -> connect(previous));
            } finally {
                wasSlow = System.nanoTime() - start > CHECK_WAIT.toNanos();
            }
        });
    }

    void awaitCheck() {
        CompletableFuture<ResourceConnection> running = requireNonNull(check);
        if (!running.handle((result, thrown) -> true)
                .completeOnTimeout(false, checkDeadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                .join()) {
            return;
        }
        check = null;
        try {
            connection = running.join();
            name = connection.name();
            failure = null;
        } catch (CompletionException e) {
            if (failure == null) {
                LOG.debug("Recovery cannot reach {}, and will keep retrying", label, e);
            }
            failure = describe(e);
        }
    }

    void disconnect() {
        if (check != null) {
            var unused = check.thenAccept(TimeLimiter::closeInBackground);
        }
        ResourceConnection open = connection;
        connection = null;
        if (open != null) {
            try {
                limiter.await(TimeLimiter.start(() -> close(open)));
            } catch (IOException e) {
                LOG.debug("The connection to {} could not be closed", label, e);
            }
        }
    }

    /** Also tests a new connection, because a resource can accept connections and still hang when it lists branches. */
    private ResourceConnection connect(@Nullable ResourceConnection previous) throws Exception {
        if (previous != null) {
            try {
                return tested(previous);
            } catch (XAException | RuntimeException e) {
                LOG.debug("The connection to {} is broken. Reconnecting", label, e);
            }
        }
        return tested(connector.call());
    }

    private ResourceConnection tested(ResourceConnection candidate) throws XAException {
        try {
            candidate.resource().recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
            return candidate;
        } catch (XAException | RuntimeException e) {
            close(candidate);
            throw e;
        }
    }

    private boolean close(ResourceConnection open) {
        try {
            open.close();
            return true;
        } catch (Exception e) {
            LOG.debug("The connection to {} was already broken", label, e);
            return false;
        }
    }

    private static String describe(Throwable thrown) {
        Throwable cause = thrown.getCause();
        if (cause != null) {
            return describe(cause);
        }
        String message = thrown.getMessage();
        if (message == null) {
            return thrown instanceof XAException xa
                    ? "XA error " + xa.errorCode
                    : thrown.getClass().getSimpleName();
        }
        // The message of these three is only a path or a host name.
        if (thrown instanceof NoSuchFileException) {
            return message + " is missing";
        }
        if (thrown instanceof AccessDeniedException) {
            return "permission is denied for " + message;
        }
        if (thrown instanceof UnknownHostException) {
            return "unknown host " + message;
        }
        return message.replaceFirst("[.\\s]+$", "");
    }
}
