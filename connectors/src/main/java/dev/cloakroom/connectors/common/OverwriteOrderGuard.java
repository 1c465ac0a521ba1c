package dev.cloakroom.connectors.common;

import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.io.RelativePath;
import dev.cloakroom.spi.model.Attempt;
import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.spi.outlet.DeliveryEvent;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.Outlet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads and records, for one attempt, which message was written under which name at a destination. This keeps an older
 * version from replacing a newer one, and lets a repeated attempt recognise its own file.
 *
 * @param destination identifies the folder; it is the same on every node, and for every outlet that writes there
 */
public record OverwriteOrderGuard(DeliveredFiles files, String destination, Attempt attempt) {
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LOCK_RETRY_DELAY = Duration.ofMillis(10);

    /**
     * Locks the name against other deliveries until the thread's transaction ends, even if recovery has to finish it.
     */
    public void lock(RelativePath target) throws DeliveryException {
        long start = System.nanoTime();
        while (!files.tryLock(destination, target.toString())) {
            if (System.nanoTime() - start > LOCK_TIMEOUT.toNanos()) {
                throw DeliveryException.retryable(
                        FileNameTemplate.FILE_EXISTS, "Another delivery is still writing " + quoted(target) + ".");
            }
            try {
                Thread.sleep(LOCK_RETRY_DELAY.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("The node is stopping", e);
            }
        }
    }

    /**
     * Returns this attempt's outcome if the existing file is from a newer message. The caller must hold the lock.
     *
     * @throws DeliveryException if it is unknown which of the two is newer
     */
    public Optional<Outlet.Result> checkSuperseded(RelativePath target, boolean exists) throws DeliveryException {
        if (!exists) {
            // The newer files were removed. Their records would make this attempt's file look like one of them.
            files.deleteNewer(attempt.message().id(), destination, target.toString());
            return Optional.empty();
        }
        DeliveredFile newer = files.findNewer(attempt.message().id(), destination, target.toString())
                .orElse(null);
        if (newer == null) {
            if (files.isOrderUnknown(attempt.message().id(), destination, target.toString())) {
                throw DeliveryException.permanent(
                        FileNameTemplate.FILE_EXISTS,
                        quoted(target) + " may be newer than this message, which was accepted before the upgrade."
                                + " To replace the file, delete it and retry. To keep it, terminate this delivery.");
            }
            return Optional.empty();
        }
        if (!newer.isConfirmed()) {
            throw DeliveryException.retryable(
                    FileNameTemplate.FILE_EXISTS,
                    quoted(target) + " may be from the newer message " + newer.message()
                            + ", whose delivery was interrupted. Wait for that delivery to finish,"
                            + " or remove the file.");
        }
        DeliveryEvent event = DeliveryEvent.info(
                "superseded",
                "Not written, because " + quoted(target) + " is already from the newer message " + newer.message()
                        + ". It counts as delivered and then overwritten.");
        return Optional.of(new Outlet.Written(() -> {}, false, Map.of("bytes", 0L), List.of(event)));
    }

    /** Records a file that gets its name when the thread's transaction commits. */
    public void recordInTransaction(RelativePath target) {
        files.saveInTransaction(delivery(), destination, file(target, true, null));
    }

    public void deleteInTransaction() {
        files.deleteInTransaction(delivery());
    }

    /** Commits a record that the file may get this name. Call it before sending the request to the server. */
    public void recordUnconfirmed(RelativePath target, @Nullable String tempName) {
        files.save(delivery(), destination, file(target, false, tempName));
    }

    /** Commits a record that the complete file has this name. */
    public void recordConfirmed(RelativePath target) {
        files.save(delivery(), destination, file(target, true, null));
    }

    /** Deletes the record and commits, because the file did not get its name. */
    public void delete() {
        files.delete(delivery());
    }

    public Optional<DeliveredFile> findFromEarlierAttempt() {
        return files.find(delivery(), destination);
    }

    public List<String> unconfirmedTempNames(RelativePath target) {
        return files.unconfirmedTempNames(destination, target.toString());
    }

    private DeliveredFile file(RelativePath target, boolean isConfirmed, @Nullable String tempName) {
        return new DeliveredFile(attempt.message().id(), target.toString(), isConfirmed, tempName, digest());
    }

    /** Identifies the bytes of this attempt, in the form of {@code Repr-Digest}. */
    public String digest() {
        return Headers.digest(attempt.message().sha256(), attempt.message().crc32c());
    }

    private UUID delivery() {
        return attempt.id().deliveryId();
    }

    private static String quoted(RelativePath target) {
        return Json.write(target.toString());
    }
}
