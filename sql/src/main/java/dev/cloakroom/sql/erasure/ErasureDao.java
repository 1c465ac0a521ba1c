package dev.cloakroom.sql.erasure;

import dev.cloakroom.protocol.ErasureRequest;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.delivery.DeliveryMaintenance;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Jdbi;

/** Removes names, senders, properties and texts. The rows stay, so that counts and the order of deliveries remain right. */
public final class ErasureDao {
    private static final String EVENTS =
            " message_id = ANY (:ids) AND topic != 'cloakroom.audit' AND text != 'Erased.' ";

    private static final String UPLOADS = """
             (CAST(:sender AS text) IS NULL OR envelope ->> 'sender' = :sender) AND envelope -> 'properties' @> CAST(:properties AS jsonb)
            """;

    private final Jdbi direct;
    private final Jdbi transactional;

    public ErasureDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * Removes the details of messages that have no claim left. Requires the current thread's transaction and the messages' locks.
     *
     * @param keptKeyPrefix the prefix of the upload keys that their owner deletes. They hold no name
     */
    public void eraseMessages(List<UUID> ids, String keptKeyPrefix) {
        transactional.useHandle(handle -> new DeliveryMaintenance(handle).eraseTexts(ids));
        transactional.useHandle(handle -> Stream.of("""
                        UPDATE cloakroom.message
                        SET name = 'erased', sender = NULL, properties = '{}', sha256 = NULL,
                            crc32c = CASE WHEN id IN (SELECT id FROM cloakroom.payload WHERE id = ANY (:ids) AND state = 'staged')
                                          THEN crc32c ELSE '00000000' END,
                            content_type = 'application/octet-stream', traceparent = NULL, tracestate = NULL
                        WHERE id = ANY (:ids)""", """
                        UPDATE cloakroom.delivered_file SET name = 'erased', digest = NULL
                        WHERE delivery IN (SELECT id FROM cloakroom.delivery WHERE message = ANY (:ids))
                           OR position IN (SELECT sequence_number FROM cloakroom.message WHERE id = ANY (:ids))""", """
                UPDATE cloakroom.reference SET token = NULL WHERE message = ANY (:ids)""", """
                DELETE FROM cloakroom.upload WHERE id = ANY (:ids) AND starts_with(key, :kept) IS NOT TRUE""", """
                        UPDATE cloakroom.upload
                        SET envelope = envelope || '{"name": "erased", "sender": null, "properties": {}}', sha256 = NULL, received_sha256 = NULL
                        WHERE id = ANY (:ids)""")
                .forEach(statement -> handle.createUpdate(statement)
                        .bindArray("ids", UUID.class, ids)
                        .bind("kept", keptKeyPrefix)
                        .execute()));
    }

    /** Removes the texts of the events of these messages or uploads, and returns their number. Requires the current thread's transaction. */
    public long eraseEvents(List<UUID> ids) {
        return transactional.withHandle(handle -> handle.createUpdate(
                        "UPDATE cloakroom.event SET text = 'Erased.', answer = NULL, actor = NULL WHERE" + EVENTS)
                .bindArray("ids", UUID.class, ids)
                .execute());
    }

    public long countEvents(List<UUID> ids) {
        return direct.withHandle(handle -> handle.createQuery("SELECT count(*) FROM cloakroom.event WHERE" + EVENTS)
                .bindArray("ids", UUID.class, ids)
                .mapTo(Long.class)
                .one());
    }

    /** Passes on the ids under which the journal has a sender's refused and cancelled uploads, and its messages whose record has expired. */
    public void forEachPageOnlyInJournal(String sender, int pageSize, Consumer<List<UUID>> action) {
        direct.useTransaction(handle -> handle.createQuery("""
                SELECT DISTINCT message_id FROM cloakroom.event
                WHERE step IN ('received', 'refused', 'upload-cancelled') AND message_id IS NOT NULL
                  AND (actor = :sender OR (step = 'upload-cancelled' AND strpos(text, :cancelledByAnother) > 0))
                  AND topic IN ('cloakroom.message', 'cloakroom.node')
                  AND NOT EXISTS (SELECT FROM cloakroom.message WHERE id = message_id)""")
                .bind("sender", sender)
                .bind("cancelledByAnother", " from " + Json.write(sender) + " to inbox ")
                .setFetchSize(pageSize)
                .mapTo(UUID.class)
                .useIterator(ids -> {
                    while (ids.hasNext()) {
                        List<UUID> page = new ArrayList<>();
                        while (ids.hasNext() && page.size() < pageSize) {
                            page.add(ids.next());
                        }
                        action.accept(page);
                    }
                }));
    }

    /** Returns the matching uploads that are unfinished, and belong to no client transaction. */
    public List<UUID> findUnfinishedUploads(ErasureRequest request) {
        return findUploads(request, "expires_at IS NOT NULL AND transaction IS NULL");
    }

    /** Returns the matching uploads that wait for a client's transaction. */
    public List<UUID> findUploadsInTransactions(ErasureRequest request) {
        return findUploads(
                request,
                "transaction IN (SELECT id FROM cloakroom.client_transaction WHERE state IN ('open', 'prepared'))");
    }

    /** Counts the payloads of all erased messages, and the drafts with these ids, whose bytes may still be in a store. */
    public long countUndeleted(List<UUID> ids) {
        return direct.withHandle(handle -> handle.createQuery("""
                SELECT count(*) FROM (
                    SELECT id FROM cloakroom.payload WHERE id = ANY (:ids)
                    UNION SELECT id FROM cloakroom.payload p JOIN cloakroom.message m USING (id)
                    WHERE p.state = 'released' AND m.name = 'erased' AND m.sender IS NULL) undeleted""")
                .bindArray("ids", UUID.class, ids)
                .mapTo(Long.class)
                .one());
    }

    private List<UUID> findUploads(ErasureRequest request, String condition) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT id FROM cloakroom.upload WHERE " + condition + " AND" + UPLOADS)
                        .bind("sender", request.sender())
                        .bind("properties", Json.write(request.properties()))
                        .mapTo(UUID.class)
                        .list());
    }

    /** Returns those of the payloads that have not been released. */
    public List<UUID> filterStaged(List<UUID> ids) {
        return direct.withHandle(handle -> handle.createQuery(
                        "SELECT id FROM cloakroom.payload WHERE id = ANY (:ids) AND state = 'staged'")
                .bindArray("ids", UUID.class, ids)
                .mapTo(UUID.class)
                .list());
    }
}
