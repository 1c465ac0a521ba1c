package dev.cloakroom.sql.upload;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.sql.jdbc.Columns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/**
 * Finds and changes uploads by the file names that an SFTP client knows them by. The name is in the upload's key, and
 * stays there after the commit, so that the client still sees its file.
 */
public final class SenderFileDao {
    /** A sender's own key never has a line break, and a key derived from one has a digit after it. */
    private static final String KEY_PREFIX = "sftp\n/";

    /** The condition of an index, so it cannot be a parameter. */
    private static final String IS_FILE = "starts_with(key, E'sftp\\n/')";

    private static final String SELECT =
            "SELECT id, key, received, length, size, modified_at FROM cloakroom.upload WHERE inbox = :inbox AND token = :token";

    private final Jdbi direct;
    private final Jdbi transactional;

    /** One name in one token's view of an inbox. */
    public record FileName(String inbox, String token, String name) {
        public String key() {
            return KEY_PREFIX + name;
        }
    }

    /** How far an upload has come. */
    public enum Progress {
        /** It is being written, or its connection was lost. */
        INCOMPLETE,
        /** It was closed under a temporary name, and waits for its rename. */
        CLOSED,
        COMMITTED
    }

    /** An upload as its sender sees it. The size is that of the sender's bytes that are on stable storage. */
    public record SenderFile(UUID id, String name, long size, Instant modifiedAt, Progress progress) {}

    public SenderFileDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    public Optional<SenderFile> find(FileName file) {
        return direct.withHandle(handle -> handle.createQuery(SELECT + " AND key = :key")
                .bindMethods(file)
                .map((row, context) -> senderFile(row))
                .findOne());
    }

    /** Returns a page of a token's files in an inbox, newest first. */
    public List<SenderFile> list(String inbox, String token, UUID before, int limit) {
        return direct.withHandle(handle -> handle.createQuery(
                        SELECT + " AND " + IS_FILE + " AND id < :before ORDER BY id DESC LIMIT :limit")
                .bind("inbox", inbox)
                .bind("token", token)
                .bind("before", before)
                .bind("limit", limit)
                .map((row, context) -> senderFile(row))
                .list());
    }

    /** Frees a name. An unfinished upload is discarded, and a committed one keeps its messages. */
    public void remove(FileName file) {
        direct.useHandle(handle -> handle.createUpdate("""
                        WITH discarded AS (DELETE FROM cloakroom.upload WHERE inbox = :inbox AND token = :token AND key = :key AND size IS NULL)
                        UPDATE cloakroom.upload SET key = NULL WHERE inbox = :inbox AND token = :token AND key = :key AND size IS NOT NULL""").bindMethods(file).execute());
    }

    /** Gives an unfinished upload a free name, in the current thread's transaction. Returns false if it is gone or the name is taken. */
    public boolean rename(UUID upload, FileName to) {
        return 1
                == transactional.withHandle(handle -> handle.createUpdate("""
                        UPDATE cloakroom.upload SET key = :key, envelope = jsonb_set(envelope, '{name}', to_jsonb(CAST(:name AS text)))
                        WHERE id = :id AND size IS NULL
                          AND NOT EXISTS (SELECT FROM cloakroom.upload WHERE inbox = :inbox AND token = :token AND key = :key)""")
                        .bind("id", upload)
                        .bindMethods(to)
                        .execute());
    }

    public void setModifiedAt(UUID upload, Instant time) {
        direct.useHandle(
                handle -> handle.execute("UPDATE cloakroom.upload SET modified_at = ? WHERE id = ?", time, upload));
    }

    /** Returns the files that have waited for their rename since before the given time, oldest first. */
    public List<FileName> findUnrenamed(Instant startedBefore, int limit) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT inbox, token, key FROM cloakroom.upload
                        WHERE expires_at IS NOT NULL AND length IS NOT NULL AND starts_with(key, :prefix) AND id < :id ORDER BY id LIMIT :limit""")
                .bind("prefix", KEY_PREFIX)
                .bind("id", new UUID(startedBefore.toEpochMilli() << 16, 0))
                .bind("limit", limit)
                .map((row, context) -> new FileName(row.getString("inbox"), row.getString("token"), name(row)))
                .list());
    }

    private static SenderFile senderFile(ResultSet row) throws SQLException {
        UUID id = Columns.id(row, "id");
        Progress unfinished = row.getObject("length") == null ? Progress.INCOMPLETE : Progress.CLOSED;
        return new SenderFile(
                id,
                name(row),
                row.getLong("received"),
                requireNonNullElse(Columns.optionalInstant(row, "modified_at"), Ids.timeOf(id)),
                row.getObject("size") == null ? unfinished : Progress.COMMITTED);
    }

    private static String name(ResultSet row) throws SQLException {
        return row.getString("key").substring(KEY_PREFIX.length());
    }
}
