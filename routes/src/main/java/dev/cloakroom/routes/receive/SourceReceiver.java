package dev.cloakroom.routes.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.routes.IsolationGate;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.upload.SourceReadDao;
import dev.cloakroom.sql.upload.UploadOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives watched and fetched files, and stops a file from crashing the node after every start.
 *
 * <p>A crash counts against a file only while it is being read or mapped. Its commit is shared with other uploads, so a
 * crash there says nothing about the file.
 */
public final class SourceReceiver implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceReceiver.class);
    private static final int CRASHES_BEFORE_ISOLATION = 3;
    private static final Duration CRASH_COUNT_RETENTION = Duration.ofDays(30);

    private final UploadService receiver;
    private final Services services;
    private final SourceReadDao reads;
    private final IsolationGate gate;
    private final UUID process = UUID.randomUUID();
    private final Set<UUID> reading = ConcurrentHashMap.newKeySet();

    public SourceReceiver(UploadService receiver, Services services, IsolationGate gate) {
        this.gate = gate;
        this.receiver = receiver;
        this.services = services;
        this.reads = services.catalog().sourceReads();
    }

    /** Deletes the crash counts of files that no longer exist. */
    public void purge() {
        reads.purge(services.now().minus(CRASH_COUNT_RETENTION));
    }

    /** An orderly stop does not count against the files that it interrupts. */
    @Override
    public void close() {
        reading.forEach(this::stop);
    }

    /**
     * Returns once the file is committed.
     *
     * @param identity identifies the file. It must be the same for each attempt, on every node
     * @throws ProblemException if a later attempt may succeed
     */
    void receive(Inbox inbox, String identity, UploadOptions options, IncomingFile upload) throws FileRefusedException {
        UUID file = UUID.nameUUIDFromBytes((inbox.name() + "\n" + identity).getBytes(UTF_8));
        int crashes = gate.run(() -> {
            int count = reads.start(file, process);
            if (count < CRASHES_BEFORE_ISOLATION) {
                read(file, inbox, options, upload);
            } else {
                // A crash while the file waits to run alone must not count against it.
                reads.stop(file);
            }
            return count;
        });
        if (crashes > CRASHES_BEFORE_ISOLATION) {
            throw new FileRefusedException("The node crashed " + crashes
                    + " times in a row while it was reading this file, the last time when it was tried alone.");
        }
        if (crashes == CRASHES_BEFORE_ISOLATION) {
            LOG.warn(
                    "Inbox {} tries a file alone, because the node crashed {} times while reading it",
                    inbox.name(),
                    crashes);
            gate.runIsolated(() -> {
                int count = reads.start(file, process);
                read(file, inbox, options, upload);
                return count;
            });
        }
    }

    void forgetKey(Inbox inbox, String key) {
        receiver.forgetKey(inbox, key);
    }

    /** Throws if the problem is with the file itself, and not with the node or the connection to the source. */
    static void refuseIfPermanent(ProblemException problem) throws FileRefusedException {
        if (problem.is(ErrorCode.TOO_LARGE) || problem.is(ErrorCode.INVALID_NAME) || problem.is(ErrorCode.MAP_FAILED)) {
            throw new FileRefusedException(
                    problem.problem().code() + ": " + problem.problem().detail());
        }
    }

    private void read(UUID file, Inbox inbox, UploadOptions options, IncomingFile upload) {
        UploadBatch only = UploadBatch.of(upload);
        reading.add(file);
        try {
            receiver.receive(inbox, options, () -> {
                Optional<IncomingFile> next = only.next();
                if (next.isEmpty()) {
                    reads.finish(file);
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
                reads.stop(file);
            }
        } catch (JdbiException e) {
            // The next attempt by this process does not count the open read as a crash.
            LOG.debug("The end of a read was not recorded", e);
        }
    }
}
