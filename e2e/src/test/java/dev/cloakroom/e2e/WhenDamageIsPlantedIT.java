package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.CheckReport;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import jakarta.jms.JMSContext;
import jakarta.jms.XAJMSContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.apache.commons.io.file.PathUtils;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shows that the ledger and {@code check} detect faults, and that {@code check --repair} fixes what it reports. */
class WhenDamageIsPlantedIT {
    private static NodeProcess node;
    private final Ledger ledger = Ledger.of(node);

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(NodeProcess.BROKER + """
                inboxes: { disk: { store: disk }, db: { store: db }, lined: {}, queued: {} }
                rules: [{ when: "name = 'nacked'", then: terminate }]
                outlets:
                  out: { type: folder, path: out, ifExists: rename, filter: "inbox IN ('disk', 'db')" }
                  line: { type: folder, path: line, ordered: true, filter: "inbox = 'lined'" }
                  workers: { type: queue, filter: "inbox = 'queued'" }
                """);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @AfterEach
    void nothingStaysStaged() throws IOException {
        node.client.resume("out");
        node.awaitEmptyStores();
        ledger.collectDeliveredFiles();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lost", "delivered twice", "damaged", "delivered though rolled back"})
    void theLedgerSeesAMessageThatIs(String fault) throws Exception {
        Ledger.Entry entry = ledger.newEntry(1_000);
        ledger.put("disk", entry);
        node.awaitEmptyStores();
        Path file = node.home.resolve("out").resolve(entry.name);
        switch (fault) {
            case "lost" -> Files.delete(file);
            case "delivered twice" -> ledger.put("db", entry);
            case "damaged" -> Files.write(file, new byte[1_000]);
            default -> entry.result = Ledger.UploadResult.REFUSED;
        }

        await().untilAsserted(() -> assertThat(ledger.faults()).containsExactly(fault + ": " + entry.name));
    }

    @Test
    void theLedgerAndCheckSeeOrphanedBytesInEitherStore() throws Exception {
        Path file = Files.writeString(node.data("staging/" + UUID.randomUUID()), "x");
        sql("INSERT INTO cloakroom.chunk VALUES (gen_random_uuid(), 0, 'x')");

        await().untilAsserted(
                        () -> assertThat(ledger.faults()).hasSize(2).allMatch(fault -> fault.startsWith("orphaned")));
        assertThat(kinds(false)).containsExactly("orphaned-bytes", "orphaned-bytes");
        Files.delete(file);
        sql("DELETE FROM cloakroom.chunk");
    }

    @Test
    void theLedgerAndCheckSeeATransactionInDoubt() throws Exception {
        sql("INSERT INTO cloakroom.transaction_log VALUES ('0:0:0:0:1', 'gone', '', now() - INTERVAL '1 hour')");
        sql("BEGIN; PREPARE TRANSACTION 'planted'");
        Xid xid = new XidImpl(new byte[] {1}, 7, new byte[] {2});
        try (XAJMSContext context = node.broker().createXAContext()) {
            XAResource branch = context.getXAResource();
            branch.start(xid, XAResource.TMNOFLAGS);
            context.createProducer().send(context.createQueue("cloakroom.replies"), "");
            branch.end(xid, XAResource.TMSUCCESS);
            branch.prepare(xid);

            await().untilAsserted(() ->
                    assertThat(ledger.faults()).hasSize(3).allMatch(fault -> fault.startsWith("in doubt")));
            assertThat(kinds(false)).contains("in-doubt");
            branch.rollback(xid);
        }
        sql("ROLLBACK PREPARED 'planted'");
        sql("DELETE FROM cloakroom.transaction_log");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rm $ID                               | false | payload-missing
            truncate -s 5 $ID                    | false | payload-corrupt
            head -c 40000 /dev/zero >$ID         | true  | payload-corrupt
            rm $ID; ln -s $ID $ID                | false | payload-unreadable
            mv .cloakroom/id .cloakroom/../../id | false | store-unreachable
            """)
    void checkFindsDamageInAStore(String script, boolean deep, String kind) throws Exception {
        node.client.pause("out");
        Message message = node.client.send("disk", ledger.newEntry(40_000).parcel());
        node.shell("cd cloakroom-data/staging; ID=" + message.id() + "; " + script)
                .ok();

        assertThat(kinds(deep)).containsExactly(kind);
        node.shell("cd cloakroom-data; [ ! -e id ] || mv id staging/.cloakroom").ok();
        node.client.terminate(message.id(), Selection.all());
    }

    /** SQL puts the rows in the state that they have between the commit of an ACK and the notifier's commit. */
    @Test
    @Tag("long")
    void repairRebuildsAllThatALostBrokerHeld() throws Exception {
        node.client.pause("out");
        node.client.pause("line");
        for (int i = 0; i < 210; i++) {
            ledger.put("db", ledger.newEntry(10));
        }
        Message queued = node.send("queued", "queued", new byte[1]);
        try (OpenTransaction transaction = node.client.begin()) {
            transaction.send("lined", Parcel.of(InputStream.nullInputStream()).name("first"));
            transaction.send("lined", Parcel.of(InputStream.nullInputStream()).name("second"));
            transaction.commit();
        }
        await().until(() -> node.log().contains(queued.id() + " forwarded"));
        sql("UPDATE cloakroom.delivery SET state = 'delivered', attempts = 1 WHERE outlet = 'line' AND place = 0");
        node.stop();
        PathUtils.deleteDirectory(node.data("broker"));
        node.start();

        assertThat(node.log()).contains("The broker has lost its queues");
        assertThat(kinds(false))
                .containsExactlyInAnyOrder(
                        "placeholder-missing", "placeholder-missing", "placeholder-missing", "unclaimed-payload");
        assertThat(node.run("check").status()).isOne();
        assertThat(node.run("check", "--repair").ok())
                .contains("Published 210 placeholders", "Recovered 2", "No problems");
        assertThat(node.client.repair(false).repairs()).isEmpty();
        node.client.resume("out");
        node.client.resume("line");
        try (PlaceholderConsumer unused = PlaceholderConsumer.start(node.broker(), "workers", arrival -> {})) {
            ledger.awaitNoFaults(Duration.ofSeconds(60));
        }
        assertThat(PackagedProduct.fileNames(node.home.resolve("line"))).containsExactly("second");
    }

    /** SQL puts the row in the state that it has between the commit of a NACK and the notifier's commit. */
    @Test
    void repairAppliesTheRulesToALostNack() throws Exception {
        Message message = node.send("queued", "nacked", new byte[1]);
        await().until(() -> node.log().contains(message.id() + " forwarded"));
        try (JMSContext consumer = node.broker().createContext()) {
            consumer.createConsumer(consumer.createQueue("workers"), "name = 'nacked'")
                    .receive(60_000);
        }
        sql("""
                UPDATE cloakroom.delivery
                SET state = 'suspended', nack_pending = TRUE, attempts = 1, deadline = NULL, changed_at = now() - INTERVAL '1 hour',
                    error_code = 'refused', error_category = 'permanent', error_description = 'No.'
                WHERE message = '%s'""".formatted(message.id()));

        assertThat(kinds(false)).containsExactly("nack-missing");
        assertThat(node.client.repair(false).repairs()).containsExactly("Recovered 1 lost notifications.");
        assertThat(node.client.message(message.id()).state()).isEqualTo(State.TERMINATED);
    }

    @Test
    void aPlaceholderThatAConsumerHasTakenIsNotReportedAsLost() throws Exception {
        Message message = node.send("queued", "taken", new byte[1]);
        try (JMSContext consumer = node.broker().createContext()) {
            assertThat(consumer.createConsumer(consumer.createQueue("workers")).receive(60_000))
                    .isNotNull();
        }

        await().during(Duration.ofSeconds(3))
                .until(() -> node.client.repair(false).equals(new CheckReport(true, List.of(), List.of())));
        node.client.terminate(message.id(), Selection.all());
    }

    @Test
    void aKilledEmbeddedDatabaseIsRestartedAutomatically() throws Exception {
        PackagedProduct.killPostgres(node.data("postgres"), "-KILL");

        await().until(() -> ledger.put("db", ledger.newEntry(1_000)) == 201);
        ledger.awaitNoFaults(Duration.ofSeconds(60));
        assertThat(node.log()).contains("was restarted");
    }

    private static List<String> kinds(boolean deep) throws IOException {
        return node.client.check(deep).problems().stream()
                .map(CheckReport.Finding::kind)
                .toList();
    }

    private static void sql(String statement) throws IOException, SQLException {
        try (Handle handle = node.database().open();
                Statement plain = handle.getConnection().createStatement()) {
            plain.execute(statement);
        }
    }
}
