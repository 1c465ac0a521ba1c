package dev.cloakroom.sql.upload;

import java.time.Instant;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;

/** Counts how often a node has crashed while it was reading a watched or fetched file. */
public final class SourceCrashCountDao {
    private final Jdbi direct;

    public SourceCrashCountDao(Jdbi direct) {
        this.direct = direct;
    }

    /** Records the start of a read, and returns how many reads of the file other processes have left unfinished. */
    public int start(UUID file, UUID reader) {
        return direct.withHandle(
                handle -> handle.select("""
                        INSERT INTO cloakroom.source_read AS r (file, reader) VALUES (?, ?)
                        ON CONFLICT (file) DO UPDATE
                        SET crashes = r.crashes + CASE WHEN r.reader != excluded.reader THEN 1 ELSE 0 END,
                            reader = excluded.reader, started_at = now()
                        RETURNING crashes""", file, reader).mapTo(Integer.class).one());
    }

    /** Records that a read ended early without a crash. The file's crash count is kept. */
    public void stop(UUID file) {
        direct.useHandle(
                handle -> handle.execute("UPDATE cloakroom.source_read SET reader = NULL WHERE file = ?", file));
    }

    /** Records that the file was read to its end, which resets its crash count. */
    public void finish(UUID file) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.source_read WHERE file = ?", file));
    }

    /** Deletes the crash counts of files whose last read started before the given time. */
    public void purge(Instant before) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.source_read WHERE started_at < ?", before));
    }
}
