package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.sql.Whole;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One passage through the receive route. */
interface Reception {
    /** Writes drafts. That takes as long as the sender does, so no transaction is open. False if nothing is to commit. */
    boolean write() throws IOException;

    /** Its store, if its commit is short and waits for no lock, so that it can share a transaction with others for that. */
    default Optional<String> lane() {
        return Optional.empty();
    }

    /**
     * Records the end of the writing in the thread's transaction, and returns the drafts that are to become messages with
     * it. After a rollback it can be called again.
     */
    Batch record() throws IOException;

    /** Hears what its drafts will be if the transaction commits. */
    default void admitted(List<Message> messages) {}

    /** Drafts that are committed together. */
    record Batch(UUID id, List<Whole> drafts) {
        static final Batch NONE = new Batch(new UUID(0, 0), List.of());
    }
}
