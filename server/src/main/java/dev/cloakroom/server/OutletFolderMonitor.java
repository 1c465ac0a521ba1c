package dev.cloakroom.server;

import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.routes.ErrorClassifier;
import dev.cloakroom.routes.NodeWarnings;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Checks an outlet's folder, and keeps a warning raised for as long as it cannot be used. */
final class OutletFolderMonitor implements AutoCloseable {
    /** How long a start or a reload waits for the folder to be created. */
    private static final Duration FIRST_CHECK_WAIT = Duration.ofSeconds(3);

    private final String outlet;
    private final OutletFolder folder;
    private final NodeWarnings warnings;

    /**
     * The warning's key. The outlet's name alone is not unique: after a reload, the old and the new folder are both
     * open for a while.
     */
    private final String key;

    private boolean closed;

    OutletFolderMonitor(String outlet, OutletFolder folder, NodeWarnings warnings) {
        this.outlet = outlet;
        this.folder = folder;
        this.warnings = warnings;
        this.key = "folder of outlet " + outlet + " " + UUID.randomUUID();
    }

    /** Waits only briefly. A failure here affects only this outlet's deliveries, and a later check reports it. */
    void firstCheck() {
        TimeLimiter.start(this::check)
                .exceptionally(failure -> false)
                .completeOnTimeout(false, FIRST_CHECK_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Returns whether the folder can be used. */
    boolean check() {
        try {
            folder.checkAndCleanUp();
            warnings.clear(key);
            return true;
        } catch (FolderUnavailableException e) {
            warn("Outlet " + outlet + " cannot deliver. " + e.getMessage());
        } catch (IOException e) {
            warn("The folder of outlet " + outlet + " cannot be used: " + Failures.describe(e) + ".");
        }
        return false;
    }

    @Override
    public synchronized void close() {
        closed = true;
        warnings.clear(key);
        folder.close();
    }

    private synchronized void warn(String sentence) {
        if (!closed) {
            warnings.raise(key, sentence);
        }
    }
}
