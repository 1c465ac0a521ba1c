package dev.cloakroom.sql.delivery;

import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.outlet.CleanupRecords;
import dev.cloakroom.sql.jdbc.Columns;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Jdbi;

/** Stores the notes about what attempts may have left at their destinations. */
public final class CleanupRecordDao {
    private final Jdbi direct;
    private final String instance;
    private final Set<UUID> running = ConcurrentHashMap.newKeySet();

    public CleanupRecordDao(Jdbi direct, String instance) {
        this.direct = direct;
        this.instance = instance;
    }

    public CleanupRecords ofOutlet(String outlet) {
        return new CleanupRecords() {
            @Override
            public Entry record(String note) {
                Note entry = new Note(Ids.next());
                running.add(entry.id);
                try {
                    execute(
                            "INSERT INTO cloakroom.outlet_cleanup (id, outlet, life, note) VALUES (?, ?, ?, ?)",
                            entry.id,
                            outlet,
                            instance,
                            note);
                    return entry;
                } catch (RuntimeException e) {
                    entry.close();
                    throw e;
                }
            }

            @Override
            public void cleanUp(Remover remover) throws IOException {
                // A note that was running when it was read may be out of date, so it waits for the next call.
                Set<UUID> skipped = new HashSet<>(running);
                Map<UUID, String> notes = findUnowned(outlet);
                skipped.addAll(running);
                notes.keySet().removeAll(skipped);
                IOException failure = null;
                for (Map.Entry<UUID, String> note : notes.entrySet()) {
                    try {
                        remover.remove(note.getValue());
                        new Note(note.getKey()).delete();
                    } catch (IOException e) {
                        failure = e;
                    }
                }
                if (failure != null) {
                    throw failure;
                }
            }
        };
    }

    /** Returns a note of each outlet that no running node has. It first deletes such notes that are older than the limit. */
    public Map<String, String> findWithoutOutlet(Instant oldest) {
        String isWithoutOutlet = "outlet NOT IN (SELECT unnest(outlets) FROM cloakroom.node)";
        execute(
                "DELETE FROM cloakroom.outlet_cleanup WHERE id < ? AND " + isWithoutOutlet,
                new UUID(oldest.toEpochMilli() << 16, 0));
        return direct.withHandle(
                handle -> handle.createQuery("SELECT outlet, min(note) FROM cloakroom.outlet_cleanup WHERE "
                                + isWithoutOutlet + " GROUP BY outlet")
                        .map((row, context) -> Map.entry(row.getString(1), row.getString(2)))
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private Map<UUID, String> findUnowned(String outlet) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT id, note FROM cloakroom.outlet_cleanup WHERE outlet = ? AND (life = ? OR life NOT IN (SELECT life FROM cloakroom.node))",
                        outlet,
                        instance)
                .map((row, context) -> Map.entry(Columns.id(row, "id"), row.getString("note")))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, other) -> one, HashMap::new)));
    }

    private void execute(String sql, Object... arguments) {
        direct.useHandle(handle -> handle.execute(sql, arguments));
    }

    private final class Note implements CleanupRecords.Entry {
        private final UUID id;

        Note(UUID id) {
            this.id = id;
        }

        @Override
        public void update(String note) {
            execute("UPDATE cloakroom.outlet_cleanup SET note = ? WHERE id = ?", note, id);
        }

        @Override
        public void delete() {
            execute("DELETE FROM cloakroom.outlet_cleanup WHERE id = ?", id);
        }

        @Override
        public void close() {
            running.remove(id);
        }
    }
}
