package dev.cloakroom.engine.outlet;

import dev.cloakroom.spi.Warnings;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.outlet.FolderUnavailableException;
import dev.cloakroom.staging.folder.OutletFolder;
import dev.cloakroom.xa.TimeLimiter;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks an outlet's folder, and keeps a warning raised for as long as it cannot be used. */
record OutletFolderMonitor(String outlet, OutletFolder folder, Warnings warnings) {
    /** How long a start or a reload waits for the folder to be created. */
    private static final Duration FIRST_CHECK_WAIT = Duration.ofSeconds(3);

    /** Waits only briefly. A failure here affects only this outlet's deliveries, and a later check reports it. */
    void firstCheck() {
        TimeLimiter.start(this::check)
                .exceptionally(failure -> false)
                .completeOnTimeout(false, FIRST_CHECK_WAIT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Returns whether the folder can be used. */
    boolean check() {
        String key = "folder " + folder.root();
        try {
            folder.checkAndCleanUp();
            warnings.clear(key);
            return true;
        } catch (FolderUnavailableException e) {
            warnings.raise(key, "Outlet " + outlet + " cannot deliver. " + e.getMessage());
        } catch (IOException e) {
            warnings.raise(key, "The folder of outlet " + outlet + " cannot be used: " + Failures.describe(e) + ".");
        }
        return false;
    }
}
