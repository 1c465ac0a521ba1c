package dev.cloakroom.routes.send;

import dev.cloakroom.protocol.Names;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.NewMessage;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.staging.DigestCalculator;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;

/** Starts the held messages that outlets write during an attempt, and adds them to the catalog. */
public final class HeldMessageFactory {
    private final XaCoordinator coordinator;
    private final Staging staging;
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryStateMachine states;

    public HeldMessageFactory(
            XaCoordinator coordinator, Catalog catalog, Staging staging, MessageEventRecorder steps, Clock clock) {
        this.coordinator = coordinator;
        this.staging = staging;
        this.steps = steps;
        this.clock = clock;
        this.states = catalog.deliveryStates();
    }

    /** Creates a draft in the store of the delivered payload. It must be called in the attempt's transaction. */
    HeldMessageWriter begin(MessageMetadata source, String store, String name) throws IOException {
        UploadMetadata metadata = new UploadMetadata(
                source.inbox(),
                Names.accept(name),
                source.sender(),
                source.contentType(),
                source.properties(),
                PayloadRetention.NONE,
                false,
                source.traceparent(),
                source.tracestate(),
                source.id());
        // A token owns only the messages that were created after it, so the id gets the timestamp of the source.
        Staging.Lease lease = staging.begin(Ids.nextWithTimeOf(source.id()), store, source.sender());
        // Closing the lease deletes the draft unless it has been committed, or recovery may still commit it.
        coordinator.afterCompletion(lease::close);
        return new HeldMessageWriter(
                lease.draft(), metadata, lease.open(new DigestCalculator(true)), this::prepareToAdd);
    }

    /** Returns the message's {@code received} entry, and adds the message just before the commit if it is still wanted. */
    private JournalEntry prepareToAdd(CompletedDraft draft, String description, BooleanSupplier isWanted) {
        MessageMetadata message = draft.toMessage(draft.id(), clock.instant());
        coordinator.beforeCommit(() -> {
            if (isWanted.getAsBoolean()) {
                Uncheck.run(() -> staging.enlist(List.of(draft)));
                states.createWithMessages(List.of(new NewMessage(message, PayloadRetention.NONE, true, List.of())));
            }
        });
        return steps.entry(MessageEventType.RECEIVED, message, description).counts(Map.of("bytes", message.size()));
    }
}
