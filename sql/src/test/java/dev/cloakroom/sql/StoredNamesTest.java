package dev.cloakroom.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.protocol.Json;
import dev.cloakroom.spi.model.AttemptId;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.delivery.DeliveredFileDao;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.MessageQuery;
import dev.cloakroom.sql.delivery.NewDelivery;
import dev.cloakroom.sql.delivery.NewMessage;
import dev.cloakroom.sql.flow.Outage;
import dev.cloakroom.sql.jdbc.JdbiFactory;
import dev.cloakroom.sql.journal.JournalTopics;
import dev.cloakroom.sql.payload.PayloadRetention;
import dev.cloakroom.sql.payload.QuotaDao;
import dev.cloakroom.sql.payload.UploadMetadata;
import dev.cloakroom.sql.report.ConsoleDao;
import dev.cloakroom.sql.report.TrafficDao;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares stored and public names with literal text, so that renaming Java code cannot change them. */
class StoredNamesTest {
    private static final UUID MESSAGE = UUID.fromString("00000000-0000-0000-0000-00000000000a");
    private static final UUID DELIVERY = UUID.fromString("00000000-0000-0000-0000-00000000000b");
    private static final Instant NOON = Instant.parse("2026-12-25T12:00:00Z");
    private static final AttemptId ATTEMPT = new AttemptId(MESSAGE, DELIVERY, 3);

    @Test
    void dispatchMessageJson() {
        assertRoundTrip(new DispatchMessage("out", ATTEMPT, NOON), """
                {"outlet":"out","turn":{"messageId":"00000000-0000-0000-0000-00000000000a",\
                "deliveryId":"00000000-0000-0000-0000-00000000000b","attempt":3},"at":"2026-12-25T12:00:00.000Z"}""");
    }

    @Test
    void uploadMetadataJson() {
        assertRoundTrip(
                new UploadMetadata(
                        "in", "a", "me", "text/xml", Map.of("k", "v"), new PayloadRetention(5L), true, "t", null, null),
                """
                {"inbox":"in","name":"a","sender":"me","contentType":"text/xml","properties":{"k":"v"},\
                "keep":{"millis":5},"publish":true,"traceparent":"t"}""");
        assertRoundTrip(PayloadRetention.FOREVER, "{\"millis\":null}");
    }

    @Test
    void jsonThatTheInsertOfAMessageReads() {
        MessageMetadata message = new MessageMetadata(
                MESSAGE, "in", "a", "me", 1, "s", "c", "text/xml", Map.of(), MESSAGE, NOON, "t", null, null);
        NewDelivery delivery = new NewDelivery(DELIVERY, "out", 0);

        assertThat(Json.write(new NewMessage(message, PayloadRetention.NONE, false, List.of(delivery))))
                .isEqualTo("""
                {"metadata":{"id":"00000000-0000-0000-0000-00000000000a","inbox":"in","name":"a","sender":"me","size":1,\
                "sha256":"s","crc32c":"c","contentType":"text/xml","properties":{},\
                "batch":"00000000-0000-0000-0000-00000000000a","receivedAt":"2026-12-25T12:00:00.000Z",\
                "traceparent":"t","tracestate":null,"parent":null},"keep":{"millis":0},"isHeld":false,\
                "deliveries":[{"id":"00000000-0000-0000-0000-00000000000b","outlet":"out","place":0,\
                "orderKey":null,"isWaiting":false,"transaction":null}]}""");
    }

    @Test
    void jsonOfAnOutage() {
        assertRoundTrip(
                new Outage(Instant.EPOCH, Instant.EPOCH, 3, List.of(DELIVERY), Fixtures.ERROR, Instant.EPOCH, 1, null),
                """
                {"since":"1970-01-01T00:00:00.000Z","probingSince":"1970-01-01T00:00:00.000Z",\
                "failures":3,"deliveries":["00000000-0000-0000-0000-00000000000b"],\
                "error":{"code":"io-error","category":"transient","description":"The disk is full."},\
                "probeAt":"1970-01-01T00:00:00.000Z","probes":1,"probe":null}""");
    }

    @Test
    void jsonThatTheConsoleReads() {
        assertRoundTrip(new ConsoleDao.StoreUsage("disk", "held", "out", "me", 1, 2), """
                {"store":"disk","reason":"held","outlet":"out","token":"me","payloads":1,"bytes":2}""");
        assertRoundTrip(new ConsoleDao.SuspendedGroup("out", "io-error", 1, 2, NOON, List.of()), """
                {"outlet":"out","code":"io-error","count":1,"bytes":2,"since":"2026-12-25T12:00:00.000Z","newest":[]}""");
        assertRoundTrip(new ConsoleDao.FailingDeliveries("out", 1, "io-error", "d"), """
                {"outlet":"out","count":1,"code":"io-error","description":"d"}""");
        assertRoundTrip(new ConsoleDao.UnfinishedUpload(MESSAGE, "in", "a", "me", 1, 2L, NOON, null), """
                {"id":"00000000-0000-0000-0000-00000000000a","inbox":"in","name":"a","sender":"me","received":1,\
                "length":2,"expiresAt":"2026-12-25T12:00:00.000Z","transaction":null}""");
        assertRoundTrip(
                new TrafficDao.TrafficPoint(NOON, new TrafficDao.Amount(1, 2), new TrafficDao.Amount(3, 4)), """
                {"time":"2026-12-25T12:00:00.000Z","in":{"messages":1,"bytes":2},"out":{"messages":3,"bytes":4}}""");
    }

    @Test
    void attemptIdText() {
        String text = "00000000-0000-0000-0000-00000000000a.00000000-0000-0000-0000-00000000000b.3";

        assertThat(ATTEMPT).hasToString(text);
        assertThat(AttemptId.parse(text)).contains(ATTEMPT);
    }

    @Test
    void pageCursorText() {
        String text = "1798200000000_00000000-0000-0000-0000-00000000000a";

        assertThat(new MessageQuery.Cursor(NOON, MESSAGE)).hasToString(text);
        assertThat(MessageQuery.Cursor.parse(text)).contains(new MessageQuery.Cursor(NOON, MESSAGE));
    }

    @Test
    void searchParameters() {
        assertThat(Stream.of(MessageQuery.Criterion.values()).map(Object::toString))
                .containsExactlyInAnyOrder(
                        "state",
                        "inbox",
                        "name",
                        "sender",
                        "batch",
                        "parent",
                        "propertyValue",
                        "nameContains",
                        "senderContains",
                        "idContains",
                        "since",
                        "until",
                        "store",
                        "outlet",
                        "code");
    }

    @Test
    void journalTopics() {
        assertThat(List.of(JournalTopics.MESSAGE, JournalTopics.OUTLET, JournalTopics.NODE, JournalTopics.TRACE))
                .containsExactly("cloakroom.message", "cloakroom.outlet", "cloakroom.node", "cloakroom.trace");
    }

    /** Flyway refuses to start if an applied migration has changed, even in a comment. */
    @ParameterizedTest
    @CsvSource({
        "V1__catalog.sql, 722cfd42dcfb8bda0a536280d4d2cf9265a54dc78557e225aba44360b71de6f9",
        "V2__journal.sql, f65a7f555055f49102e03e2c88a1d8e3de605f27647281aba4e75b8807d84fb5"
    })
    void releasedMigrations(String file, String sha256) throws Exception {
        try (InputStream script = getClass().getResourceAsStream("/dev/cloakroom/sql/migrations/" + file)) {
            assertThat(script).isNotNull();
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(script.readAllBytes());
            assertThat(HexFormat.of().formatHex(digest)).isEqualTo(sha256);
        }
    }

    /** Nodes of different releases exclude each other only if they lock the same keys. */
    @Test
    void advisoryLockKeys() {
        assertThat(lockStatement(Schema::migrate))
                .containsExactly("SELECT pg_advisory_xact_lock(hashtext('cloakroom upgrade'))");
        assertThat(lockStatement(database -> new QuotaDao(JdbiFactory.create(database)).reserve(MESSAGE, usage -> 0)))
                .endsWith(0x636c6f616b51L);
        assertThat(lockStatement(
                        database -> new DeliveredFileDao(JdbiFactory.create(database), JdbiFactory.create(database))
                                .tryLock("folder", "A.txt")))
                .endsWith(UUID.nameUUIDFromBytes("folder/a.txt".getBytes(UTF_8)).getLeastSignificantBits());
    }

    private static void assertRoundTrip(Object value, String json) {
        assertThat(Json.write(value)).isEqualTo(json);
        assertThat(Json.read(json, value.getClass())).isEqualTo(value);
    }

    /** Runs the action on a stub database, up to its first advisory lock. Returns that SQL and its arguments. */
    private static List<Object> lockStatement(ThrowingConsumer<DataSource> action) {
        List<Object> statement = new ArrayList<>();
        assertThatThrownBy(() -> action.accept(stub(DataSource.class, statement)))
                .hasRootCauseMessage("Reached the lock");
        return statement;
    }

    private static <T> T stub(Class<T> type, List<Object> statement) {
        return type.cast(Proxy.newProxyInstance(
                StoredNamesTest.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("prepareStatement")) {
                        statement.clear();
                        statement.add(arguments[0]);
                    } else if (method.getName().equals("setLong")) {
                        statement.add(arguments[1]);
                    } else if (method.getName().equals("execute")
                            && statement.get(0).toString().contains("advisory")) {
                        throw new SQLException("Reached the lock");
                    }
                    Class<?> result = method.getReturnType();
                    if (result == boolean.class) {
                        return method.getName().equals("getAutoCommit");
                    }
                    if (result == int.class) {
                        return 0;
                    }
                    return result.isInterface() ? stub(result, statement) : null;
                }));
    }
}
