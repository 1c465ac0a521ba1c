package dev.cloakroom.journal;

import static dev.cloakroom.journal.JournalDatabase.JDBI;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.sql.jdbc.DayPartitions;
import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Compares stored and public names with literal text, so that renaming Java code cannot change them. */
@ExtendWith(JournalDatabase.class)
class StoredNamesTest {
    @Test
    void cursorText() {
        Cursor cursor =
                new Cursor(new Cursor.Position(9, 8), List.of(new Cursor.Position(3, 0), new Cursor.Position(5, 4)));

        assertThat(cursor).hasToString("9-8_3-0_5-4");
        assertThat(Cursor.parse("9-8_3-0_5-4")).contains(cursor);
    }

    @Test
    void logFileCheckpointJson() {
        LocalDate day = LocalDate.of(2026, 12, 25);
        LogFileSink.LogCheckpoint checkpoint = new LogFileSink.LogCheckpoint(
                "9-8", day, Map.of("h/p.log", 7L), List.of(new LogBacklog.Entry("h/q.log", day, "f", 6L, "s")));
        String json = """
                {"round":"9-8","day":[2026,12,25],"lengths":{"h/p.log":7},\
                "backlog":[{"log":"h/q.log","day":[2026,12,25],"file":"f","length":6,"spool":"s"}]}""";

        assertThat(Json.write(checkpoint)).isEqualTo(json);
        assertThat(Json.read(json, LogFileSink.LogCheckpoint.class)).isEqualTo(checkpoint);
    }

    @Test
    void columnsOfTheLogView() {
        assertThat(select("""
                        SELECT column_name FROM information_schema.columns
                        WHERE table_schema = 'cloakroom' AND table_name = 'log' ORDER BY ordinal_position"""))
                .startsWith(
                        "id",
                        "time",
                        "topic",
                        "level",
                        "host",
                        "process",
                        "actor",
                        "message_id",
                        "step",
                        "outlet",
                        "code",
                        "text",
                        "duration_ms",
                        "elapsed_ms",
                        "counts",
                        "inserted",
                        "updated",
                        "deleted");
    }

    @Test
    void advisoryLockKeyOfAnExporter() throws IOException {
        List<String> locks = new ArrayList<>();
        EventSink sink = (events, round) -> locks.addAll(select("""
                SELECT mode FROM pg_locks WHERE locktype = 'advisory'
                AND classid = CAST(hashtext('cloakroom.follower') AS oid) AND objid = CAST(hashtext('files') AS oid)"""));

        new JournalExporter("files", sink, Cursor.START, JDBI).catchUp();

        assertThat(locks).containsExactly("ExclusiveLock");
    }

    @Test
    void commentOnAPartitionThatIsBeingDropped() throws SQLException {
        JDBI.useHandle(handle -> {
            handle.execute("CREATE TABLE cloakroom.event_19990101 ()");
            handle.execute("COMMENT ON TABLE cloakroom.event_19990101 IS 'Cloakroom is dropping this'");
            new DayPartitions(handle, "cloakroom.event").dropBefore(LocalDate.of(2000, 1, 1));
        });

        assertThat(select("SELECT tablename FROM pg_tables")).doesNotContain("event_19990101");
    }

    private static List<String> select(String sql) {
        return JDBI.withHandle(handle -> handle.select(sql).mapTo(String.class).list());
    }
}
