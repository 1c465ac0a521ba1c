package dev.cloakroom.sql.payload;

import dev.cloakroom.protocol.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.IOFunction;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Records how payloads are encrypted: with which key, and where their parts begin. */
public final class EncryptionDao {
    private final Jdbi direct;

    public EncryptionDao(Jdbi direct) {
        this.direct = direct;
    }

    /** The start of a part of an encrypted payload, in the plaintext and in the stored bytes. */
    public record PartStart(long position, long storedPosition) {
        public static final PartStart FIRST = new PartStart(0, 0);
    }

    /**
     * One part of a payload.
     *
     * @param key null if the payload is plain
     * @param next null for the last part
     */
    public record StoredPart(
            @Nullable String key, PartStart start, @Nullable PartStart next) {}

    /** How many payloads and drafts of a store need a key. The key is null for the plain ones. */
    public record KeyUse(@Nullable String key, long payloads) {}

    /** Returns the part that contains a position of the plaintext, or empty if the catalog has no such payload. */
    public Optional<StoredPart> partAt(UUID payload, long position) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT encryption_key, part.position, part.stored_position, next.position, next.stored_position
                        FROM cloakroom.payload p
                        LEFT JOIN LATERAL (SELECT * FROM cloakroom.encrypted_part WHERE payload = p.id AND position <= :position
                                           ORDER BY position DESC LIMIT 1) part ON TRUE
                        LEFT JOIN LATERAL (SELECT * FROM cloakroom.encrypted_part WHERE payload = p.id AND position > :position
                                           ORDER BY position LIMIT 1) next ON TRUE
                        WHERE p.id = :id""")
                .bind("id", payload)
                .bind("position", position)
                .map((row, context) -> new StoredPart(
                        row.getString(1),
                        new PartStart(row.getLong(2), row.getLong(3)),
                        row.getObject(4) == null ? null : new PartStart(row.getLong(4), row.getLong(5))))
                .findOne());
    }

    public void addPart(UUID payload, PartStart start) {
        direct.useHandle(handle -> handle.execute(
                "INSERT INTO cloakroom.encrypted_part VALUES (?, ?, ?)",
                payload,
                start.position(),
                start.storedPosition()));
    }

    /** Deletes the parts that start at or after a position. */
    public void deletePartsFrom(UUID payload, long position) {
        direct.useHandle(handle -> handle.execute(
                "DELETE FROM cloakroom.encrypted_part WHERE payload = ? AND position >= ?", payload, position));
    }

    /** Counts a store's payloads and drafts by their key. A running backup may still need a released payload. */
    public List<KeyUse> keysInUse(String store) {
        return direct.withHandle(handle -> handle.select("""
                        SELECT encryption_key, count(*) FROM cloakroom.payload WHERE store = ? AND (state != 'released' OR EXISTS (SELECT FROM cloakroom.backup))
                        GROUP BY encryption_key ORDER BY encryption_key""", store)
                .map((row, context) -> new KeyUse(row.getString(1), row.getLong(2)))
                .list());
    }

    /** The keys that a node has for a store, and the one with which it encrypts. */
    public record NodeKeys(String primary, List<String> names) {}

    /** Another node's keys. A node that is not active may be dead, or only cut off from the database. */
    public record OtherNode(String name, boolean isActive, NodeKeys keys) {}

    /**
     * Records a node's keys for a store. Only one node does this at a time.
     *
     * @param choice gets the keys of the other nodes
     */
    public NodeKeys recordNodeKeys(String instanceId, String store, IOFunction<List<OtherNode>, NodeKeys> choice)
            throws IOException {
        String label = "keys of " + store;
        return direct.inTransaction(handle -> {
            handle.execute("SELECT FROM cloakroom.catalog FOR UPDATE");
            NodeKeys own = choice.apply(handle.select("""
                SELECT name, sees ->> ? AS keys, seen_at > now() - INTERVAL '20 seconds' AS is_active FROM cloakroom.node
                WHERE life != ? AND sees ->> ? IS NOT NULL""", label, instanceId, label)
                    .map((row, context) -> new OtherNode(
                            row.getString("name"),
                            row.getBoolean("is_active"),
                            Json.read(row.getString("keys"), NodeKeys.class)))
                    .list());
            handle.execute(
                    "UPDATE cloakroom.node SET sees = sees || jsonb_build_object(CAST(? AS text), CAST(? AS text)) WHERE life = ?",
                    label,
                    Json.write(own),
                    instanceId);
            return own;
        });
    }
}
