package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Halts a real process with every branch prepared, just before or just after the decision is logged. */
class WhenTheNodeDiesInACommitIT {
    private static final byte[] BYTES = Product.bytes(700_000);
    private static final String INBOXES = "inboxes: { disk: { store: disk }, db: { store: db } }\n";
    private static final String RECEIVE = "http";
    private static final String SEND = "cloakroom.outlet";
    private static final String NOTIFIER = "cloakroom.notifier";

    private static NodeProcess node;

    @BeforeAll
    static void create() throws IOException {
        node = new NodeProcess(INBOXES);
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({
        RECEIVE + ", ENTRY, disk, false",
        RECEIVE + ", EXIT, disk, true",
        RECEIVE + ", ENTRY, db, false",
        RECEIVE + ", EXIT, db, true",
        SEND + ", ENTRY, disk, true",
        SEND + ", EXIT, db, true",
        NOTIFIER + ", EXIT, disk, true"
    })
    void itsNextStartSettlesThatWithNoTraffic(String thread, String moment, String inbox, boolean arrives)
            throws Exception {
        dieAndRecover(node, node::database, thread, moment, inbox, arrives);
    }

    @Test
    void branchesInExternalServersAreSettledToo() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess other = new NodeProcess(servers.yaml() + INBOXES)) {
            dieAndRecover(other, servers::database, SEND, "ENTRY", "db", true);
            dieAndRecover(other, servers::database, RECEIVE, "EXIT", "disk", true);
            assertThat(servers.broker.getResourceManager().getPreparedTransactions())
                    .isEmpty();
        }
    }

    private static void dieAndRecover(
            NodeProcess node, Callable<Jdbi> database, String thread, String moment, String inbox, boolean arrives)
            throws Exception {
        node.environment.put(
                "JAVA_OPTS",
                Product.halting(
                        node.home,
                        "dev.cloakroom.xa.TransactionLog",
                        "write",
                        moment,
                        "Thread.currentThread().getName().contains(\"" + thread + "\")"));
        node.start();
        Throwable lostAnswer = catchThrowable(() -> node.send(inbox, "file", BYTES));
        assertThat(node.awaitExit()).as("halted, after %s", lostAnswer).isEqualTo(99);
        assertThat(count(database.call(), "pg_prepared_xacts")).isOne();

        node.environment.remove("JAVA_OPTS");
        node.start();
        Path out = node.data("out");
        Jdbi catalog = database.call();
        await().untilAsserted(() -> assertThat(count(catalog, "pg_prepared_xacts")
                        + count(catalog, "cloakroom.transaction_log")
                        + count(catalog, "cloakroom.payload"))
                .isZero());
        node.awaitEmptyStores();
        assertThat(Product.names(out)).isEqualTo(arrives ? List.of("file") : List.of());
        for (Path folder : List.of(out, node.data("staging"))) {
            await().untilAsserted(() ->
                    assertThat(folder.resolve(".cloakroom").toFile().list()).containsExactly("id"));
        }
        if (arrives) {
            assertThat(out.resolve("file")).hasBinaryContent(BYTES);
            Files.delete(out.resolve("file"));
        }
        assertThat(node.stop()).isZero();
    }

    private static long count(Jdbi database, String table) {
        return database.withHandle(handle ->
                handle.select("SELECT count(*) FROM " + table).mapTo(Long.class).one());
    }
}
