package dev.cloakroom.jms;

import dev.cloakroom.protocol.ProblemException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The reference of a message that is being sent, until the outcome is known.
 *
 * @param source the received message whose body this one passes on, if any
 */
record SentReference(
        PayloadService service, UUID id, @Nullable ReceivedReference source) {
    void confirm() {
        service.followUps.run(node -> node.references().confirm(id));
        finishSource();
    }

    /** The new message now keeps the body, so the received one no longer needs it. */
    void finishSource() {
        if (source != null) {
            source.finish(false);
        }
    }

    void cancel() {
        service.followUps.run(node -> {
            try {
                node.references().cancel(id);
            } catch (ProblemException e) {
                if (!PayloadService.isUnknownReference(e)) {
                    throw e;
                }
            }
        });
    }
}
