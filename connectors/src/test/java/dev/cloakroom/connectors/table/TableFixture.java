package dev.cloakroom.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cloakroom.contracts.TestAttempts;
import dev.cloakroom.contracts.TestOutletContext;
import dev.cloakroom.contracts.TestPayload;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.spi.outlet.DeliveryException;
import dev.cloakroom.spi.outlet.HeldMessage;
import dev.cloakroom.spi.outlet.Outlet;
import dev.cloakroom.spi.outlet.Payload;
import dev.cloakroom.spi.outlet.XaDatabase;
import dev.cloakroom.testkit.TestDatabase;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Loads files into the table {@code t}, as a user with few rights. All tests share one database, which is emptied after
 * each.
 */
final class TableFixture implements AfterEachCallback {
    static final TestDatabase DATABASE = TestDatabase.create();
    static final Instant NOW = Instant.parse("2026-12-25T12:00:00Z");

    private static final String LOADER = "table_loader";

    static {
        DATABASE.execute("CREATE USER " + LOADER + " PASSWORD 'loader'");
        emptyDatabase();
    }

    final TestXaDatabase database;
    final TestOutletContext context = new TestOutletContext(Clock.fixed(NOW, ZoneOffset.UTC)) {
        @Override
        public XaDatabase database(@Nullable DatabaseLogin login) {
            return database;
        }
    };

    private final List<TestHeldMessage> started = new ArrayList<>();

    TableFixture() {
        this(new DatabaseLogin(DATABASE.url(), LOADER, "loader"));
    }

    TableFixture(DatabaseLogin login) {
        database = new TestXaDatabase(login);
    }

    @Override
    public void afterEach(ExtensionContext unused) {
        emptyDatabase();
    }

    /** Creates the table. The outlet may only insert into it. */
    void create(String columns) {
        DATABASE.execute("CREATE TABLE t (" + columns + "); GRANT INSERT ON t TO " + LOADER);
    }

    List<String> rows() {
        return DATABASE.query("SELECT CAST(t AS text) FROM t ORDER BY 1");
    }

    Outlet open(TableSettings settings) {
        return new TableOutletDefinition(settings, null).open(context);
    }

    Outlet.Written load(TableSettings settings, String text) throws Exception {
        return load(settings, "f", text.getBytes(UTF_8));
    }

    /** Makes one attempt. Its transaction commits even if it fails, as in a node. */
    Outlet.Written load(TableSettings settings, String name, byte[] file) throws Exception {
        Payload payload = new TestPayload(file) {
            @Override
            public HeldMessage newHeldMessage(String heldName) {
                TestHeldMessage message = new TestHeldMessage(heldName);
                started.add(message);
                return message;
            }
        };
        try (Outlet outlet = open(settings)) {
            return (Outlet.Written) outlet.send(TestAttempts.first(name, file), payload);
        } finally {
            database.inTransaction(() -> {});
        }
    }

    /** Makes an attempt that must fail. */
    DeliveryError error(TableSettings settings, String name, byte[] file) {
        DeliveryException failure = catchThrowableOfType(DeliveryException.class, () -> load(settings, name, file));
        assertThat(failure).as("the attempt's failure").isNotNull();
        return failure.error();
    }

    List<TestHeldMessage> held() {
        return started.stream().filter(TestHeldMessage::isKept).toList();
    }

    TestHeldMessage onlyHeld() {
        assertThat(held()).hasSize(1);
        return held().get(0);
    }

    private static void emptyDatabase() {
        DATABASE.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO " + LOADER);
    }
}
