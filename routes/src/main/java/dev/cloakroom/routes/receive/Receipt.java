package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Message;
import java.util.List;
import java.util.UUID;

/** The result of receiving a {@link Consignment}. In each case its bytes are on stable storage. */
public sealed interface Receipt {
    /** This request has committed the messages. */
    record Committed(List<Message> messages) implements Receipt {}

    /** An earlier request with the same key committed the messages. */
    record Repeated(List<UUID> ids) implements Receipt {}

    /** The uploads wait for the client's transaction to commit. */
    record Joined(List<UUID> ids) implements Receipt {}
}
