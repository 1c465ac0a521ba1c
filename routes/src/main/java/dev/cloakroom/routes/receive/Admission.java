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

/** Makes messages of drafts, if the thread's transaction commits. However many they are, that takes a few statements. */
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

    /** Returns the placeholders to publish. */
    static List<Publication> of(List<Reception> receptions, Services services) throws IOException {
        Admission admission = new Admission(services);
        for (Reception reception : receptions) {
            reception.admitted(admission.add(reception.record()));
        }
        if (!admission.drafts.isEmpty()) {
            services.staging().enlist(admission.drafts);
            services.catalog().arrivals().add(admission.arrivals);
        }
        return admission.placeholders;
    }

    private List<Message> add(Reception.Batch batch) {
        Map<String, Integer> lineLengths = new HashMap<>();
        List<Message> messages = new ArrayList<>();
        for (Whole whole : batch.drafts()) {
            Facts facts = facts(whole, batch.id());
            services.tell(Step.RECEIVED
                    .of(
                            facts,
                            "Inbox " + facts.inbox() + " has staged " + Json.write(facts.name()) + " in store "
                                    + whole.draft().store() + ".")
                    .actor(facts.sender())
                    .elapsedMs(0L)
                    .begunAt(Ids.timeOf(facts.id()))
                    .counts(Map.of("bytes", facts.size())));
            List<Arrivals.Owed> deliveries = new ArrayList<>();
            for (String outlet : whole.envelope().publish() ? outlets.wanting(facts) : List.<String>of()) {
                boolean inLine = batch.drafts().size() > 1
                        && outlets.of(outlet).orElseThrow().ordered();
                deliveries.add(owe(
                        facts,
                        outlet,
                        inLine ? Integer.valueOf(lineLengths.merge(outlet, 1, Integer::sum) - 1) : null));
            }
            Arrivals.Arrival arrival = new Arrivals.Arrival(
                    facts, whole.envelope().keep(), !whole.envelope().publish(), deliveries);
            if (arrival.state() == State.SUSPENDED) {
                services.tell(Step.unwanted(facts));
            }
            drafts.add(whole);
            arrivals.add(arrival);
            messages.add(arrival.message());
        }
        return messages;
    }

    /** In a line only the first gets its placeholder now. The notifier publishes each of the others. */
    private Arrivals.Owed owe(Facts message, String outlet, @Nullable Integer place) {
        UUID id = Ids.next();
        if (place == null || place == 0) {
            placeholders.add(services.placeholder(new Due(outlet, new Turn(message.id(), id, 1), null))
                    .forSize(message.size()));
        }
        return new Arrivals.Owed(id, outlet, place);
    }

    private Facts facts(Whole whole, UUID batch) {
        Envelope envelope = whole.envelope();
        Sums sums = whole.sums();
        return new Facts(
                whole.id(),
                envelope.inbox(),
                requireNonNullElse(envelope.name(), whole.id().toString()),
                envelope.sender(),
                sums.size(),
                sums.sha256(),
                sums.crc32c(),
                envelope.contentType(),
                envelope.properties(),
                batch,
                now,
                envelope.traceparent());
    }
}
