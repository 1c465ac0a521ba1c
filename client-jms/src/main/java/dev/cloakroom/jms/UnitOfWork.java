package dev.cloakroom.jms;

import jakarta.jms.JMSException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The references that one commit, acknowledgement or rollback decides. */
final class UnitOfWork {
    final List<SentReference> sent = new CopyOnWriteArrayList<>();
    final List<ReceivedReference> received = new CopyOnWriteArrayList<>();

    /** Set if a message could not be passed to the application, or if the outcome of a send is unknown. */
    volatile @Nullable JMSException rollbackCause;

    /** Whether the application has sent or received any message in it. */
    volatile boolean hasApplicationWork;

    void onCommitted() {
        sent.forEach(SentReference::confirm);
        received.forEach(ReceivedReference::onAcknowledged);
    }

    void onRolledBack() {
        sent.forEach(SentReference::cancel);
        received.forEach(ReceivedReference::onReturned);
    }
}
