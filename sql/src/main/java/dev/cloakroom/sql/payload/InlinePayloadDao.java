package dev.cloakroom.sql.payload;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.argument.Argument;
import org.jspecify.annotations.Nullable;

/** Keeps the bytes of small payloads in the catalog. They are deleted together with the payload's row. */
public final class InlinePayloadDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public InlinePayloadDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * A payload to add.
     *
     * @param stored its bytes, which are encrypted if its store is
     * @param hasDraftRow whether {@link DraftDao} has recorded it. The caller then stages that row
     */
    public record NewPayload(
            PayloadDao.Location location, @Nullable String token, long size, ByteBuffer stored, boolean hasDraftRow) {}

    /**
     * Adds payloads in the current thread's transaction. Their new rows are invisible until it commits, so it takes an
     * advisory lock for each, which {@link DraftDao#isBeingCommitted} looks for.
     */
    public void addAll(List<NewPayload> payloads) {
        byte[][] bytes =
                payloads.stream().map(payload -> payload.stored().array()).toArray(byte[][]::new);
        Argument binaryArray = (position, statement, context) -> statement.setObject(position, bytes);
        transactional.useHandle(handle -> handle.createUpdate("""
                        WITH staged AS (
                            INSERT INTO cloakroom.payload (id, store, token, state, size)
                            SELECT id, store, token, 'staged', size
                            FROM unnest(:ids, :stores, :tokens, :sizes, :hasDraftRows) p (id, store, token, size, has_draft_row)
                            WHERE NOT has_draft_row AND pg_advisory_xact_lock(uuid_hash_extended(id, 0)) IS NOT NULL)
                        INSERT INTO cloakroom.inline_payload SELECT unnest(:ids), unnest(CAST(:bytes AS bytea[]))""")
                .bindArray(
                        "ids",
                        UUID.class,
                        payloads.stream()
                                .map(payload -> payload.location().id())
                                .toList())
                .bindArray(
                        "stores",
                        String.class,
                        payloads.stream()
                                .map(payload -> payload.location().store())
                                .toList())
                .bindArray(
                        "tokens",
                        String.class,
                        payloads.stream().map(NewPayload::token).toList())
                .bindArray(
                        "sizes",
                        Long.class,
                        payloads.stream().map(NewPayload::size).toList())
                .bindArray(
                        "hasDraftRows",
                        Boolean.class,
                        payloads.stream().map(NewPayload::hasDraftRow).toList())
                .bind("bytes", binaryArray)
                .execute());
    }

    /** Returns the payload's stored bytes, or empty if it is not inline. */
    public Optional<byte[]> read(UUID id) {
        return direct.withHandle(handle -> handle.select("SELECT bytes FROM cloakroom.inline_payload WHERE id = ?", id)
                .map((row, context) -> row.getBytes(1))
                .findOne());
    }

    /** Returns the bytes that the table takes on the disk, including those that a vacuum has not yet returned. */
    public long tableSize() {
        return direct.withHandle(handle -> handle.select("SELECT pg_total_relation_size('cloakroom.inline_payload')")
                .mapTo(Long.class)
                .one());
    }

    /** Returns those of the payloads that are inline. */
    public Set<UUID> filterInline(List<UUID> ids) {
        return direct.withHandle(
                handle -> handle.createQuery("SELECT id FROM cloakroom.inline_payload WHERE id = ANY (:ids)")
                        .bindArray("ids", UUID.class, ids)
                        .mapTo(UUID.class)
                        .set());
    }
}
