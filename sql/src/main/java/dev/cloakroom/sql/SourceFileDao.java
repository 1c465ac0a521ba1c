package dev.cloakroom.sql;

import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** The files that inboxes have fetched, and that are still at their sources. */
public final class SourceFileDao {
    private static final int PAGE_SIZE = 100;

    private final Jdbi direct;

    SourceFileDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * One version of a file.
     *
     * @param source identifies the server and the account, and contains no secret
     */
    public record SourceFile(String inbox, String source, String path, FileVersion version) {}

    /**
     * A received file that must still be removed from its source.
     *
     * @param sha256 the digest of the bytes that were received
     * @param moveTo where to move the file, or null to delete it
     */
    public record Removal(
            UUID id,
            SourceFile file,
            String sha256,
            @Nullable String moveTo) {}

    /** Records a received file that stays at its source. Replaces the record of its earlier version. */
    public void keep(SourceFile file) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.source_file VALUES (:inbox, :source, :path, :version.size, :version.modified)
                        ON CONFLICT (inbox, source, path) DO UPDATE SET size = excluded.size, modified = excluded.modified""").bindMethods(file).execute());
    }

    public boolean isKept(SourceFile file) {
        return exists("source_file", file);
    }

    /** Adds a removal, or replaces its digest. */
    public void save(Removal removal) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.source_removal
                        VALUES (:id, :file.inbox, :file.source, :file.path, :file.version.size, :file.version.modified,
                                :sha256, :moveTo)
                        ON CONFLICT (id) DO UPDATE SET sha256 = excluded.sha256""").bindMethods(removal).execute());
    }

    public boolean awaitsRemoval(SourceFile file) {
        return exists("source_removal", file);
    }

    public boolean hasRemoval(UUID id) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.source_removal WHERE id = ?)", id)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** Returns a random page of removals, so that those which always fail do not block the others. */
    public List<Removal> removals(String inbox, String source) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.source_removal WHERE inbox = ? AND source = ? ORDER BY random() LIMIT ?",
                        inbox,
                        source,
                        PAGE_SIZE)
                .map((row, context) -> new Removal(
                        RowMappers.id(row, "id"),
                        new SourceFile(
                                inbox,
                                source,
                                row.getString("path"),
                                new FileVersion(row.getLong("size"), row.getLong("modified"))),
                        row.getString("sha256"),
                        row.getString("move_to")))
                .list());
    }

    public void delete(Removal removal) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.source_removal WHERE id = ?", removal.id()));
    }

    private boolean exists(String table, SourceFile file) {
        return direct.withHandle(handle -> handle.createQuery("""
                        SELECT EXISTS (SELECT FROM cloakroom.<table>
                                       WHERE inbox = :inbox AND source = :source AND path = :path
                                         AND size = :version.size AND modified = :version.modified)""")
                .define("table", table)
                .bindMethods(file)
                .mapTo(Boolean.class)
                .one());
    }
}
