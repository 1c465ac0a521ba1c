package dev.cloakroom.sql;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * The roll of the processes that share this catalog, each under the id of its life. Times are the database's, so that
 * nodes' clocks need not agree.
 */
public final class Nodes {
    /** As {@code Life} and {@code StrictXaDataSource} name a process's connections. */
    private static final String ITS_SESSIONS =
            " pg_stat_activity a WHERE a.application_name = 'cloakroom ' || split_part(n.life, '-', 2) ";

    private final Jdbi direct;

    public Nodes(Jdbi direct) {
        this.direct = direct;
    }

    /** The node that has a name. One that is not connected has ended, or is about to find that it has been fenced. */
    public record Bearer(String life, Instant seenAt, Duration silence, boolean isConnected) {}

    /** What tells this catalog from any other. */
    public String catalogId() {
        return direct.withHandle(handle -> handle.select("SELECT id FROM cloakroom.catalog")
                .mapTo(String.class)
                .one());
    }

    /** False if the name is taken. */
    public boolean join(String life, String name) {
        return direct.withHandle(handle -> {
            handle.execute("INSERT INTO cloakroom.node (life, name) VALUES (?, ?) ON CONFLICT DO NOTHING", life, name);
            return handle.select("SELECT EXISTS (SELECT FROM cloakroom.node WHERE life = ?)", life)
                    .mapTo(Boolean.class)
                    .one();
        });
    }

    public List<String> names() {
        return direct.withHandle(handle -> handle.select("SELECT name FROM cloakroom.node")
                .mapTo(String.class)
                .list());
    }

    public Optional<Bearer> bearerOf(String name) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT life, seen_at, extract(epoch FROM now() - seen_at) * 1000 AS silence, EXISTS (SELECT FROM"
                                + ITS_SESSIONS + ") AS connected FROM cloakroom.node n WHERE name = ?",
                        name)
                .map((row, context) -> new Bearer(
                        row.getString("life"),
                        Rows.instant(row, "seen_at"),
                        Duration.ofMillis((long) row.getDouble("silence")),
                        row.getBoolean("connected")))
                .findOne());
    }

    /** Shows that a node is alive, and returns whether it is the eldest. Empty if it has been fenced. */
    public Optional<Boolean> beat(String life) {
        return direct.withHandle(
                handle -> handle.select("""
                        UPDATE cloakroom.node SET seen_at = now() WHERE life = ?
                        RETURNING seniority = (SELECT min(seniority) FROM cloakroom.node)""", life).mapTo(Boolean.class).findOne());
    }

    /** Ends a life. That waits for a decision that is being written under it, and refuses all later ones. */
    public void fence(String life) {
        fenceWhere("life = ?", life);
    }

    /** Returns their names. */
    public List<String> fenceSilent(Duration silence) {
        return fenceWhere("seen_at < now() - ? * INTERVAL '1 millisecond'", silence.toMillis());
    }

    public int heardWithin(Duration lately) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT count(*) FROM cloakroom.node WHERE seen_at > now() - ? * INTERVAL '1 millisecond'",
                        lately.toMillis())
                .mapTo(Integer.class)
                .one());
    }

    public void leave(String life) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.node WHERE life = ?", life));
    }

    /**
     * Records the identities of what a node sees, by their labels, unless a node that was lately heard from sees one of
     * them otherwise.
     *
     * @param kind the start of the labels, of which the node must have all that any other has
     * @return the label that differs, and the other node's name
     */
    public Optional<Map.Entry<String, String>> agree(
            String life, String kind, Map<String, String> identities, Duration lately) {
        return direct.inTransaction(handle -> {
            handle.execute("SELECT FROM cloakroom.catalog FOR UPDATE");
            return handle.createQuery("""
                            WITH difference AS (
                                SELECT key, name FROM cloakroom.node, jsonb_each_text(sees)
                                WHERE life != :life AND seen_at > now() - :millis * INTERVAL '1 millisecond'
                                  AND starts_with(key, :kind) AND value IS DISTINCT FROM CAST(:sees AS jsonb) ->> key),
                            agreement AS (
                                UPDATE cloakroom.node SET sees = sees || CAST(:sees AS jsonb)
                                WHERE life = :life AND NOT EXISTS (SELECT FROM difference))
                            SELECT * FROM difference ORDER BY key, name LIMIT 1""")
                    .bind("life", life)
                    .bind("kind", kind)
                    .bind("sees", Json.write(identities))
                    .bind("millis", lately.toMillis())
                    .map((row, context) -> Map.entry(row.getString("key"), row.getString("name")))
                    .findOne();
        });
    }

    /**
     * Says which outlets a node has, before it owes them anything.
     *
     * @param version of the central configuration that the node has loaded, or null to keep the recorded one
     */
    public void announce(String life, Collection<String> outlets, @Nullable Long version) {
        direct.useHandle(handle -> handle.createUpdate("""
                        WITH announced AS (
                            UPDATE cloakroom.node
                            SET outlets = CAST(:outlets AS text[]), configuration = coalesce(:version, configuration)
                            WHERE life = :life RETURNING name, outlets)
                        INSERT INTO cloakroom.node_outlets AS known (name, outlets) SELECT name, outlets FROM announced
                        ON CONFLICT (name) DO UPDATE SET outlets = excluded.outlets, changed_at = now()
                        WHERE NOT (known.outlets @> excluded.outlets AND excluded.outlets @> known.outlets)""")
                .bind("life", life)
                .bindArray("outlets", String.class, outlets)
                .bindByType("version", version, Long.class)
                .execute());
    }

    public boolean anyHasOutlet(String outlet) {
        return direct.withHandle(
                handle -> handle.select("SELECT EXISTS (SELECT FROM cloakroom.node WHERE ? = ANY (outlets))", outlet)
                        .mapTo(Boolean.class)
                        .one());
    }

    /** An outlet that a node lacks, and that another with newer settings has had for at least the given time. */
    public Optional<String> missedOutlet(String life, Duration age) {
        return direct.withHandle(handle ->
                handle.select("""
                        SELECT outlet
                        FROM cloakroom.node n JOIN cloakroom.node_outlets mine ON mine.name = n.name,
                             cloakroom.node newer JOIN cloakroom.node_outlets theirs ON theirs.name = newer.name,
                             unnest(newer.outlets) outlet
                        WHERE n.life = ? AND theirs.changed_at > mine.changed_at AND outlet != ALL (n.outlets)
                          AND theirs.changed_at < now() - ? * INTERVAL '1 millisecond'
                        ORDER BY outlet LIMIT 1""", life, age.toMillis()).mapTo(String.class).findOne());
    }

    /** The latest version of the central configuration that a node has not loaded, of those with at least the given age. */
    public Optional<Long> missedConfiguration(String life, Duration age) {
        return direct.withHandle(handle ->
                handle.select("""
                        SELECT c.version FROM cloakroom.node n, cloakroom.configuration c
                        WHERE n.life = ? AND c.version > coalesce(n.configuration, 0)
                          AND c.applied_at < now() - ? * INTERVAL '1 millisecond'
                        ORDER BY c.version DESC LIMIT 1""", life, age.toMillis()).mapTo(Long.class).findOne());
    }

    public void setWarnings(String life, List<String> warnings) {
        direct.useHandle(
                handle -> handle.createUpdate("UPDATE cloakroom.node SET warnings = :warnings WHERE life = :life")
                        .bind("life", life)
                        .bindArray("warnings", String.class, warnings)
                        .execute());
    }

    /** The warnings of every node, by its name. */
    public Map<String, List<String>> warnings() {
        return direct.withHandle(handle -> handle.select("SELECT name, warnings FROM cloakroom.node")
                .map((row, context) -> Map.entry(row.getString("name"), List.of((String[])
                        row.getArray("warnings").getArray())))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The eldest comes first. */
    public List<Status.NodeInfo> all() {
        return direct.withHandle(handle -> handle.select("SELECT * FROM cloakroom.node ORDER BY seniority")
                .map((row, context) -> new Status.NodeInfo(
                        row.getString("name"),
                        Rows.instant(row, "started_at"),
                        Rows.instant(row, "seen_at"),
                        row.getObject("configuration", Long.class)))
                .list());
    }

    /** A frozen process's connections would keep their locks. Those of another user cannot be ended, and time out. */
    private List<String> fenceWhere(String condition, Object value) {
        return direct.withHandle(handle -> handle.select(
                        "DELETE FROM cloakroom.node n WHERE " + condition
                                + " RETURNING name, ARRAY(SELECT pg_terminate_backend(a.pid) FROM" + ITS_SESSIONS
                                + "AND a.usename = session_user)",
                        value)
                .map((row, context) -> row.getString("name"))
                .list());
    }
}
