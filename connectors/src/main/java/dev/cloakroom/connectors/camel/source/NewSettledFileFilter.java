package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.Removal;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import dev.cloakroom.spi.source.FileVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileFilter;
import org.apache.camel.component.file.remote.RemoteFileEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Decides which listed files are fetched: those that have stopped changing and have not been received. It is not
 * thread-safe.
 */
final class NewSettledFileFilter<T> implements GenericFileFilter<T> {
    /** The maximum number of files in each of the collections below. */
    private static final int MAX_TRACKED_FILES = 10_000;

    private final String inbox;
    private final String source;
    private final FetchedFiles records;
    private final @Nullable GenericFileFilter<T> userFilter;
    private final boolean skipsKeptFiles;
    private final Duration settle;
    private final LongSupplier ticker;
    private final Set<SourceFile> knownAsKept = new HashSet<>();
    private Map<SourceFile, Long> seenBefore = new HashMap<>();
    private Map<SourceFile, Long> seenNow = new HashMap<>();

    NewSettledFileFilter(
            String inbox,
            GenericFileEndpoint<T> endpoint,
            FetchedFiles records,
            boolean skipsKeptFiles,
            LongSupplier ticker) {
        this.ticker = ticker;
        this.inbox = inbox;
        this.source = endpoint instanceof RemoteFileEndpoint<T> server ? server.remoteServerInformation() : "file";
        this.records = records;
        this.userFilter = endpoint.getFilter();
        this.skipsKeptFiles = skipsKeptFiles;
        this.settle = Duration.ofMillis("changed".equals(endpoint.getReadLock()) ? endpoint.getReadLockMinAge() : 0);
    }

    Duration settle() {
        return settle;
    }

    /** Returns a page of the removals that this source has not finished. */
    List<Removal> unfinishedRemovals() {
        return records.removals(inbox, source);
    }

    SourceFile identify(GenericFile<T> file) {
        return new SourceFile(
                inbox,
                source,
                file.getAbsoluteFilePath(),
                new FileVersion(file.getFileLength(), file.getLastModified()));
    }

    @Override
    public boolean accept(GenericFile<T> file) {
        String name = file.getFileNameOnly();
        return !name.equals(RelativePath.WORK_FOLDER)
                && (userFilter == null || userFilter.accept(file))
                && SourceFileRemover.removalOf(name).filter(records::hasRemoval).isEmpty()
                && (file.isDirectory() || !skipsKeptFiles || !isKept(identify(file)));
    }

    /**
     * Returns whether polls have listed the file unchanged for long enough. Camel's own check trusts the modification
     * time, but a copy keeps the old time, and an FTP server reports it in minutes and in its own time zone.
     */
    boolean hasSettled(SourceFile file) {
        long now = ticker.getAsLong();
        long since = seenBefore.getOrDefault(file, now);
        if (seenNow.size() < MAX_TRACKED_FILES) {
            seenNow.put(file, since);
        }
        return now - since >= settle.toNanos();
    }

    /** Forgets a received file. The next file with this name must settle too, even if it has the same size and time. */
    void received(SourceFile file) {
        seenNow.remove(file);
    }

    void endPoll() {
        seenBefore = seenNow;
        seenNow = new HashMap<>();
    }

    private boolean isKept(SourceFile file) {
        if (knownAsKept.contains(file)) {
            return true;
        }
        boolean isKept = records.isKept(file);
        if (isKept && knownAsKept.size() < MAX_TRACKED_FILES) {
            knownAsKept.add(file);
        }
        return isKept;
    }
}
