package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Message;
import java.util.List;
import java.util.UUID;

/** The result of receiving a {@link UploadBatch}. In each case its bytes are on stable storage. */
public sealed interface UploadResult {
    /** This request has committed the messages. */
    record Committed(List<Message> messages) implements UploadResult {}

    /** An earlier request with the same key committed the messages. */
    record Repeated(List<UUID> ids) implements UploadResult {}

    /** The uploads wait for the client's transaction to commit. */
    record AwaitingCommit(List<UUID> ids) implements UploadResult {}
}
