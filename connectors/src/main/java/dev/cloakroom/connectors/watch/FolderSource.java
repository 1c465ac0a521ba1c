package dev.cloakroom.connectors.watch;

import dev.cloakroom.spi.PluginContext;
import dev.cloakroom.spi.io.DurableFiles;
import dev.cloakroom.spi.io.Failures;
import dev.cloakroom.spi.source.Ingest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running watched folder. It has one background task that receives files, and one that inspects the folder. */
final class FolderSource implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(FolderSource.class);
    private static final Duration MAX_PAUSE = Duration.ofSeconds(1);

    private final WatchedFolder folder;
    private final WatchedFolderMonitor monitor;

    private FolderSource(WatchedFolder folder, WatchedFolderMonitor monitor) {
        this.folder = folder;
        this.monitor = monitor;
    }

    static FolderSource start(
            FolderSourceDefinition settings, Ingest ingest, PluginContext context, LongSupplier ticker) {
        Path path = settings.path();
        if (settings.takesNewFiles()) {
            createFolder(path);
        }
        ReceivedFileArchive originals = new ReceivedFileArchive(path, context.clock());
        WatchedFolder folder = new WatchedFolder(settings, ingest, originals, context.warnings(), ticker);
        WatchedFolderMonitor monitor =
                new WatchedFolderMonitor(context.name(), settings, originals, context.warnings(), ticker);
        Duration pause = Collections.min(List.of(settings.settle().dividedBy(2).plusMillis(1), MAX_PAUSE));
        context.every(pause, "files in " + path, folder::poll);
        context.every(MAX_PAUSE, "kept and ignored files in " + path, monitor::inspect);
        return new FolderSource(folder, monitor);
    }

    @Override
    public void close() {
        folder.close();
        monitor.close();
    }

    private static void createFolder(Path path) {
        try {
            DurableFiles.createFolders(path);
        } catch (IOException e) {
            LOG.warn(
                    "The folder {} cannot be created. It will be watched as soon as it exists: {}",
                    path,
                    Failures.describe(e));
        }
    }
}
