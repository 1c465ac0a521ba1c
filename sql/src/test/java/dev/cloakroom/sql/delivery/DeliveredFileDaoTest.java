package dev.cloakroom.sql.delivery;

import static dev.cloakroom.sql.CatalogDatabase.CATALOG;
import static dev.cloakroom.sql.CatalogDatabase.commit;
import static dev.cloakroom.sql.CatalogDatabase.createDatabase;
import static dev.cloakroom.sql.CatalogDatabase.execute;
import static dev.cloakroom.sql.CatalogDatabase.otherNode;
import static dev.cloakroom.sql.Fixtures.NOON;
import static dev.cloakroom.sql.Fixtures.hold;
import static dev.cloakroom.sql.Fixtures.metadata;
import static dev.cloakroom.sql.Fixtures.minute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.spi.model.Ids;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.spi.outlet.DeliveredFiles.DeliveredFile;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.CatalogDatabase;
import dev.cloakroom.sql.Schema;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import java.sql.SQLException;
import java.util.UUID;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CatalogDatabase.class)
class DeliveredFileDaoTest {
    private static final String FOLDER = "folder";
    private static final String NAME = "a.txt";

    private final DeliveredFileDao files = CATALOG.deliveredFiles();

    @Test
    void theOrderIsUnknownOnlyForAMessageFromBeforeTheUpgradeAndANameWithoutARecord() throws SQLException {
        DataSource database = createDatabase("upgraded");
        Flyway.configure()
                .dataSource(database)
                .schemas("cloakroom")
                .locations("classpath:dev/cloakroom/sql/migrations")
                .target("2")
                .load()
                .migrate();
        UUID before = addTo(database);
        Schema.migrate(database);
        UUID after = addTo(database);
        DeliveredFileDao upgraded = Catalog.open(database, database, "node-a").deliveredFiles();

        assertThat(upgraded.isOrderUnknown(before, FOLDER, NAME)).isTrue();
        assertThat(upgraded.isOrderUnknown(after, FOLDER, NAME)).isFalse();

        upgraded.save(Ids.next(), FOLDER, file(after, true));

        assertThat(upgraded.isOrderUnknown(before, FOLDER, NAME)).isFalse();
        assertThat(upgraded.findNewer(before, FOLDER, NAME)).contains(file(after, true));
        assertThat(upgraded.isOrderUnknown(before, FOLDER, "b.txt")).isTrue();
        assertThat(upgraded.isOrderUnknown(before, "other folder", NAME)).isTrue();
    }

    @Test
    void aFileIsNewerIfItsMessageWasAcceptedLaterEvenIfTheClocksDisagree() {
        UUID older = hold(metadata(NAME, "me", minute(5)));
        UUID newer = hold(metadata(NAME, "me", NOON));
        files.save(Ids.next(), FOLDER, file(older, true));
        files.save(Ids.next(), FOLDER, file(newer, true));

        assertThat(files.findNewer(older, FOLDER, NAME)).contains(file(newer, true));
        assertThat(files.findNewer(newer, FOLDER, NAME)).isEmpty();
    }

    @Test
    void aConfirmedRecordIsPreferredAndOnlyConfirmedRecordsAreDeleted() {
        UUID oldest = hold(metadata());
        DeliveredFile confirmed = file(hold(metadata()), true);
        DeliveredFile unconfirmed = file(hold(metadata()), false);
        files.save(Ids.next(), FOLDER, confirmed);
        files.save(Ids.next(), FOLDER, unconfirmed);
        assertThat(files.findNewer(oldest, FOLDER, NAME)).contains(confirmed);

        files.deleteNewer(oldest, FOLDER, NAME);

        assertThat(files.findNewer(oldest, FOLDER, NAME)).contains(unconfirmed);
    }

    @Test
    void anOldRecordIsKeptWhileAnOlderMessageCanStillBeDelivered() {
        UUID older = hold(metadata());
        UUID newer = hold(metadata());
        UUID delivery = Ids.next();
        files.save(delivery, FOLDER, file(newer, true));
        execute("UPDATE cloakroom.delivered_file SET written_at = ?", NOON);
        execute("DELETE FROM cloakroom.payload WHERE id = ?", newer);

        files.purge(minute(1));
        assertThat(files.find(delivery, FOLDER)).isPresent();

        execute("DELETE FROM cloakroom.payload WHERE id = ?", older);
        files.purge(NOON);
        assertThat(files.find(delivery, FOLDER)).isPresent();
        files.purge(minute(1));
        assertThat(files.find(delivery, FOLDER)).isEmpty();
    }

    @Test
    void aNameIsLockedInAnyCaseUntilTheTransactionEnds() {
        DeliveredFileDao other = otherNode().deliveredFiles();

        commit(() -> {
            assertThat(files.tryLock(FOLDER, NAME)).isTrue();
            assertThat(other.tryLock(FOLDER, "A.TXT")).isFalse();
            assertThat(other.tryLock(FOLDER, "b.txt")).isTrue();
        });

        assertThat(other.tryLock(FOLDER, NAME)).isTrue();
    }

    private static DeliveredFile file(UUID message, boolean confirmed) {
        return new DeliveredFile(message, NAME, confirmed, null, null);
    }

    private static UUID addTo(DataSource database) {
        MessageMetadata message = metadata();
        JdbiFactory.create(database)
                .useHandle(handle -> handle.execute(
                        "INSERT INTO cloakroom.payload (id, store, state) VALUES (?, 'disk', 'staged')", message.id()));
        JdbiFactory.create(database).useHandle(handle -> handle.execute("""
                INSERT INTO cloakroom.message (id, inbox, name, size, crc32c, content_type, properties, batch, received_at, keep_millis, own_state)
                VALUES (?, 'in', 'a.txt', 1, '0', 'text/plain', '{}', ?, now(), 0, 'held')""", message.id(), message.id()));
        return message.id();
    }
}
