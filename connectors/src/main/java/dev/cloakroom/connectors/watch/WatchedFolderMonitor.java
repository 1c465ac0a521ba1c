package dev.cloakroom.connectors.watch;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.Warnings;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Checks the kept originals of a watched folder, and warns of files in it that will not be received. */
final class WatchedFolderMonitor {
    /** An inspection looks at every kept file, so the pause after it is this many times as long as the inspection. */
    private static final int PAUSE_FACTOR = 10;

    private final String inbox;
    private final FolderSourceDefinition settings;
    private final ReceivedFileArchive originals;
    private final SourceWarning misplacedWarning;
    private final SourceWarning refusedWarning;
    private final LongSupplier ticker;
    private long nextInspection;
    private boolean isClosed;

    WatchedFolderMonitor(
            String inbox,
            FolderSourceDefinition settings,
            ReceivedFileArchive originals,
            Warnings warnings,
            LongSupplier ticker) {
        this.inbox = inbox;
        this.settings = settings;
        this.originals = originals;
        this.misplacedWarning = new SourceWarning(warnings, "watch misplaced " + settings.path());
        this.refusedWarning = new SourceWarning(warnings, "watch refused " + settings.path());
        this.ticker = ticker;
        this.nextInspection = ticker.getAsLong();
    }

    synchronized void inspect() throws IOException {
        long start = ticker.getAsLong();
        if (isClosed || start - nextInspection < 0) {
            return;
        }
        originals.check(settings.keepOriginals());
        if (settings.takesNewFiles()) {
            IgnoredFiles.firstMisplaced(settings)
                    .ifPresent(file -> misplacedWarning.add("Inbox " + inbox + " ignores " + Json.write(file.toString())
                            + ", because links are not watched, and subfolders only with recursive. Move the file into "
                            + settings.path()
                            + ", or add the subfolder or link to exclude."));
        }
        misplacedWarning.publish();
        if (IgnoredFiles.hasRefused(settings)) {
            refusedWarning.add("Inbox " + inbox + " has set files aside in "
                    + settings.path().resolve(WatchedFolder.REFUSED_FOLDER)
                    + ", each with its reason. Fix them and move them back, or delete them.");
        }
        refusedWarning.publish();
        long end = ticker.getAsLong();
        nextInspection = end + PAUSE_FACTOR * Math.min(end - start, TimeUnit.MINUTES.toNanos(1));
    }

    /** Waits for a running inspection, and clears the warnings. Later inspections do nothing. */
    synchronized void close() {
        isClosed = true;
        misplacedWarning.clear();
        refusedWarning.clear();
    }
}
