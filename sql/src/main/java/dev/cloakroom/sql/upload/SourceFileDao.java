package dev.cloakroom.sql.upload;

import dev.cloakroom.spi.source.FetchedFiles;
import dev.cloakroom.spi.source.FileVersion;
import dev.cloakroom.sql.jdbc.Columns;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Keeps the records of {@link FetchedFiles} in the catalog. */
public final class SourceFileDao implements FetchedFiles {
    private static final int PAGE_SIZE = 100;

    private final Jdbi direct;

    public SourceFileDao(Jdbi direct) {
        this.direct = direct;
    }

    @Override
    public void keep(SourceFile file) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.source_file VALUES (:inbox, :source, :path, :version.size, :version.modified)
                        ON CONFLICT (inbox, source, path) DO UPDATE SET size = excluded.size, modified = excluded.modified""").bindMethods(file).execute());
    }

    @Override
    public boolean isKept(SourceFile file) {
        return exists("source_file", file);
    }

    @Override
    public void save(Removal removal) {
        direct.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.source_removal
                        VALUES (:id, :file.inbox, :file.source, :file.path, :file.version.size, :file.version.modified,
                                :sha256, :moveTo)
                        ON CONFLICT (id) DO UPDATE SET sha256 = excluded.sha256""").bindMethods(removal).execute());
    }

    @Override
    public boolean awaitsRemoval(SourceFile file) {
        return exists("source_removal", file);
    }

    @Override
    public boolean hasRemoval(UUID id) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.source_removal WHERE id = ?)", id)
                        .mapTo(Boolean.class)
                        .one());
    }

    @Override
    public List<Removal> removals(String inbox, String source) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.source_removal WHERE inbox = ? AND source = ? ORDER BY random() LIMIT ?",
                        inbox,
                        source,
                        PAGE_SIZE)
                .map((row, context) -> new Removal(
                        Columns.id(row, "id"),
                        new SourceFile(
                                inbox,
                                source,
                                row.getString("path"),
                                new FileVersion(row.getLong("size"), row.getLong("modified"))),
                        row.getString("sha256"),
                        row.getString("move_to")))
                .list());
    }

    @Override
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
