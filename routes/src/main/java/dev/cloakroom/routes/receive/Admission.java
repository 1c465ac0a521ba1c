package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.routes.policy.Policies;
import dev.cloakroom.sql.Arrivals;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Turn;
import dev.cloakroom.sql.Whole;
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
final class Admission {
    private final Services services;
    private final Instant now;
    private final Policies outlets;
    private final List<Whole> drafts = new ArrayList<>();
    private final List<Arrivals.Arrival> arrivals = new ArrayList<>();
    private final List<Publication> placeholders = new ArrayList<>();

    private Admission(Services services) {
        this.services = services;
        this.now = services.now();
        this.outlets = services.outlets();
    }

    /** Records the uploads, creates their messages and deliveries, and returns the placeholders to publish. */
    static List<Publication> of(List<Reception> operations, Services services) throws IOException {
        Admission committer = new Admission(services);
        for (Reception operation : operations) {
            operation.admitted(committer.add(operation.record()));
        }
        if (!committer.drafts.isEmpty()) {
            services.staging().enlist(committer.drafts);
            services.catalog().arrivals().add(committer.arrivals);
        }
        return committer.placeholders;
    }

    private List<Message> add(Reception.Batch batch) {
        Map<String, Integer> orderedCounts = new HashMap<>();
        List<Message> messages = new ArrayList<>();
        for (Whole completed : batch.drafts()) {
            Facts message = metadataOf(completed, batch.id());
            services.tell(Step.RECEIVED
                    .of(
                            message,
                            "Inbox " + message.inbox() + " has staged " + Json.write(message.name()) + " in store "
                                    + completed.draft().store() + ".")
                    .actor(message.sender())
                    .elapsedMs(0L)
                    .begunAt(Ids.timeOf(message.id()))
                    .counts(Map.of("bytes", message.size())));
            List<Arrivals.Owed> deliveries = new ArrayList<>();
            for (String outlet : completed.envelope().publish() ? outlets.wanting(message) : List.<String>of()) {
                boolean isOrdered = batch.drafts().size() > 1
                        && outlets.of(outlet).orElseThrow().ordered();
                deliveries.add(createDelivery(
                        message,
                        outlet,
                        isOrdered ? Integer.valueOf(orderedCounts.merge(outlet, 1, Integer::sum) - 1) : null));
            }
            Arrivals.Arrival arrival = new Arrivals.Arrival(
                    message, completed.envelope().keep(), !completed.envelope().publish(), deliveries);
            if (arrival.state() == State.SUSPENDED) {
                services.tell(Step.unwanted(message));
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
    private Arrivals.Owed createDelivery(Facts message, String outlet, @Nullable Integer position) {
        UUID id = Ids.next();
        if (position == null || position == 0) {
            placeholders.add(services.placeholder(new Due(outlet, new Turn(message.id(), id, 1), null))
                    .forSize(message.size()));
        }
        return new Arrivals.Owed(id, outlet, position);
    }

    private Facts metadataOf(Whole completed, UUID batch) {
        Envelope uploadMetadata = completed.envelope();
        Sums digest = completed.sums();
        return new Facts(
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
