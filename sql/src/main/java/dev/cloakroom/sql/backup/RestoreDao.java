package dev.cloakroom.sql.backup;

import dev.cloakroom.sql.delivery.DeliveryMaintenance;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;

/** Makes a loaded dump ready for a node, and tells a node that its catalog was restored. */
public final class RestoreDao {
    private final Jdbi direct;

    public RestoreDao(Jdbi direct) {
        this.direct = direct;
    }

    /** How far a restore of this catalog has come. */
    public enum Progress {
        /** The restore is running, or was interrupted. */
        COPYING,
        /** No node has published the placeholders yet. */
        COPIED,
        /** The catalog is in normal use, or was never restored. */
        NONE
    }

    /** The deliveries of an outlet that were unsettled in the backup. */
    public record Unsettled(String outlet, long pending, long suspended) {}

    /** The work that a restored catalog has, and that the original may have finished since the backup. */
    public record OpenWork(
            List<Unsettled> deliveries,
            long preparedTransactions,
            long openTransactions,
            long references,
            long unfinishedUploads) {}

    /** Returns empty if the database has no catalog. It works on each released schema. */
    public Optional<String> catalogId() {
        return direct.withHandle(handle -> handle.select("SELECT to_regclass('cloakroom.catalog') IS NOT NULL")
                        .mapTo(Boolean.class)
                        .one()
                ? handle.select("SELECT id FROM cloakroom.catalog")
                        .mapTo(String.class)
                        .findOne()
                : Optional.empty());
    }

    /** Whether the schema {@code cloakroom} has no table, view or sequence. */
    public boolean isSchemaEmpty() {
        return direct.withHandle(handle -> handle.select(
                        "SELECT NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('cloakroom'))")
                .mapTo(Boolean.class)
                .one());
    }

    /** Keeps nodes from starting on a new schema whose rows are not loaded yet. */
    public void markCopying() {
        direct.useHandle(handle -> handle.execute("UPDATE cloakroom.catalog SET restore_state = 'copying'"));
    }

    /** Undoes a restore that has failed. */
    public void dropSchema() {
        direct.useHandle(handle -> handle.execute("DROP SCHEMA IF EXISTS cloakroom CASCADE"));
    }

    public Progress progress() {
        return direct.withHandle(
                handle -> handle.select("SELECT upper(coalesce(restore_state, 'none')) FROM cloakroom.catalog")
                        .mapTo(Progress.class)
                        .one());
    }

    /** Returns the identity that the catalog's broker must have, or empty if the catalog was never restored. */
    public Optional<UUID> brokerIdentity() {
        return direct.withHandle(handle -> handle.select(
                        "SELECT broker_identity FROM cloakroom.catalog WHERE broker_identity IS NOT NULL")
                .mapTo(UUID.class)
                .findOne());
    }

    /** Returns the identities of the stores of the installations that this one was restored from. */
    public Set<String> formerStores() {
        return direct.withHandle(handle -> handle.select("SELECT identity FROM cloakroom.former_store")
                .mapTo(String.class)
                .set());
    }

    /**
     * Ends the work that was running when the dump was taken, pauses all outlets, and marks the catalog as complete.
     *
     * @param unfinished the transactions whose deliveries may not have reached their destination
     * @param stores the new identity of each store, by name
     * @param formerStores the identities of the original's stores
     */
    public OpenWork finish(
            List<String> unfinished,
            Collection<String> outlets,
            Map<String, String> stores,
            Collection<String> formerStores,
            Instant now) {
        return direct.inTransaction(handle -> {
            DeliveryMaintenance deliveries = new DeliveryMaintenance(handle);
            deliveries.reopenUnfinished(unfinished);
            deliveries.endForwardedAttempts(now);
            long uploads = handle.execute("DELETE FROM cloakroom.upload WHERE size IS NULL");
            // An open transaction may have got more uploads after the dump, so it must be rolled back.
            handle.execute(
                    "UPDATE cloakroom.client_transaction SET active_at = 'epoch', idle_millis = 1 WHERE state = 'open'");
            handle.createUpdate("""
                            INSERT INTO cloakroom.pause
                            SELECT unnest(CAST(:outlets AS text[])) UNION SELECT unnest(outlets) FROM cloakroom.node_outlets
                            ON CONFLICT DO NOTHING""").bindArray("outlets", String.class, outlets).execute();
            handle.execute("DELETE FROM cloakroom.node_outlets");
            // Transaction ids start anew, so the journal must continue in a new range.
            handle.execute("UPDATE cloakroom.journal_era SET cluster = 0");
            handle.execute("DELETE FROM cloakroom.store");
            stores.forEach((name, identity) ->
                    handle.execute("INSERT INTO cloakroom.store (name, identity) VALUES (?, ?)", name, identity));
            formerStores.forEach(identity ->
                    handle.execute("INSERT INTO cloakroom.former_store VALUES (?) ON CONFLICT DO NOTHING", identity));
            handle.execute("UPDATE cloakroom.catalog SET restore_state = 'copied'");
            return openWork(handle, uploads);
        });
    }

    /** Records that a node has published the placeholders. */
    public void markStarted() {
        direct.useHandle(handle -> handle.execute("UPDATE cloakroom.catalog SET restore_state = NULL"));
    }

    private static OpenWork openWork(Handle handle, long uploads) {
        List<Unsettled> deliveries = handle.select("""
                        SELECT outlet, count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'suspended')
                        FROM cloakroom.delivery WHERE state IN ('pending', 'suspended') GROUP BY outlet ORDER BY outlet""")
                .map((row, context) -> new Unsettled(row.getString(1), row.getLong(2), row.getLong(3)))
                .list();
        return handle.select("""
                        SELECT count(*) FILTER (WHERE state = 'prepared'), count(*) FILTER (WHERE state = 'open'),
                               (SELECT count(*) FROM cloakroom.reference WHERE state IN ('sending', 'sent', 'received'))
                        FROM cloakroom.client_transaction""")
                .map((row, context) ->
                        new OpenWork(deliveries, row.getLong(1), row.getLong(2), row.getLong(3), uploads))
                .one();
    }
}
