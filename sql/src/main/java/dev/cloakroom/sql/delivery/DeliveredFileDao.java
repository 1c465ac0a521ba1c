package dev.cloakroom.sql.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cloakroom.spi.outlet.DeliveredFiles;
import dev.cloakroom.sql.jdbc.Columns;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.mapper.RowMapper;

/** Keeps the records of {@link DeliveredFiles} in the catalog. */
public final class DeliveredFileDao implements DeliveredFiles {
    private static final RowMapper<DeliveredFile> ROW = (row, context) -> new DeliveredFile(
            Columns.id(row, "message"),
            row.getString("name"),
            row.getBoolean("confirmed"),
            row.getString("temp_name"),
            row.getString("digest"));

    private final Jdbi direct;
    private final Jdbi transactional;

    public DeliveredFileDao(Jdbi direct, Jdbi transactional) {
        this.direct = direct;
        this.transactional = transactional;
    }

    @Override
    public boolean tryLock(String destination, String name) {
        long key = key(destination, name.toLowerCase(Locale.ROOT)).getLeastSignificantBits();
        return transactional.withHandle(handle -> handle.select("SELECT pg_try_advisory_xact_lock(?)", key)
                .mapTo(Boolean.class)
                .one());
    }

    @Override
    public Optional<DeliveredFile> find(UUID delivery, String destination) {
        return direct.withHandle(handle -> handle.select(
                        "SELECT * FROM cloakroom.delivered_file WHERE delivery = ?", delivery)
                .map((row, context) -> Columns.id(row, "file").equals(key(destination, row.getString("name")))
                        ? Optional.of(ROW.map(row, context))
                        : Optional.<DeliveredFile>empty())
                .findOne()
                .flatMap(found -> found));
    }

    @Override
    public Optional<DeliveredFile> findNewer(UUID message, String destination, String name) {
        return direct.withHandle(handle ->
                handle.select("""
                        SELECT * FROM cloakroom.delivered_file
                        WHERE file = ? AND position > (SELECT sequence_number FROM cloakroom.message WHERE id = ?)
                        ORDER BY confirmed DESC, position DESC LIMIT 1""", key(destination, name), message).map(ROW).findOne());
    }

    @Override
    public boolean isOrderUnknown(UUID message, String destination, String name) {
        return direct.withHandle(handle -> handle.select("""
                        SELECT EXISTS (SELECT FROM cloakroom.message WHERE id = ? AND sequence_number < 0)
                           AND NOT EXISTS (SELECT FROM cloakroom.delivered_file WHERE file = ?)""", message, key(destination, name))
                .mapTo(Boolean.class)
                .one());
    }

    @Override
    public void deleteNewer(UUID message, String destination, String name) {
        direct.useHandle(handle -> handle.execute("""
                DELETE FROM cloakroom.delivered_file
                WHERE file = ? AND confirmed
                  AND position > (SELECT sequence_number FROM cloakroom.message WHERE id = ?)""", key(destination, name), message));
    }

    @Override
    public List<String> unconfirmedTempNames(String destination, String name) {
        return direct.withHandle(handle ->
                handle.select("""
                        SELECT temp_name FROM cloakroom.delivered_file
                        WHERE file = ? AND NOT confirmed AND temp_name IS NOT NULL""", key(destination, name)).mapTo(String.class).list());
    }

    @Override
    public void save(UUID delivery, String destination, DeliveredFile file) {
        save(direct, delivery, destination, file);
    }

    @Override
    public void saveInTransaction(UUID delivery, String destination, DeliveredFile file) {
        save(transactional, delivery, destination, file);
    }

    @Override
    public void delete(UUID delivery) {
        delete(direct, delivery);
    }

    @Override
    public void deleteInTransaction(UUID delivery) {
        delete(transactional, delivery);
    }

    /**
     * Deletes the records older than {@code before}, except those that their own or an older message may still need.
     */
    public void purge(Instant before) {
        direct.useHandle(handle -> handle.execute("""
                DELETE FROM cloakroom.delivered_file WHERE delivery IN (
                    SELECT delivery FROM cloakroom.delivered_file
                    WHERE written_at < ?
                      AND position < (SELECT coalesce(min(m.sequence_number), ?)
                                      FROM cloakroom.payload p JOIN cloakroom.message m ON m.id = p.id)
                    FOR UPDATE SKIP LOCKED)""", before, Long.MAX_VALUE));
    }

    private static void save(Jdbi jdbi, UUID delivery, String destination, DeliveredFile file) {
        jdbi.useHandle(handle -> handle.createUpdate("""
                        INSERT INTO cloakroom.delivered_file (delivery, file, name, message, position, confirmed, temp_name, digest)
                        SELECT :delivery, :file, :name, id, sequence_number, :confirmed, :tempName, :digest
                        FROM cloakroom.message WHERE id = :message
                        ON CONFLICT (delivery) DO UPDATE
                        SET file = :file, name = :name, confirmed = :confirmed, temp_name = :tempName, digest = :digest, written_at = now()""")
                .bind("delivery", delivery)
                .bind("file", key(destination, file.name()))
                .bind("name", file.name())
                .bind("message", file.message())
                .bind("confirmed", file.isConfirmed())
                .bind("tempName", file.tempName())
                .bind("digest", file.digest())
                .execute());
    }

    private static void delete(Jdbi jdbi, UUID delivery) {
        jdbi.useHandle(handle -> handle.execute("DELETE FROM cloakroom.delivered_file WHERE delivery = ?", delivery));
    }

    private static UUID key(String destination, String name) {
        return UUID.nameUUIDFromBytes((destination + "/" + name).getBytes(UTF_8));
    }
}
