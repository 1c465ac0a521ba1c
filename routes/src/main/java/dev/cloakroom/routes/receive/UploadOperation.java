package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.sql.payload.CompletedDraft;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One unit of work for the receive route: it first writes drafts, and then records them in a transaction. */
interface UploadOperation {
    /**
     * Writes the drafts, and returns false if there is nothing to commit. No transaction is open, because this takes as
     * long as the sender does.
     */
    boolean write() throws IOException;

    /**
     * Returns the store's name if this commit can share a transaction with other uploads to that store. Such a commit
     * must be short and must not wait for a lock.
     */
    default Optional<String> commitGroup() {
        return Optional.empty();
    }

    /**
     * Records the finished uploads in the current transaction, and returns the drafts that become messages when it
     * commits. It can be called again after a rollback.
     */
    DraftBatch record() throws IOException;

    /** Receives the messages that the drafts will become if the transaction commits. */
    default void onMessagesCreated(List<Message> messages) {}

    /** Drafts that are committed together. */
    record DraftBatch(UUID id, List<CompletedDraft> drafts) {
        static final DraftBatch NONE = new DraftBatch(new UUID(0, 0), List.of());
    }
}
