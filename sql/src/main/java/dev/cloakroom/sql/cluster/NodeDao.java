package dev.cloakroom.sql.cluster;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * The registry of the nodes that share this catalog. Each row is one node instance, whose id is in the column
 * {@code life}. All times come from the database, so the nodes' clocks need not agree.
 */
public final class NodeDao {
    /**
     * Finds an instance's sessions by the application name that {@code NodeInstanceId} and {@code PostgresXaDataSource}
     * set.
     */
    private static final String INSTANCE_SESSIONS =
            " pg_stat_activity a WHERE a.application_name = 'cloakroom ' || split_part(n.life, '-', 2) ";

    private final Jdbi direct;

    public NodeDao(Jdbi direct) {
        this.direct = direct;
    }

    /**
     * The node instance that is registered under a name. If it is not connected, it has ended, or is about to detect
     * that it has been fenced.
     */
    public record NodeRow(String instanceId, Instant seenAt, Duration sinceHeartbeat, boolean isConnected) {}

    /** Returns the id that distinguishes this catalog from all others. */
    public String catalogId() {
        return direct.withHandle(handle -> handle.select("SELECT id FROM cloakroom.catalog")
                .mapTo(String.class)
                .one());
    }

    /** Registers a node instance. Returns false if another instance has the name. */
    public boolean join(String instanceId, String name) {
        return direct.withHandle(handle -> {
            handle.execute(
                    "INSERT INTO cloakroom.node (life, name) VALUES (?, ?) ON CONFLICT DO NOTHING", instanceId, name);
            handle.execute("DELETE FROM cloakroom.lost_node WHERE name = ?", name);
            return handle.select("SELECT EXISTS (SELECT FROM cloakroom.node WHERE life = ?)", instanceId)
                    .mapTo(Boolean.class)
                    .one();
        });
    }

    public List<String> names() {
        return direct.withHandle(handle -> handle.select("SELECT name FROM cloakroom.node")
                .mapTo(String.class)
                .list());
    }

    public Optional<NodeRow> findByName(String name) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT life, seen_at, extract(epoch FROM now() - seen_at) * 1000 AS silence, EXISTS (SELECT FROM"
                                + INSTANCE_SESSIONS + ") AS connected FROM cloakroom.node n WHERE name = ?",
                        name)
                .map((row, context) -> new NodeRow(
                        row.getString("life"),
                        Columns.instant(row, "seen_at"),
                        Duration.ofMillis((long) row.getDouble("silence")),
                        row.getBoolean("connected")))
                .findOne());
    }

    /** Records a heartbeat, and returns whether the node is the leader. Returns empty if the node has been fenced. */
    public Optional<Boolean> heartbeat(String instanceId) {
        return direct.withHandle(
                handle -> handle.select("""
                        UPDATE cloakroom.node SET seen_at = now() WHERE life = ?
                        RETURNING seniority = (SELECT min(seniority) FROM cloakroom.node)""", instanceId).mapTo(Boolean.class).findOne());
    }

    /**
     * Fences a node instance. Waits for a commit decision that the instance is writing, and prevents all later ones.
     * It also runs before a schema upgrade, so it must work on each released schema.
     */
    public void fence(String instanceId) {
        direct.useHandle(handle ->
                handle.select(fenceWhere("life = ?"), instanceId).mapToMap().list());
    }

    /** Fences the nodes that have sent no heartbeat for the given time, records them as lost, and returns their names. */
    public List<String> fenceSilent(Duration timeout) {
        return direct.withHandle(handle -> handle.select(
                        "WITH fenced AS (" + fenceWhere("seen_at < now() - ? * INTERVAL '1 millisecond'") + "),"
                                + " lost AS (INSERT INTO cloakroom.lost_node SELECT name, now() FROM fenced ON CONFLICT (name) DO UPDATE SET lost_at = now())"
                                + " SELECT * FROM fenced",
                        timeout.toMillis())
                .map((row, context) -> row.getString("name"))
                .list());
    }

    public int countActiveWithin(Duration activeWithin) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT count(*) FROM cloakroom.node WHERE seen_at > now() - ? * INTERVAL '1 millisecond'",
                        activeWithin.toMillis())
                .mapTo(Integer.class)
                .one());
    }

    public void leave(String instanceId) {
        direct.useHandle(handle -> handle.execute("DELETE FROM cloakroom.node WHERE life = ?", instanceId));
    }

    /**
     * Records the identities of the resources that a node uses, by label. Records nothing if a recently active node has
     * a different identity for one of the labels.
     *
     * @param labelPrefix selects the labels to compare. This node must have every such label that another node has
     * @return the label that differs and the other node's name, or empty if the nodes agree
     */
    public Optional<Map.Entry<String, String>> recordIdentities(
            String instanceId, String labelPrefix, Map<String, String> identities, Duration activeWithin) {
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
                    .bind("life", instanceId)
                    .bind("kind", labelPrefix)
                    .bind("sees", Json.write(identities))
                    .bind("millis", activeWithin.toMillis())
                    .map((row, context) -> Map.entry(row.getString("key"), row.getString("name")))
                    .findOne();
        });
    }

    /**
     * Records which outlets a node has. Call this before the node creates deliveries to them.
     *
     * @param version the version of the central configuration that the node has loaded, or null to keep the recorded
     *     one
     */
    public void recordOutlets(String instanceId, Collection<String> outlets, @Nullable Long version) {
        direct.useHandle(handle -> handle.createUpdate("""
                        WITH announced AS (
                            UPDATE cloakroom.node
                            SET outlets = CAST(:outlets AS text[]), configuration = coalesce(:version, configuration)
                            WHERE life = :life RETURNING name, outlets)
                        INSERT INTO cloakroom.node_outlets AS known (name, outlets) SELECT name, outlets FROM announced
                        ON CONFLICT (name) DO UPDATE SET outlets = excluded.outlets, changed_at = now()
                        WHERE NOT (known.outlets @> excluded.outlets AND excluded.outlets @> known.outlets)""")
                .bind("life", instanceId)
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

    /** Returns an outlet that this node lacks, and that a node with newer settings has had for at least {@code age}. */
    public Optional<String> findMissingOutlet(String instanceId, Duration age) {
        return direct.withHandle(handle -> handle.select("""
                        SELECT outlet
                        FROM cloakroom.node n JOIN cloakroom.node_outlets mine ON mine.name = n.name,
                             cloakroom.node newer JOIN cloakroom.node_outlets theirs ON theirs.name = newer.name,
                             unnest(newer.outlets) outlet
                        WHERE n.life = ? AND theirs.changed_at > mine.changed_at AND outlet != ALL (n.outlets)
                          AND theirs.changed_at < now() - ? * INTERVAL '1 millisecond'
                        ORDER BY outlet LIMIT 1""", instanceId, age.toMillis())
                .mapTo(String.class)
                .findOne());
    }

    /**
     * Returns the latest version of the central configuration that is at least {@code age} old and that the node has
     * not loaded.
     */
    public Optional<Long> findUnappliedConfiguration(String instanceId, Duration age) {
        return direct.withHandle(handle ->
                handle.select("""
                        SELECT c.version FROM cloakroom.node n, cloakroom.configuration c
                        WHERE n.life = ? AND c.version > coalesce(n.configuration, 0)
                          AND c.applied_at < now() - ? * INTERVAL '1 millisecond'
                        ORDER BY c.version DESC LIMIT 1""", instanceId, age.toMillis()).mapTo(Long.class).findOne());
    }

    public void setWarnings(String instanceId, List<String> warnings) {
        direct.useHandle(
                handle -> handle.createUpdate("UPDATE cloakroom.node SET warnings = :warnings WHERE life = :life")
                        .bind("life", instanceId)
                        .bindArray("warnings", String.class, warnings)
                        .execute());
    }

    /** Returns the warnings of every node, by node name. */
    public Map<String, List<String>> warnings() {
        return direct.withHandle(handle -> handle.select("SELECT name, warnings FROM cloakroom.node")
                .map((row, context) -> Map.entry(row.getString("name"), List.of((String[])
                        row.getArray("warnings").getArray())))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Returns all nodes, oldest first. The first is the leader. */
    public List<Status.NodeInfo> all() {
        return direct.withHandle(handle -> handle.select("SELECT * FROM cloakroom.node ORDER BY seniority")
                .map((row, context) -> new Status.NodeInfo(
                        row.getString("name"),
                        Columns.instant(row, "started_at"),
                        Columns.instant(row, "seen_at"),
                        row.getObject("configuration", Long.class)))
                .list());
    }

    /**
     * The statement also terminates the nodes' sessions, because a frozen process would keep its locks. Sessions of another database
     * user cannot be terminated, and time out instead.
     */
    private static String fenceWhere(String condition) {
        return "DELETE FROM cloakroom.node n WHERE " + condition
                + " RETURNING name, ARRAY(SELECT pg_terminate_backend(a.pid) FROM" + INSTANCE_SESSIONS
                + "AND a.usename = session_user)";
    }
}
