package dev.cloakroom.routes.receive;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.journal.MessageEventRecorder;
import dev.cloakroom.routes.journal.MessageEventType;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.routes.policy.OutletPolicy;
import dev.cloakroom.routes.send.DeliveryCreator;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DeliveryStateMachine;
import dev.cloakroom.sql.delivery.NewDelivery;
import dev.cloakroom.sql.delivery.NewMessage;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.xa.XaCoordinator;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Turns drafts into messages in the current transaction. It uses a few SQL statements, however many drafts there are.
 */
public final class MessageCommitter {
    private final XaCoordinator coordinator;
    private final Staging staging;
    private final Supplier<OutletPolicies> policies;
    private final DeliveryCreator deliveryCreator;
    private final ArrivalRecorder expectedFiles;
    private final MessageEventRecorder steps;
    private final Clock clock;
    private final DeliveryStateMachine states;

    public MessageCommitter(
            XaCoordinator coordinator,
            Catalog catalog,
            Staging staging,
            Supplier<OutletPolicies> policies,
            DeliveryCreator deliveryCreator,
            ArrivalRecorder expectedFiles,
            MessageEventRecorder steps,
            Clock clock) {
        this.coordinator = coordinator;
        this.staging = staging;
        this.policies = policies;
        this.deliveryCreator = deliveryCreator;
        this.expectedFiles = expectedFiles;
        this.steps = steps;
        this.clock = clock;
        this.states = catalog.deliveryStates();
    }

    /** The messages of one transaction, which all get the same time and the same outlet policies. */
    record NewMessages(
            Instant receivedAt,
            OutletPolicies outlets,
            List<CompletedDraft> drafts,
            List<NewMessage> arrivals,
            List<BrokerMessage> placeholders) {}

    /** Records the uploads as finished, and chooses the outlets of their messages. */
    NewMessages routeToOutlets(List<UploadOperation> operations) throws IOException {
        NewMessages all = new NewMessages(
                clock.instant(), policies.get(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (UploadOperation operation : operations) {
            operation.onMessagesCreated(add(operation.record(), all));
        }
        return all;
    }

    /** Turns the drafts into payloads, inserts the messages and their deliveries, and returns the placeholders to publish. */
    List<BrokerMessage> stage(NewMessages all) throws IOException {
        if (!all.drafts().isEmpty()) {
            staging.enlist(all.drafts());
            states.createWithMessages(all.arrivals());
            expectedFiles.record(all.arrivals());
            if (all.placeholders().isEmpty()) {
                coordinator.requireTwoPhases();
            }
        }
        return all.placeholders();
    }

    private List<Message> add(UploadOperation.DraftBatch batch, NewMessages all) {
        OutletPolicies outlets = all.outlets();
        Map<String, Integer> orderedCounts = new HashMap<>();
        List<Message> messages = new ArrayList<>();
        for (CompletedDraft completed : batch.drafts()) {
            MessageMetadata message = completed.toMessage(batch.id(), all.receivedAt());
            steps.record(steps.entry(
                            MessageEventType.RECEIVED,
                            message,
                            "Inbox " + message.inbox() + " has staged " + Json.write(message.name()) + " in store "
                                    + completed.draft().store() + ".")
                    .actor(message.sender())
                    .elapsedMs(0L)
                    .startedAt(Ids.timeOf(message.id()))
                    .counts(Map.of("bytes", message.size())));
            List<NewDelivery> deliveries = new ArrayList<>();
            for (String outlet : completed.metadata().publish() ? outlets.matching(message) : List.<String>of()) {
                OutletPolicy policy = outlets.of(outlet).orElseThrow();
                // In an ordered batch only the first delivery starts now, and the notifier starts the others.
                Integer place = batch.drafts().size() > 1 && policy.ordered()
                        ? Integer.valueOf(orderedCounts.merge(outlet, 1, Integer::sum) - 1)
                        : null;
                NewDelivery delivery = deliveryCreator.prepare(message, outlet, policy.flow(), place);
                all.placeholders().addAll(deliveryCreator.placeholdersOf(message, delivery));
                deliveries.add(delivery);
            }
            NewMessage arrival = new NewMessage(
                    message, completed.metadata().keep(), !completed.metadata().publish(), deliveries);
            if (arrival.state() == State.SUSPENDED) {
                steps.record(steps.entry(MessageEventType.SUSPENDED, message, "No outlet's filter takes it.")
                        .code("no-outlet"));
            }
            all.drafts().add(completed);
            all.arrivals().add(arrival);
            messages.add(arrival.message());
        }
        return messages;
    }
}
