package dev.cloakroom.jms;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Reference;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One wrapper's access to its node. All its connections share it. */
final class PayloadService {
    final WrapperSettings settings;
    final Cloakroom node;
    final FollowUpCalls followUps;

    /** The client as the application passed it. Wrappers with the same client and inbox can share a payload. */
    private final Cloakroom original;

    /** For each destination, the reference whose receipt has just failed. */
    private final Map<Destination, UUID> blocked = new ConcurrentHashMap<>();

    PayloadService(Cloakroom cloakroom, WrapperSettings settings) {
        this.settings = settings;
        this.original = cloakroom;
        this.node = cloakroom.withPatience(settings.patience());
        this.followUps = new FollowUpCalls(cloakroom);
    }

    boolean sharesPayloadsWith(PayloadService other) {
        return original.equals(other.original) && settings.inbox().equals(other.settings.inbox());
    }

    /** Records on the node that a message was received. */
    ReceivedReference receive(UUID id, Destination from) throws JMSException {
        UUID receipt = UUID.randomUUID();
        try {
            Reference reference = node.references().receive(id, receipt);
            // Other subscribers may need the payload of a message from a topic, even if it was sent to a queue.
            boolean mayRelease = !reference.shared() && reference.staged() && from instanceof Queue;
            return new ReceivedReference(this, reference, mayRelease ? receipt : null);
        } catch (IOException | ProblemException e) {
            if (!isUnknownReference(e)) {
                blocked.put(from, id);
            }
            throw JmsErrors.of("Reference " + id + " cannot be received from Cloakroom", e);
        }
    }

    /** Looks up a reference for a queue browser, which changes nothing. */
    ReceivedReference browse(UUID id) throws JMSException {
        try {
            return new ReceivedReference(this, node.references().find(id), null);
        } catch (IOException | ProblemException e) {
            throw JmsErrors.of("Reference " + id + " cannot be read from Cloakroom", e);
        }
    }

    /**
     * Throws while the node still refuses the reference that last failed on this destination. Taking its message again and
     * again would use up its redeliveries, and the broker would drop it.
     */
    void requireUnblocked(Destination destination) throws JMSException {
        UUID id = blocked.isEmpty() ? null : blocked.get(destination);
        if (id == null) {
            return;
        }
        try {
            // This needs the same permission as a receipt, and changes nothing, because no receiver has this receipt.
            node.references().giveBack(id, UUID.randomUUID());
        } catch (IOException | ProblemException e) {
            if (!isUnknownReference(e)) {
                throw JmsErrors.of("The next message needs Cloakroom, so it stays on the broker", e);
            }
        }
        blocked.remove(destination, id);
    }

    /** Whether waiting cannot help, because the node does not know the reference. */
    static boolean isUnknownReference(@Nullable Throwable failure) {
        return failure instanceof ProblemException refusal && refusal.is(ErrorCode.NOT_FOUND);
    }
}
