package dev.cloakroom.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.ReferencePage;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The API for {@linkplain Reference references}. Get it from {@link Cloakroom#references}. Applications need only the JMS
 * wrapper, which makes these calls for them. Every call is safe to repeat, and is retried during an outage.
 */
public final class ReferenceClient {
    private static final String PATH = "/v1/references";

    /** The node discards an upload that has received no data for this long. */
    private static final Duration UPLOAD_IDLE_TIMEOUT = Duration.ofHours(1);

    private final Transport transport;

    ReferenceClient(Transport transport) {
        this.transport = transport;
    }

    /** Uploads a payload, and commits it together with its first reference. The inbox must have {@code publish: false}. */
    public Reference add(UUID id, String inbox, Parcel parcel, NewReference details) throws IOException {
        UUID upload = new TransactionClient(transport)
                .open("reference:" + id, UPLOAD_IDLE_TIMEOUT)
                .id();
        try {
            new Uploader(transport, inbox, parcel, upload).upload();
            return post(id, "", Map.of("upload", upload.toString()), Json.write(details));
        } catch (IOException | RuntimeException e) {
            try {
                new TransactionClient(transport.withRetryTimeout(Duration.ZERO)).perform(upload, "rollback");
            } catch (IOException | ProblemException notRolledBack) {
                e.addSuppressed(notRolledBack);
            }
            throw e;
        }
    }

    /** Adds a reference to the payload of another reference. */
    public Reference addCopy(UUID id, UUID original, NewReference details) throws IOException {
        return post(id, "", Map.of("copyOf", original.toString()), Json.write(details));
    }

    /** Reports that the broker has the message. */
    public Reference confirm(UUID id) throws IOException {
        return post(id, "/confirm", Map.of(), "");
    }

    /** Reports that the message was certainly not sent. */
    public Reference cancel(UUID id) throws IOException {
        return post(id, "/cancel", Map.of(), "");
    }

    /**
     * Reports that the message was received. Call this before you acknowledge it.
     *
     * @param receipt a random id, which the later calls of this receiver repeat
     */
    public Reference receive(UUID id, UUID receipt) throws IOException {
        return post(id, "/receive", Map.of("receipt", receipt.toString()), "");
    }

    /** Reports that a received message was not acknowledged, so that the broker still has it. */
    public Reference giveBack(UUID id, UUID receipt) throws IOException {
        return post(id, "/return", Map.of("receipt", receipt.toString()), "");
    }

    /**
     * Reports that a received message is acknowledged, and that its payload is no longer needed.
     *
     * @param delay how much longer the reference keeps the payload
     * @param transaction if not null, the release takes effect only with the commit of this transaction
     */
    public Reference release(UUID id, UUID receipt, Duration delay, @Nullable UUID transaction) throws IOException {
        Map<String, String> query = Map.of("receipt", receipt.toString(), "delay", delay.toMillis() + "ms");
        return post(
                id,
                "/release",
                transaction == null ? query : Transport.with(query, "transaction", transaction.toString()),
                "");
    }

    /** Returns the current state of a reference. */
    public Reference find(UUID id) throws IOException {
        return transport.retry(() -> transport.get(PATH + "/" + id, Reference.class));
    }

    /** Returns a stream of the payload, like {@link Cloakroom#payload}. It connects at the first read. */
    public InputStream payload(Reference reference) {
        return new VerifyingPayloadStream(
                new ResumableDownload(
                        transport.endpoint(PATH + "/" + reference.id() + "/payload"), transport.backoff(failure -> {})),
                reference.size(),
                null,
                reference.crc32c());
    }

    /** Returns the references that keep a payload, oldest first, or only those that are {@linkplain Reference.Phase#isUnfinished unfinished}. */
    public List<Reference> list(boolean onlyUnfinished) throws IOException {
        List<Reference> all = new ArrayList<>();
        Map<String, String> query = Map.of("unfinished", Boolean.toString(onlyUnfinished), "limit", "1000");
        while (true) {
            String path = PATH + Transport.query(query);
            ReferencePage page = transport.retry(() -> transport.get(path, ReferencePage.class));
            all.addAll(page.items());
            if (page.next() == null) {
                all.sort(Comparator.comparing(Reference::createdAt));
                return all;
            }
            query = Transport.with(query, "after", page.next());
        }
    }

    /** For operators: records that the broker has the message of an unfinished reference, unless that has changed since it was read. */
    public Reference keep(UUID id, String confirmation) throws IOException {
        return post(id, "/keep", Map.of("confirm", confirmation), "");
    }

    /** For operators: ends a reference, unless it has changed since it was read. The last reference deletes the payload. */
    public Reference terminate(UUID id, String confirmation) throws IOException {
        return post(id, "/terminate", Map.of("confirm", confirmation), "");
    }

    private Reference post(UUID id, String action, Map<String, String> query, String json) throws IOException {
        return transport.retry(() -> transport.read(
                transport.post(
                        PATH + "/" + id + action + Transport.query(query),
                        Map.of("Content-Type", "application/json"),
                        HttpCall.CallBody.of(json.getBytes(UTF_8))),
                Reference.class));
    }
}
