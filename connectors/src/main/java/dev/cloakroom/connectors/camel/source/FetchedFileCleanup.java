package dev.cloakroom.connectors.camel.source;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.camel.CamelFileOperations;
import dev.cloakroom.connectors.watch.FileSnapshot;
import dev.cloakroom.connectors.watch.ReceivedFileArchive;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.Removal;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.strategy.GenericFileExpressionRenamer;

/**
 * Deletes, moves or records a fetched file as the URI says. Camel itself would do that by name, even if another file has
 * taken the name since. Only the consumer's thread uses this class.
 */
final class FetchedFileCleanup<T> {
    private final GenericFileEndpoint<T> endpoint;
    private final ReadLockOnlyStrategy<T> strategy;
    private final CamelSourceDefinition settings;
    private final Ingest ingest;
    private final FetchedFiles records;
    private final Clock clock;
    private final FetchProblemReporter reporter;

    FetchedFileCleanup(
            GenericFileEndpoint<T> endpoint,
            ReadLockOnlyStrategy<T> strategy,
            CamelSourceDefinition settings,
            Ingest ingest,
            FetchedFiles records,
            Clock clock,
            FetchProblemReporter reporter) {
        this.endpoint = endpoint;
        this.strategy = strategy;
        this.settings = settings;
        this.ingest = ingest;
        this.records = records;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** Returns whether received files stay where they are. */
    static boolean keepsFiles(GenericFileEndpoint<?> endpoint) {
        return endpoint.isNoop() || (!endpoint.isDelete() && endpoint.getMove() == null);
    }

    /**
     * Disposes of a received file. A failure is reported and not thrown, because the message is already committed.
     *
     * @param snapshot the attributes of a local file before it was read
     */
    void dispose(
            Exchange exchange,
            GenericFile<T> file,
            SourceFile original,
            Optional<FileSnapshot> snapshot,
            String sha256) {
        try {
            removeOrRecord(exchange, file, original, snapshot, sha256);
        } catch (IOException | RuntimeException | PayloadRejectedException e) {
            reportNotRemoved(original, e);
        }
    }

    private void removeOrRecord(
            Exchange exchange, GenericFile<T> file, SourceFile original, Optional<FileSnapshot> snapshot, String sha256)
            throws IOException, PayloadRejectedException {
        Path path = Path.of(original.path());
        if (keepsFiles(endpoint)) {
            records.keep(original);
        } else if (endpoint.isDelete() && snapshot.isPresent()) {
            if (FileSnapshot.at(path).equals(snapshot)) {
                try {
                    new ReceivedFileArchive(requireNonNull(settings.folder()), clock)
                            .keepFile(path.toAbsolutePath(), snapshot.get());
                } catch (IOException e) {
                    // Without a recorded removal, later polls would receive it again.
                    reporter.log("cannot keep " + Json.write(original.path()) + ": " + reporter.describe(e) + ".");
                    remover().start(new Removal(Ids.next(), original, sha256, null));
                }
            }
        } else {
            strategy.files().finishDownload(exchange);
            String target = endpoint.isDelete() ? null : targetOf(exchange, file, endpoint.getMove());
            remover().start(new Removal(Ids.next(), original, sha256, target));
        }
    }

    /**
     * Moves a refused file to the {@code moveFailed} folder. That is its only copy, so it never replaces an earlier
     * file.
     */
    void setAside(Exchange exchange, GenericFile<T> file, SourceFile refused, Expression folder, String reason)
            throws IOException {
        CamelFileOperations<T> files = strategy.endDownload(exchange);
        if (!files.version(refused.path()).equals(Optional.of(refused.version()))) {
            throw new IOException("The refused file has been replaced or removed");
        }
        String target = targetOf(exchange, file, folder);
        if (files.operations().existsFile(target)) {
            target += "." + Ids.next();
        }
        files.move(file.getAbsoluteFilePath(), target);
        reporter.log("has set " + Json.write(target) + " aside. " + reason);
    }

    void resumeRemovals(List<Removal> removals) {
        if (removals.isEmpty()) {
            return;
        }
        try {
            Closeable connection = strategy.files().connect();
            try (connection) {
                removals.forEach(this::resume);
            }
        } catch (IOException e) {
            reportNotRemoved(removals.get(0).file(), e);
        }
    }

    private void resume(Removal removal) {
        try {
            remover().resume(removal);
        } catch (IOException | RuntimeException | PayloadRejectedException e) {
            reportNotRemoved(removal.file(), e);
        }
    }

    private SourceFileRemover remover() {
        return new SourceFileRemover(strategy.files(), records, ingest, settings.verifyOriginals());
    }

    private String targetOf(Exchange exchange, GenericFile<T> file, Expression expression) {
        return new GenericFileExpressionRenamer<T>(expression)
                .renameFile(strategy.files().operations(), exchange, file)
                .getAbsoluteFilePath();
    }

    private void reportNotRemoved(SourceFile original, Exception cause) {
        reporter.logAndShowInStatus(
                "has received " + Json.write(original.path()) + ", but cannot remove it from its source: "
                        + reporter.describe(cause) + ". The account must be allowed to rename and delete files.");
    }
}
