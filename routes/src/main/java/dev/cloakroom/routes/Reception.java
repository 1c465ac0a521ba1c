package dev.cloakroom.routes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.sql.Facts;
import dev.cloakroom.staging.Checksums;
import dev.cloakroom.staging.Staging;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** The steps of one upload. Closing it deletes the draft, unless that was committed. */
final class Reception implements AutoCloseable {
    private final Services services;
    private final Upload upload;
    private final Inbox inbox;
    private Staging.@Nullable Written draft;
    private List<String> outlets = List.of();
    private @Nullable Message message;

    Reception(Services services, Upload upload) {
        this.services = services;
        this.upload = upload;
        this.inbox = upload.inbox();
    }

    /** Takes as long as the sender does, so no transaction is open. */
    void writeDraft() throws IOException {
        draft = services.staging().write(inbox.store(), limitedBody(), inbox.sha256());
    }

    /** Makes the draft a message, if the thread's transaction commits. */
    void record() throws IOException {
        Staging.Written written = requireNonNull(draft);
        written.enlist();
        UUID id = written.id();
        Checksums.Result found = written.checksums();
        Facts facts = new Facts(
                id,
                inbox.name(),
                requireNonNullElse(upload.name(), id.toString()),
                upload.sender(),
                found.size(),
                found.sha256(),
                found.crc32c(),
                upload.contentType(),
                upload.properties(),
                id,
                services.now());
        outlets = inbox.publish() ? services.outlets().wanting(facts) : List.of();
        State withoutDelivery = inbox.publish() ? State.SUSPENDED : State.HELD;
        services.catalog().messages().add(facts, inbox.keep(), outlets.isEmpty() ? withoutDelivery : null);
        services.tell(
                Step.Kind.RECEIVED,
                id,
                facts.size() + " bytes named " + Json.write(facts.name()) + " are staged in store " + inbox.store());
    }

    /** Adds a delivery for each outlet that wants the message, and returns their placeholders. */
    List<Publication> owe() {
        UUID id = requireNonNull(draft).id();
        List<Publication> placeholders = services.owe(id, outlets);
        if (inbox.publish() && outlets.isEmpty()) {
            services.tell(Step.Kind.SUSPENDED, id, "because no outlet's filter takes it");
        }
        message = services.catalog().messages().findInTransaction(id).orElseThrow();
        return placeholders;
    }

    /** The message as it was committed. */
    Message message() {
        return requireNonNull(message);
    }

    @Override
    public void close() {
        if (draft != null) {
            draft.close();
        }
    }

    private InputStream limitedBody() {
        return new ProxyInputStream(upload.body()) {
            private long size;

            @Override
            protected void afterRead(int count) {
                size += Math.max(count, 0);
                inbox.requireFits(size);
            }
        };
    }
}
