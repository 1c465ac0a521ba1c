package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Message;
import java.util.List;
import java.util.UUID;

/** What has become of a consignment, whose bytes are safe. */
public sealed interface Receipt {
    /** It has been committed just now. */
    record Committed(List<Message> messages) implements Receipt {}

    /** It had been committed before, under the same key. */
    record Repeated(List<UUID> ids) implements Receipt {}

    /** It waits for its client's transaction. */
    record Joined(List<UUID> ids) implements Receipt {}
}
