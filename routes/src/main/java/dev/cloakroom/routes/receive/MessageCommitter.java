package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.BrokerMessage;
import dev.cloakroom.routes.LifecycleStep;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.sql.delivery.ArrivalDao;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns drafts into messages in the current transaction. It uses a few SQL statements, however many drafts there are.
 */
final class MessageCommitter {
    private final Services services;
    private final Instant now;
    private final OutletPolicies outlets;
    private final List<CompletedDraft> drafts = new ArrayList<>();
    private final List<ArrivalDao.NewMessage> arrivals = new ArrayList<>();
    private final List<BrokerMessage> placeholders = new ArrayList<>();

    private MessageCommitter(Services services) {
        this.services = services;
        this.now = services.now();
        this.outlets = services.outlets();
    }

    /** Records the uploads, creates their messages and deliveries, and returns the placeholders to publish. */
    static List<BrokerMessage> createMessages(List<UploadOperation> operations, Services services) throws IOException {
        MessageCommitter committer = new MessageCommitter(services);
        for (UploadOperation operation : operations) {
            operation.onMessagesCreated(committer.add(operation.record()));
        }
        if (!committer.drafts.isEmpty()) {
            services.staging().enlist(committer.drafts);
            services.catalog().arrivals().add(committer.arrivals);
        }
        return committer.placeholders;
    }

    private List<Message> add(UploadOperation.DraftBatch batch) {
        Map<String, Integer> orderedCounts = new HashMap<>();
        List<Message> messages = new ArrayList<>();
        for (CompletedDraft completed : batch.drafts()) {
            MessageMetadata message = metadataOf(completed, batch.id());
            services.recordStep(LifecycleStep.RECEIVED
                    .of(
                            message,
                            "Inbox " + message.inbox() + " has staged " + Json.write(message.name()) + " in store "
                                    + completed.draft().store() + ".")
                    .actor(message.sender())
                    .elapsedMs(0L)
                    .startedAt(Ids.timeOf(message.id()))
                    .counts(Map.of("bytes", message.size())));
            List<ArrivalDao.NewDelivery> deliveries = new ArrayList<>();
            for (String outlet : completed.metadata().publish() ? outlets.matching(message) : List.<String>of()) {
                boolean isOrdered = batch.drafts().size() > 1
                        && outlets.of(outlet).orElseThrow().ordered();
                deliveries.add(createDelivery(
                        message,
                        outlet,
                        isOrdered ? Integer.valueOf(orderedCounts.merge(outlet, 1, Integer::sum) - 1) : null));
            }
            ArrivalDao.NewMessage arrival = new ArrivalDao.NewMessage(
                    message, completed.metadata().keep(), !completed.metadata().publish(), deliveries);
            if (arrival.state() == State.SUSPENDED) {
                services.recordStep(LifecycleStep.noMatchingOutlet(message));
            }
            drafts.add(completed);
            arrivals.add(arrival);
            messages.add(arrival.message());
        }
        return messages;
    }

    /**
     * Creates a delivery. In an ordered batch only the first delivery gets its placeholder now, and the notifier
     * publishes the others later.
     */
    private ArrivalDao.NewDelivery createDelivery(MessageMetadata message, String outlet, @Nullable Integer position) {
        UUID id = Ids.next();
        if (position == null || position == 0) {
            placeholders.add(
                    services.firstPlaceholder(new DispatchMessage(outlet, new AttemptId(message.id(), id, 1), null))
                            .batchableIfSmall(message.size()));
        }
        return new ArrivalDao.NewDelivery(id, outlet, position);
    }

    private MessageMetadata metadataOf(CompletedDraft completed, UUID batch) {
        UploadMetadata uploadMetadata = completed.metadata();
        ContentDigest digest = completed.digest();
        return new MessageMetadata(
                completed.id(),
                uploadMetadata.inbox(),
                requireNonNullElse(uploadMetadata.name(), completed.id().toString()),
                uploadMetadata.sender(),
                digest.size(),
                digest.sha256(),
                digest.crc32c(),
                uploadMetadata.contentType(),
                uploadMetadata.properties(),
                batch,
                now,
                uploadMetadata.traceparent());
    }
}
