package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.camel.CamelFileOperations;
import dev.cloakroom.connectors.watch.OpenWriterDetector;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.jspecify.annotations.Nullable;

/** Decides whether a listed file is finished, so that it can be fetched. Only the consumer's thread uses it. */
final class FileReadinessCheck<T> {
    private static final Duration LONG_POLL_INTERVAL = Duration.ofMinutes(1);

    private final NewSettledFileFilter<T> filter;
    private final FetchedFiles records;
    private final @Nullable Path folder;
    private final FetchProblemReporter reporter;
    private @Nullable OpenWriterDetector openFiles;
    private boolean hasWaitedInPoll;

    /** Creates a check. The folder is null unless the source is local. */
    FileReadinessCheck(
            NewSettledFileFilter<T> filter,
            FetchedFiles records,
            @Nullable Path folder,
            FetchProblemReporter reporter) {
        this.filter = filter;
        this.records = records;
        this.folder = folder;
        this.reporter = reporter;
    }

    void beginPoll() {
        openFiles = null;
        hasWaitedInPoll = false;
    }

    boolean isReady(CamelFileOperations<T> files, GenericFile<T> file) throws IOException {
        SourceFile original = filter.identify(file);
        if (!(filter.hasSettled(original) || settlesDuringPoll(files, original)) || records.awaitsRemoval(original)) {
            return false;
        }
        if (folder != null && openFiles == null) {
            openFiles = new OpenWriterDetector(folder);
        }
        if (openFiles != null && openFiles.isBeingWritten(Path.of(original.path()))) {
            reporter.showInStatus(
                    "waits for " + Json.write(file.getFileName()) + ", which a process still has open for writing.");
            return false;
        }
        return true;
    }

    /**
     * With a long poll interval, a file may be replaced before each poll. So the poll waits once, and then lists the
     * file again.
     */
    private boolean settlesDuringPoll(CamelFileOperations<T> files, SourceFile listed) throws IOException {
        GenericFileEndpoint<T> endpoint = files.endpoint();
        Duration interval = Duration.ofMillis(endpoint.getTimeUnit().toMillis(endpoint.getDelay()));
        if (interval.compareTo(LONG_POLL_INTERVAL) < 0 || interval.compareTo(filter.settle()) <= 0) {
            return false;
        }
        if (!hasWaitedInPoll) {
            try {
                Thread.sleep(filter.settle().toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("The node is stopping");
            }
            hasWaitedInPoll = true;
        }
        return files.version(listed.path()).equals(Optional.of(listed.version()));
    }
}
