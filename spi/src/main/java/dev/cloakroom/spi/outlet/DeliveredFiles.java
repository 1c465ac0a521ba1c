package dev.cloakroom.spi.outlet;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Records which message an outlet has written under which file name, so that an older version never replaces a newer
 * one. A method commits at once unless it says that it needs the thread's transaction. A destination is an id that is
 * the same on every node, and for every outlet that writes there.
 */
public interface DeliveredFiles {
    /**
     * The file of one delivery.
     *
     * @param name its path below the destination
     * @param isConfirmed false if it is not known whether the file got that name
     * @param tempName its temporary name, if it had one on a server
     * @param digest identifies its bytes, which a step may not produce a second time
     */
    record DeliveredFile(
            UUID message,
            String name,
            boolean isConfirmed,
            @Nullable String tempName,
            @Nullable String digest) {}

    /** Locks a name, ignoring case, on all nodes until the thread's transaction ends. Returns false if it is locked. */
    boolean tryLock(String destination, String name);

    /** What an earlier attempt of the delivery has recorded at this destination. */
    Optional<DeliveredFile> find(UUID delivery, String destination);

    /** A file of this name from a message that was accepted after the given one. A confirmed one is preferred. */
    Optional<DeliveredFile> findNewer(UUID message, String destination, String name);

    /**
     * Whether the catalog cannot tell if an existing file of this name is newer than the message. That is so if the message was
     * accepted before the catalog recorded delivered files, and the name has no record.
     */
    boolean isOrderUnknown(UUID message, String destination, String name);

    /** Deletes the confirmed records of this name from messages that were accepted after the given one. */
    void deleteNewer(UUID message, String destination, String name);

    /** The temporary files that a server was asked to rename to this name, without an answer. */
    List<String> unconfirmedTempNames(String destination, String name);

    /** Replaces what the delivery has recorded. */
    void save(UUID delivery, String destination, DeliveredFile file);

    /** As {@link #save}, in the thread's transaction. */
    void saveInTransaction(UUID delivery, String destination, DeliveredFile file);

    void delete(UUID delivery);

    /** As {@link #delete}, in the thread's transaction. */
    void deleteInTransaction(UUID delivery);
}
