package dev.cloakroom.routes.receive;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.State;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Envelope;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.sql.Ids;
import dev.cloakroom.sql.Sums;
import dev.cloakroom.sql.Whole;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Makes messages of the drafts of one batch, if the thread's transaction commits. */
final class Admission {
    private final Services services;
    private final UUID batch;

    /** The messages that each outlet wants, in their order. */
    private final Map<String, List<UUID>> wanted = new LinkedHashMap<>();

    private Admission(Services services, UUID batch) {
        this.services = services;
        this.batch = batch;
    }

    /** Returns the placeholders to publish. */
    static List<Publication> of(List<Whole> drafts, UUID batch, Services services) throws IOException {
        Admission admission = new Admission(services, batch);
        for (Whole draft : drafts) {
            admission.add(draft);
        }
        List<Publication> placeholders = new ArrayList<>();
        admission.wanted.forEach((outlet, messages) -> placeholders.addAll(admission.owe(outlet, messages)));
        return placeholders;
    }

    private void add(Whole whole) throws IOException {
        UUID id = whole.id();
        Envelope envelope = whole.envelope();
        Sums sums = whole.sums();
        services.staging().enlist(whole.draft(), sums.size());
        Facts facts = new Facts(
                id,
                envelope.inbox(),
                requireNonNullElse(envelope.name(), id.toString()),
                envelope.sender(),
                sums.size(),
                sums.sha256(),
                sums.crc32c(),
                envelope.contentType(),
                envelope.properties(),
                batch,
                services.now());
        List<String> outlets = envelope.publish() ? services.outlets().wanting(facts) : List.of();
        State withoutDelivery = envelope.publish() ? State.SUSPENDED : State.HELD;
        services.catalog().messages().add(facts, envelope.keep(), outlets.isEmpty() ? withoutDelivery : null);
        outlets.forEach(outlet ->
                wanted.computeIfAbsent(outlet, first -> new ArrayList<>()).add(id));

        services.tell(Step.RECEIVED
                .of(
                        facts,
                        "Inbox " + facts.inbox() + " has staged " + Json.write(facts.name()) + " in store "
                                + whole.draft().store() + ".")
                .actor(facts.sender())
                .elapsedMs(0L)
                .begunAt(Ids.timeOf(id))
                .counts(Map.of("bytes", facts.size())));
        if (envelope.publish() && outlets.isEmpty()) {
            services.tell(Step.unwanted(facts));
        }
    }

    /** At an ordered outlet only the first gets its placeholder now. The notifier publishes each of the others. */
    private List<Publication> owe(String outlet, List<UUID> messages) {
        boolean inLine = messages.size() > 1
                && services.outlets().of(outlet).orElseThrow().ordered();
        List<Publication> placeholders = new ArrayList<>();
        for (int place = 0; place < messages.size(); place++) {
            Due due = services.catalog().deliveries().add(messages.get(place), outlet, services.now());
            if (inLine) {
                services.catalog().lines().join(due.turn().deliveryId(), batch, place);
            }
            if (!inLine || place == 0) {
                placeholders.add(services.placeholder(due));
            }
        }
        return placeholders;
    }
}
