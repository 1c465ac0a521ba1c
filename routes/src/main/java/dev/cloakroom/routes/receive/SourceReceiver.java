package dev.cloakroom.routes.receive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Names;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.step.PayloadAttributes;
import dev.cloakroom.routes.task.CrashIsolationLock;
import dev.cloakroom.spi.source.FetchedPayload;
import dev.cloakroom.spi.source.Ingest;
import dev.cloakroom.spi.source.PayloadRejectedException;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.alert.AlertFactsDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.upload.SourceCrashCountDao;
import dev.cloakroom.sql.upload.UploadOptions;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives the files that sources fetch, and stops a file from crashing the node after every start.
 *
 * <p>A crash counts against a file only while it is being read or transformed. Its commit is shared with other uploads, so a
 * crash there says nothing about the file.
 */
public final class SourceReceiver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReceiver.class);
    /** The prefix of the keys that sources give. Such a key is kept until its source frees it, however short the history is. */
    public static final String KEY_PREFIX = "watch\n";

    /** The errors whose cause is the file, and not the node or the connection to the source. */
    private static final List<ErrorCode> REJECTIONS =
            List.of(ErrorCode.TOO_LARGE, ErrorCode.INVALID_NAME, ErrorCode.MAP_FAILED, ErrorCode.STEP_FAILED);

    private static final int CRASHES_BEFORE_ISOLATION = 3;
    private static final Duration CRASH_COUNT_RETENTION = Duration.ofDays(30);

    private final UploadService uploads;
    private final UploadRegistry registry;
    private final SourceCrashCountDao crashCounts;
    private final AlertFactsDao alertFacts;
    private final CrashIsolationLock isolationLock;
    private final Clock clock;
    private final RefusedPayloads refused = new RefusedPayloads();
    private final UUID process = UUID.randomUUID();
    private final Set<UUID> reading = ConcurrentHashMap.newKeySet();

    public SourceReceiver(
            UploadService uploads,
            UploadRegistry registry,
            Catalog catalog,
            CrashIsolationLock isolationLock,
            Clock clock) {
        this.uploads = uploads;
        this.registry = registry;
        this.crashCounts = catalog.sourceReads();
        this.alertFacts = catalog.alertFacts();
        this.isolationLock = isolationLock;
        this.clock = clock;
    }

    /** Returns the {@link Ingest} for an inbox. The inbox's settings are read again for each file. */
    public Ingest ingest(Supplier<Inbox> inbox, String sender) {
        return new Ingest() {
            @Override
            public void receive(FetchedPayload payload, InputStream bytes) throws PayloadRejectedException {
                try {
                    receiveUnlessRefused(inbox.get(), sender, payload, bytes);
                } catch (PayloadRejectedException e) {
                    reportRefused(requireNonNullElse(payload.name(), "(no name)"), e.reason());
                    throw e;
                }
            }

            @Override
            public void reportRefused(String name, String reason) {
                String inboxName = inbox.get().name();
                try {
                    alertFacts.recordRefusal(
                            UUID.nameUUIDFromBytes((inboxName + "\n" + name).getBytes(UTF_8)),
                            inboxName,
                            name,
                            reason,
                            clock.instant());
                } catch (JdbiException e) {
                    throw ErrorClassifier.toProblem("The refusal could not be recorded", e);
                }
            }

            @Override
            public void forgetKey(String key) {
                try {
                    registry.freeKey(inbox.get(), KEY_PREFIX + key);
                } catch (JdbiException e) {
                    throw ErrorClassifier.toProblem("The key could not be freed", e);
                }
            }
        };
    }

    /** Deletes the crash counts of files that no longer exist. */
    public void purge() {
        crashCounts.purge(clock.instant().minus(CRASH_COUNT_RETENTION));
    }

    /** An orderly stop does not count against the files that it interrupts. */
    @Override
    public void close() {
        reading.forEach(this::stop);
    }

    private void receiveUnlessRefused(Inbox inbox, String sender, FetchedPayload payload, InputStream bytes)
            throws PayloadRejectedException {
        Optional<String> earlierRefusal = refused.reasonFor(inbox, payload);
        if (earlierRefusal.isPresent()) {
            throw new PayloadRejectedException(earlierRefusal.get());
        }
        try {
            checkAndReceive(inbox, sender, payload, bytes);
        } catch (ProblemException e) {
            if (REJECTIONS.stream().anyMatch(e::is)) {
                String reason = e.problem().code() + ": " + e.problem().detail();
                refused.add(inbox, payload, reason);
                throw new PayloadRejectedException(reason);
            }
            throw e;
        } catch (JdbiException e) {
            throw ErrorClassifier.toProblem("The upload failed", e);
        }
    }

    private void checkAndReceive(Inbox inbox, String sender, FetchedPayload payload, InputStream bytes)
            throws PayloadRejectedException {
        UploadMetadata metadata = inbox.metadata(
                payload.name() == null ? null : Names.accept(payload.name()),
                sender,
                PayloadAttributes.isValidContentType(payload.contentType()) ? payload.contentType() : null,
                payload.properties());
        Long length = payload.length();
        receiveCountingCrashes(
                inbox,
                payload.identity(),
                UploadOptions.forSourceFile(payload.key() == null ? null : KEY_PREFIX + payload.key(), length),
                new IncomingFile(metadata, length == null ? bytes : requireLength(bytes, length)));
    }

    private void receiveCountingCrashes(Inbox inbox, String identity, UploadOptions options, IncomingFile upload)
            throws PayloadRejectedException {
        UUID file = UUID.nameUUIDFromBytes((inbox.name() + "\n" + identity).getBytes(UTF_8));
        int crashes = isolationLock.run(() -> {
            int count = crashCounts.start(file, process);
            if (count < CRASHES_BEFORE_ISOLATION) {
                read(file, inbox, options, upload);
            } else {
                // A crash while the file waits to run alone must not count against it.
                crashCounts.stop(file);
            }
            return count;
        });
        if (crashes > CRASHES_BEFORE_ISOLATION) {
            throw new PayloadRejectedException("The node crashed " + crashes
                    + " times in a row while it was reading this file, the last time when it was tried alone.");
        }
        if (crashes == CRASHES_BEFORE_ISOLATION) {
            LOG.warn(
                    "Inbox {} tries a file alone, because the node crashed {} times while reading it",
                    inbox.name(),
                    crashes);
            isolationLock.runIsolated(() -> {
                int count = crashCounts.start(file, process);
                read(file, inbox, options, upload);
                return count;
            });
        }
    }

    /**
     * Fails unless the stream has the given length. Some libraries report a broken connection as the end of the file,
     * and the source would then delete the original.
     */
    private static InputStream requireLength(InputStream body, long length) {
        return new ProxyInputStream(body) {
            private long size;

            @Override
            protected void afterRead(int count) throws IOException {
                size += Math.max(count, 0);
                if (size > length || (count < 0 && size < length)) {
                    throw new IOException("It was listed with " + length + " bytes, but " + size + " were read");
                }
            }
        };
    }

    private void read(UUID file, Inbox inbox, UploadOptions options, IncomingFile upload) {
        UploadBatch only = UploadBatch.of(upload);
        reading.add(file);
        try {
            uploads.receive(inbox, options, () -> {
                Optional<IncomingFile> next = only.next();
                if (next.isEmpty()) {
                    crashCounts.finish(file);
                    reading.remove(file);
                }
                return next;
            });
        } finally {
            stop(file);
        }
    }

    private void stop(UUID file) {
        try {
            if (reading.remove(file)) {
                crashCounts.stop(file);
            }
        } catch (JdbiException e) {
            // The next attempt by this process does not count the open read as a crash.
            LOG.debug("The end of a read was not recorded", e);
        }
    }
}
