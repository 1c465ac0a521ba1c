package dev.cloakroom.sql.upload;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.jdbc.Columns;
import dev.cloakroom.sql.payload.CompletedDraft;
import dev.cloakroom.sql.payload.ContentDigest;
import dev.cloakroom.sql.payload.PayloadDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * Stores the uploads that have a key, a URL or a client transaction. A row keeps its drafts alive while it waits for
 * the sender or the transaction. It is deleted when its drafts are released, and otherwise together with its message.
 */
public final class UploadDao {
    private final Jdbi direct;
    private final Jdbi transactional;

    public UploadDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    /**
     * Adds an upload whose drafts are already recorded, in the current thread's transaction. Returns false if its key
     * is taken.
     */
    public boolean add(UploadState upload) {
        UploadOptions options = upload.options();
        UploadOptions.Tus tus = requireNonNullElse(options.tus(), new UploadOptions.Tus(null, null, false, null));
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.upload (id, store, source, inbox, envelope, token, key, transaction, length,
                                                      declared_sha256, has_url, metadata, concat, sender_verifies,
                                                      repeats, expires_at)
                        VALUES (:id, :store, nullif(:source, :id), :inbox, CAST(:envelope AS jsonb), coalesce(:token, ''),
                                    :key, :transaction,
                                :length, :sha256, :hasUrl, :metadata, :concat, :senderVerifies, :repeats, :expiresAt)
                        ON CONFLICT DO NOTHING""")
                        .bindMethods(upload.draft())
                        .bindMethods(options)
                        .bindMethods(tus)
                        .bind("source", upload.source().id())
                        .bind("inbox", upload.metadata().inbox())
                        .bind("envelope", Json.write(upload.metadata()))
                        .bind("hasUrl", options.tus() != null)
                        .bindByType("expiresAt", upload.expiresAt(), Instant.class)
                        .execute());
    }

    /** Finds an upload. For the id of a confirmed repeat, returns the original upload. */
    public Optional<UploadState> find(UUID id) {
        return direct.withHandle(handle -> handle.select("""
                        SELECT * FROM cloakroom.upload
                        WHERE id = coalesce((SELECT original FROM cloakroom.upload_alias WHERE id = ?), ?)""", id, id)
                .map((row, context) -> uploadState(row))
                .findOne());
    }

    public Optional<UploadState> findByKey(String inbox, @Nullable String token, String key) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.upload WHERE inbox = ? AND token = ? AND key = ?",
                        inbox,
                        requireNonNullElse(token, ""),
                        key)
                .map((row, context) -> uploadState(row))
                .findOne());
    }

    /** Records that more bytes are durably stored. Returns false if the upload was abandoned in the meantime. */
    public boolean recordProgress(UUID id, ContentDigest received, @Nullable Long length, Instant expiresAt) {
        return 1
                == direct.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.upload
                        SET received = :size, received_crc32c = :crc32c, length = :length, expires_at = :expiresAt
                        WHERE id = :id AND size IS NULL AND received <= :size""")
                        .bind("id", id)
                        .bindMethods(received)
                        .bind("length", length)
                        .bind("expiresAt", expiresAt)
                        .execute());
    }

    /**
     * Records the upload's final size and checksums, in the current thread's transaction. Returns false if, in the
     * meantime, the upload was abandoned or a different digest was declared through another node.
     */
    public boolean finish(CompletedDraft completed, ContentDigest received) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.upload
                        SET received = :sent.size, received_crc32c = :sent.crc32c, received_sha256 = :sent.sha256,
                            length = :sent.size, size = :size, crc32c = :crc32c, sha256 = :sha256,
                            envelope = CAST(:envelope AS jsonb), expires_at = NULL
                        WHERE id = :id AND size IS NULL AND (declared_sha256 IS NULL OR declared_sha256 = :sent.sha256)""")
                        .bind("id", completed.id())
                        .bindMethods("sent", received)
                        .bindMethods(completed.digest())
                        .bind("envelope", Json.write(completed.metadata()))
                        .execute());
    }

    /**
     * Records the further drafts that steps have made of an upload, in the current thread's transaction. It locks them, so
     * that none is released meanwhile. Returns false if one has already been released.
     */
    public boolean addResults(UUID upload, List<CompletedDraft> results) {
        return results.isEmpty()
                || results.size()
                        == transactional.withHandle(handle -> handle.createUpdate("""
                        WITH result AS (
                            SELECT CAST(value -> 'draft' ->> 'id' AS uuid) AS id, value -> 'metadata' AS envelope, value -> 'digest' AS digest,
                                   CAST(value -> 'digest' ->> 'size' AS bigint) AS size, ordinality
                            FROM jsonb_array_elements(CAST(:results AS jsonb)) WITH ORDINALITY)
                        INSERT INTO cloakroom.upload (id, parent, position, ordinal, store, inbox, token, transaction, has_url, envelope,
                                                      length, received, size, crc32c, sha256)
                        OVERRIDING SYSTEM VALUE
                        SELECT r.id, u.id, u.position, r.ordinality, u.store, u.inbox, u.token, u.transaction, FALSE, r.envelope,
                               r.size, r.size, r.size, r.digest ->> 'crc32c', r.digest ->> 'sha256'
                        FROM cloakroom.upload u, result r,
                             LATERAL (SELECT FROM cloakroom.payload WHERE id = r.id AND state = 'draft' FOR UPDATE) draft
                        WHERE u.id = :id""")
                                .bind("id", upload)
                                .bind("results", Json.write(results))
                                .execute());
    }

    /** Returns the size of the metadata of a client transaction's finished uploads. Reads in the current thread's transaction. */
    public long metadataBytesIn(UUID transaction) {
        return transactional.withHandle(handle -> handle.select(
                        "SELECT coalesce(sum(octet_length(CAST(envelope AS text))), 0) FROM cloakroom.upload WHERE transaction = ? AND size IS NOT NULL",
                        transaction)
                .mapTo(Long.class)
                .one());
    }

    /** Returns the ids that {@link #addResults} has recorded, in order. */
    public List<UUID> findResults(UUID upload) {
        return direct.withHandle(
                handle -> handle.select("SELECT id FROM cloakroom.upload WHERE parent = ? ORDER BY ordinal", upload)
                        .mapTo(UUID.class)
                        .list());
    }

    /** Deletes an upload unless it is finished. This frees its key, and a background task later deletes its drafts. */
    public void abandon(UUID id) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.upload WHERE id = ? AND size IS NULL", id));
    }

    /**
     * Like {@link #abandon}, but in the current thread's transaction. Returns false if the upload is finished or
     * missing.
     *
     * @param offset the offset that the upload must have, or null for any
     */
    public boolean cancel(UUID id, @Nullable Long offset) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate(
                                "DELETE FROM cloakroom.upload WHERE id = :id AND size IS NULL AND received = coalesce(:offset, received)")
                        .bind("id", id)
                        .bind("offset", offset)
                        .execute());
    }

    /**
     * Makes the URL of a repeated upload an alias of the original. A background task later deletes the repeat's draft.
     * Returns false if either upload no longer exists.
     */
    public boolean confirmRepeat(UUID id) {
        return 1 == direct.withHandle(handle -> handle.execute("""
                WITH confirmed AS (DELETE FROM cloakroom.upload WHERE id = ? RETURNING id, repeats),
                original AS (
                    UPDATE cloakroom.upload SET has_url = TRUE WHERE id = (SELECT repeats FROM confirmed) RETURNING id)
                INSERT INTO cloakroom.upload_alias (id, original) SELECT confirmed.id, original.id FROM confirmed, original""", id));
    }

    /**
     * Removes a finished upload from its client transaction. Requires the current thread's transaction and the client
     * transaction's lock.
     */
    public void removeFromTransaction(UUID id) {
        transactional.useHandle(handle -> handle.execute("DELETE FROM cloakroom.upload WHERE id = ?", id));
    }

    /** Sets the digest that an unfinished upload must match. Returns false if it is finished or already has one. */
    public boolean declareSha256(UUID id, String sha256) {
        return 1
                == direct.withHandle(handle -> handle.execute(
                        "UPDATE cloakroom.upload SET declared_sha256 = ? WHERE id = ? AND size IS NULL AND declared_sha256 IS NULL",
                        sha256,
                        id));
    }

    /** Frees the key of a finished upload that has no token. Call this only when its sender will not repeat it. */
    public void freeKey(String inbox, String key) {
        direct.useHandle(handle -> handle.execute(
                "DELETE FROM cloakroom.upload WHERE inbox = ? AND token = '' AND key = ? AND size IS NOT NULL",
                inbox,
                key));
    }

    public void setHasUrl(UUID id, boolean hasUrl) {
        direct.useHandle(handle -> handle.execute("UPDATE cloakroom.upload SET has_url = ? WHERE id = ?", hasUrl, id));
    }

    /** Returns the finished uploads of a client transaction, in order. Reads in the current thread's transaction. */
    public List<CompletedDraft> findFinishedIn(UUID transaction) {
        return transactional.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.upload WHERE transaction = ? AND size IS NOT NULL ORDER BY position, ordinal",
                        transaction)
                .map((row, context) -> new CompletedDraft(
                        location(row, "id"),
                        metadata(row),
                        new ContentDigest(row.getLong("size"), row.getString("crc32c"), row.getString("sha256"))))
                .list());
    }

    private static UploadState uploadState(ResultSet row) throws SQLException {
        return new UploadState(
                location(row, "id"),
                location(row, row.getObject("source") == null ? "id" : "source"),
                metadata(row),
                new UploadOptions(
                        token(row),
                        row.getString("key"),
                        row.getObject("transaction", UUID.class),
                        row.getObject("length", Long.class),
                        row.getString("declared_sha256"),
                        row.getBoolean("has_url")
                                ? new UploadOptions.Tus(
                                        row.getString("metadata"),
                                        row.getString("concat"),
                                        row.getBoolean("sender_verifies"),
                                        row.getObject("repeats", UUID.class))
                                : null),
                new ContentDigest(
                        row.getLong("received"), row.getString("received_crc32c"), row.getString("received_sha256")),
                Columns.optionalInstant(row, "expires_at"),
                row.getObject("size") != null);
    }

    private static PayloadDao.Location location(ResultSet row, String column) throws SQLException {
        return new PayloadDao.Location(Columns.id(row, column), row.getString("store"));
    }

    private static UploadMetadata metadata(ResultSet row) throws SQLException {
        return Json.read(row.getString("envelope"), UploadMetadata.class);
    }

    /** Reads the name of a row's token, which is stored as an empty string if the node has no tokens. */
    static @Nullable String token(ResultSet row) throws SQLException {
        String token = row.getString("token");
        return token.isEmpty() ? null : token;
    }
}
