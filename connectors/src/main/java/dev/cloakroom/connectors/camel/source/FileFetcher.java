package dev.cloakroom.connectors.camel.source;

import dev.cloakroom.connectors.watch.KeptOriginals;
import dev.cloakroom.routes.receive.FileRefusedException;
import dev.cloakroom.connectors.watch.SourceWarning;
import dev.cloakroom.connectors.watch.OpenFiles;
import static java.util.Objects.requireNonNull;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.connectors.camel.EndpointFiles;
import dev.cloakroom.routes.Services;
import dev.cloakroom.connectors.watch.FileSettleTracker.FileSnapshot;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FetchedFiles.Removal;
import dev.cloakroom.spi.source.FetchedFiles.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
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
import org.apache.camel.component.file.strategy.GenericFileExpressionRenamer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives the files that a Camel {@code file}, {@code ftp}, {@code ftps} or {@code sftp} consumer finds, and then
 * deletes, moves or records them as the URI says. Camel itself would do that by name, even if another file has taken
 * the name since. Only the consumer's thread uses this class.
 */
final class FileFetcher<T> implements Processor {
    private static final Logger LOG = LoggerFactory.getLogger(FileFetcher.class);
    private static final Duration LONG_POLL_INTERVAL = Duration.ofMinutes(1);

    private final GenericFileEndpoint<T> endpoint;
    private final Supplier<CamelSourceSettings> settings;
    private final CamelSourceReceiver receiver;
    private final Services services;
    private final FetchedFiles dao;
    private final @Nullable Expression moveFailed;
    private final boolean keepsFiles;
    private final FetchFilter<T> filter;
    private final ReadLockOnlyStrategy<T> strategy;
    private final SourceWarning warning;
    private @Nullable OpenFiles openFiles;
    private boolean hasWaitedInPoll;

    private FileFetcher(
            GenericFileEndpoint<T> endpoint,
            Supplier<CamelSourceSettings> settings,
            CamelSourceReceiver receiver,
            Services services)
            throws Exception {
        String inbox = settings.get().inbox().name();
        this.endpoint = endpoint;
        this.settings = settings;
        this.receiver = receiver;
        this.services = services;
        this.dao = services.catalog().sourceFiles();
        this.moveFailed = endpoint.getMoveFailed();
        this.keepsFiles = endpoint.isNoop() || (!endpoint.isDelete() && endpoint.getMove() == null);
        // An explicit idempotent=false asks for every file at every poll.
        boolean skipsKeptFiles = keepsFiles && !Boolean.FALSE.equals(endpoint.getIdempotent());
        this.filter = new FetchFilter<>(inbox, endpoint, dao, skipsKeptFiles);
        this.warning = new SourceWarning(services.warnings(), CamelSource.warningKey(inbox));
        if (endpoint.getIdempotent() == null && endpoint.getIdempotentKey() == null) {
            // With noop=true Camel would remember names, and skip a new version of a file until the next start.
            endpoint.setIdempotent(false);
        }
        // Camel would delete a file's done file after any failure.
        endpoint.setMoveFailed((Expression) null);
        this.strategy = ReadLockOnlyStrategy.of(endpoint, this::isReady);
    }

    /**
     * Installs a fetcher on the endpoint before its consumer is created. The consumer's exchanges must go to the
     * returned processor.
     */
    static <T> Processor install(
            GenericFileEndpoint<T> endpoint,
            Supplier<CamelSourceSettings> settings,
            CamelSourceReceiver receiver,
            Services services)
            throws Exception {
        if (endpoint instanceof FileEndpoint
                && !endpoint.isNoop()
                && !endpoint.isDelete()
                && endpoint.getMove() == null) {
            // This is Camel's default for a local folder.
            endpoint.setMove(".camel");
        }
        FileFetcher<T> fetcher = new FileFetcher<>(endpoint, settings, receiver, services);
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
            if (e instanceof FileRefusedException refusal && moveFailed != null) {
                setAside(exchange, file, moveFailed, refusal.reason());
                return;
            }
            report("leaves " + Json.write(file.getFileName()) + " at its source. " + describe(e) + ".");
            throw e;
        }
        filter.received(original);
        try {
            dispose(exchange, file, original, snapshot, sha256);
        } catch (IOException | RuntimeException | FileRefusedException e) {
            reportNotRemoved(original, e);
        }
    }

    private boolean isReady(GenericFile<T> file) throws IOException {
        SourceFile original = filter.identify(file);
        if (!(filter.hasSettled(original) || settlesDuringPoll(original)) || dao.awaitsRemoval(original)) {
            return false;
        }
        Path folder = settings.get().folder();
        if (folder != null && openFiles == null) {
            openFiles = new OpenFiles(folder);
        }
        if (openFiles != null && openFiles.isBeingWritten(Path.of(original.path()))) {
            warning.add(withInboxPrefix(
                    "waits for " + Json.write(file.getFileName()) + ", which a process still has open for writing."));
            return false;
        }
        return true;
    }

    /**
     * With a long poll interval, a file may be replaced before each poll. So the poll waits once, and then lists the
     * file again.
     */
    private boolean settlesDuringPoll(SourceFile listed) throws IOException {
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
        return strategy.files().version(listed.path()).equals(Optional.of(listed.version()));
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
            receiver.receive(
                    original.toString(),
                    message.getHeader(Exchange.FILE_NAME, String.class),
                    message.getHeader(Exchange.FILE_LENGTH, Long.class),
                    message.getHeader(Exchange.CONTENT_TYPE, String.class),
                    body);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private void dispose(
            Exchange exchange, GenericFile<T> file, SourceFile original, Optional<FileSnapshot> snapshot, String sha256)
            throws IOException, FileRefusedException {
        Path path = Path.of(original.path());
        if (keepsFiles) {
            dao.keep(original);
        } else if (endpoint.isDelete() && snapshot.isPresent()) {
            if (FileSnapshot.at(path).equals(snapshot)) {
                try {
                    new KeptOriginals(requireNonNull(settings.get().folder()), services.clock())
                            .keepFile(path.toAbsolutePath(), snapshot.get());
                } catch (IOException e) {
                    // Without a recorded removal, later polls would receive it again.
                    LOG.warn(
                            "{}",
                            withInboxPrefix("cannot keep " + Json.write(original.path()) + ": " + describe(e) + "."));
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
    private void setAside(Exchange exchange, GenericFile<T> file, Expression folder, String reason) throws IOException {
        EndpointFiles<T> files = strategy.endDownload(exchange);
        SourceFile refused = filter.identify(file);
        if (!files.version(refused.path()).equals(Optional.of(refused.version()))) {
            throw new IOException("The refused file has been replaced or removed");
        }
        String target = targetOf(exchange, file, folder);
        if (files.operations().existsFile(target)) {
            target += "." + Ids.next();
        }
        files.move(file.getAbsoluteFilePath(), target);
        LOG.warn("{}", withInboxPrefix("has set " + Json.write(target) + " aside. " + reason));
    }

    private void resumeRemovals() {
        List<Removal> removals = dao.removals(settings.get().inbox().name(), filter.source());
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
        } catch (IOException | RuntimeException | FileRefusedException e) {
            reportNotRemoved(removal.file(), e);
        }
    }

    private OriginalRemover remover() {
        return new OriginalRemover(strategy.files(), dao, receiver);
    }

    private String targetOf(Exchange exchange, GenericFile<T> file, Expression expression) {
        return new GenericFileExpressionRenamer<T>(expression)
                .renameFile(strategy.files().operations(), exchange, file)
                .getAbsoluteFilePath();
    }

    private void reportNotRemoved(SourceFile original, Exception cause) {
        report("has received " + Json.write(original.path()) + ", but cannot remove it from its source: "
                + describe(cause) + ". The account must be allowed to rename and delete files.");
    }

    private void report(String text) {
        LOG.warn("{}", withInboxPrefix(text));
        warning.add(withInboxPrefix(text));
    }

    private String withInboxPrefix(String text) {
        return "Inbox " + settings.get().inbox().name() + " " + text;
    }

    private String describe(Exception failure) {
        return settings.get().uri().describe(failure);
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
            openFiles = null;
            hasWaitedInPoll = false;
            return true;
        }

        @Override
        public void commit(Consumer consumer, Endpoint source, int polledMessages) {
            filter.endPoll();
            resumeRemovals();
            warning.publish();
        }

        @Override
        public boolean rollback(Consumer consumer, Endpoint source, int retries, Exception cause) throws Exception {
            warning.add(withInboxPrefix("cannot poll " + settings.get().uri() + ": " + describe(cause) + "."));
            warning.publish();
            return super.rollback(consumer, source, retries, cause);
        }
    }
}
