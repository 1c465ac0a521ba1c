package dev.cloakroom.sql.delivery;

import java.util.Optional;
import org.jdbi.v3.core.Jdbi;

/** Reads and records, for one node instance, the folders that nodes have accepted for their folder outlets. */
public final class OutletFolderDao {
    private final Jdbi direct;
    private final String node;
    private final String instanceId;

    public OutletFolderDao(Jdbi direct, String node, String instanceId) {
        this.direct = direct;
        this.node = node;
        this.instanceId = instanceId;
    }

    /** A folder's identity, and the mount point and type of the file system that it was on. */
    public record AcceptedFolder(String identity, String mountPoint, String fileSystem) {}

    /**
     * Returns the folder that this node last accepted at a path, for any outlet. A new node gets the folder that
     * another node accepted there.
     */
    public Optional<AcceptedFolder> lastAccepted(String path) {
        return direct.withHandle(handle -> handle.select("""
                        SELECT identity, mount_point, file_system FROM cloakroom.outlet_folder WHERE path = ?
                        ORDER BY node = ? DESC, changed_at DESC LIMIT 1""", path, node)
                .map((row, context) -> new AcceptedFolder(
                        row.getString("identity"), row.getString("mount_point"), row.getString("file_system")))
                .findOne());
    }

    /**
     * Records the folder that this node instance uses for an outlet. Writes nothing if it is already recorded. The
     * records of the outlet's earlier paths are kept, in case it is configured with one of them again.
     */
    public void record(String outlet, String path, AcceptedFolder folder) {
        direct.useHandle(handle -> handle.createUpdate("""
                        WITH recorded AS (DELETE FROM cloakroom.unrecorded_outlet WHERE outlet = :outlet),
                        earlier AS (
                            UPDATE cloakroom.outlet_folder SET life = NULL
                            WHERE node = :node AND outlet = :outlet AND path <> :path AND life IS NOT NULL)
                        INSERT INTO cloakroom.outlet_folder AS f (node, outlet, path, identity, mount_point, file_system, life)
                        SELECT :node, :outlet, :path, :identity, :mountPoint, :fileSystem, :life
                        WHERE NOT EXISTS (
                            SELECT FROM cloakroom.outlet_folder
                            WHERE (node, outlet, path, identity, mount_point, file_system, life)
                                = (:node, :outlet, :path, :identity, :mountPoint, :fileSystem, :life))
                        ON CONFLICT (node, outlet, path) DO UPDATE
                        SET identity = excluded.identity, mount_point = excluded.mount_point,
                            file_system = excluded.file_system, life = excluded.life, changed_at = now(),
                            since = CASE WHEN f.identity = excluded.identity THEN f.since ELSE now() END""")
                .bind("node", node)
                .bind("outlet", outlet)
                .bind("path", path)
                .bind("life", instanceId)
                .bindMethods(folder)
                .execute());
    }

    /**
     * Returns the running node that has had its folder for the outlet the longest, if this node's folder is different.
     */
    public Optional<String> nodeWithAnotherFolder(String outlet, String path) {
        return direct.withHandle(handle -> handle.createQuery("""
                        WITH mine AS (
                            SELECT * FROM cloakroom.outlet_folder WHERE (node, outlet, path) = (:node, :outlet, :path)),
                        earliest AS (
                            SELECT * FROM cloakroom.outlet_folder
                            WHERE outlet = :outlet AND (node <> :node OR path = :path)
                              AND life IN (SELECT life FROM cloakroom.node WHERE :outlet = ANY (outlets))
                            ORDER BY since, node LIMIT 1)
                        SELECT earliest.node FROM earliest, mine WHERE earliest.identity <> mine.identity""")
                .bind("node", node)
                .bind("outlet", outlet)
                .bind("path", path)
                .mapTo(String.class)
                .findOne());
    }

    /** Whether the outlet delivered under a release that recorded no folders, and has had none recorded since. */
    public boolean hasDeliveredUnrecorded(String outlet) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT EXISTS (SELECT FROM cloakroom.unrecorded_outlet WHERE outlet = ?)", outlet)
                .mapTo(Boolean.class)
                .one());
    }
}
