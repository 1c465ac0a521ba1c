package dev.cloakroom.connectors.camel.source;

import static java.util.Objects.requireNonNull;

import dev.cloakroom.connectors.watch.FileSnapshot;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.spi.source.SourceContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Expression;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.remote.RemoteFilePollingConsumerPollStrategy;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Receives the files that a Camel {@code file}, {@code ftp}, {@code ftps} or {@code sftp} consumer finds. Only the
 * consumer's thread uses this class.
 */
final class FileFetcher<T> implements Processor {
    private final GenericFileEndpoint<T> endpoint;
    private final Ingest ingest;
    private final FetchProblemReporter reporter;
    private final @Nullable Expression moveFailed;
    private final NewSettledFileFilter<T> filter;
    private final FileReadinessCheck<T> readiness;
    private final ReadLockOnlyStrategy<T> strategy;
    private final FetchedFileCleanup<T> disposer;

    private FileFetcher(
            GenericFileEndpoint<T> endpoint,
            CamelSourceDefinition settings,
            Ingest ingest,
            SourceContext context,
            FetchProblemReporter reporter,
            LongSupplier ticker)
            throws Exception {
        FetchedFiles records = context.fetchedFiles();
        this.endpoint = endpoint;
        this.ingest = ingest;
        this.reporter = reporter;
        this.moveFailed = endpoint.getMoveFailed();
        // An explicit idempotent=false asks for every file at every poll.
        boolean skipsKeptFiles =
                FetchedFileCleanup.keepsFiles(endpoint) && !Boolean.FALSE.equals(endpoint.getIdempotent());
        this.filter = new NewSettledFileFilter<>(context.name(), endpoint, records, skipsKeptFiles, ticker);
        this.readiness = new FileReadinessCheck<>(filter, records, settings.folder(), reporter);
        if (endpoint.getIdempotent() == null && endpoint.getIdempotentKey() == null) {
            // With noop=true Camel would remember names, and skip a new version of a file until the next start.
            endpoint.setIdempotent(false);
        }
        // Camel would delete a file's done file after any failure.
        endpoint.setMoveFailed((Expression) null);
        this.strategy = ReadLockOnlyStrategy.of(endpoint, readiness);
        this.disposer =
                new FetchedFileCleanup<>(endpoint, strategy, settings, ingest, records, context.clock(), reporter);
    }

    /**
     * Installs a fetcher on the endpoint before its consumer is created. The consumer's exchanges must go to the
     * returned processor.
     */
    static <T> Processor install(
            GenericFileEndpoint<T> endpoint,
            CamelSourceDefinition settings,
            Ingest ingest,
            SourceContext context,
            FetchProblemReporter reporter,
            LongSupplier ticker)
            throws Exception {
        if (endpoint instanceof FileEndpoint
                && !endpoint.isNoop()
                && !endpoint.isDelete()
                && endpoint.getMove() == null) {
            // This is Camel's default for a local folder.
            endpoint.setMove(".camel");
        }
        FileFetcher<T> fetcher = new FileFetcher<>(endpoint, settings, ingest, context, reporter, ticker);
        endpoint.setFilter(fetcher.filter);
        endpoint.setProcessStrategy(fetcher.strategy);
        endpoint.setPollStrategy(fetcher.new PollListener());
        return fetcher;
    }

    @Override
    public void process(Exchange exchange) throws Exception {
        @SuppressWarnings("unchecked")
        var file = (GenericFile<T>) requireNonNull(exchange.getProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE));
        SourceFile original = filter.identify(file);
        Optional<FileSnapshot> snapshot =
                endpoint instanceof FileEndpoint ? FileSnapshot.at(Path.of(original.path())) : Optional.empty();
        String sha256;
        try {
            sha256 = receive(exchange, original, snapshot);
        } catch (Exception e) {
            if (e instanceof PayloadRejectedException refusal && moveFailed != null) {
                disposer.setAside(exchange, file, original, moveFailed, refusal.reason());
                return;
            }
            reporter.logAndShowInStatus(
                    "leaves " + Json.write(file.getFileName()) + " at its source. " + reporter.describe(e) + ".");
            throw e;
        }
        filter.received(original);
        disposer.dispose(exchange, file, original, snapshot, sha256);
    }

    /** Returns the text by which the node counts crashes. Its hash is stored, so the form must not change. */
    static String identityOf(SourceFile file) {
        return file.source() + "\n" + file.path() + "\n" + file.version().size() + "\n"
                + file.version().modified();
    }

    /** Receives the file, and returns the SHA-256 of the bytes that were read. */
    private String receive(Exchange exchange, SourceFile original, Optional<FileSnapshot> snapshot) throws Exception {
        Message message = exchange.getMessage();
        MessageDigest digest = DigestUtils.getSha256Digest();
        try (InputStream body =
                new ProxyInputStream(new DigestInputStream(message.getMandatoryBody(InputStream.class), digest)) {
                    @Override
                    protected void afterRead(int count) throws IOException {
                        if (count < 0
                                && snapshot.isPresent()
                                && wasWrittenTo(Path.of(original.path()), snapshot.get())) {
                            throw new IOException("It was changed while it was being read");
                        }
                    }
                }) {
            ingest.receive(CamelSource.payloadOf(identityOf(original), message), body);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /**
     * Returns whether the file was modified in place. Replacing it does not count, because the open stream still reads
     * the whole original.
     */
    private static boolean wasWrittenTo(Path file, FileSnapshot before) throws IOException {
        return FileSnapshot.at(file)
                .filter(now -> Objects.equals(now.identity(), before.identity()) && !now.equals(before))
                .isPresent();
    }

    /** Observes each poll. The superclass drops the connection after a failed poll. */
    private final class PollListener extends RemoteFilePollingConsumerPollStrategy {
        @Override
        public boolean begin(Consumer consumer, Endpoint source) {
            readiness.beginPoll();
            return true;
        }

        @Override
        public void commit(Consumer consumer, Endpoint source, int polledMessages) {
            filter.endPoll();
            disposer.resumeRemovals(filter.unfinishedRemovals());
            reporter.endPoll();
        }

        @Override
        public boolean rollback(Consumer consumer, Endpoint source, int retries, Exception cause) throws Exception {
            reporter.endFailedPoll(cause);
            return super.rollback(consumer, source, retries, cause);
        }
    }
}
