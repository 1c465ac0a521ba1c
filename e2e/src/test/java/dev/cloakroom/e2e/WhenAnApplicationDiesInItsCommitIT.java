package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.XaSession;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Transaction;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.tools.ToolProvider;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@code examples/RecordAndSend.java}, which has its own PostgreSQL and Narayana. */
@Tag("long")
class WhenAnApplicationDiesInItsCommitIT {
    private static final byte[] BYTES = PackagedProduct.bytes(2_000_000);

    private static NodeProcess node;
    private static EmbeddedPostgres postgres;
    private static String database;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started("");
        postgres = EmbeddedPostgres.start(node.home.resolve("own"), System.getenv());
        database = postgres.url() + "?user=" + EmbeddedPostgres.USER + "&password=" + postgres.password();
        // The example runs five times, so it is compiled only once.
        String[] options = {
            "-proc:none",
            "-d",
            node.home.resolve("classes").toString(),
            PackagedProduct.CHECKOUT.resolve("examples/RecordAndSend.java").toString()
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options))
                .isZero();
    }

    @AfterAll
    static void stop() throws Exception {
        postgres.close();
        node.close();
    }

    /** The database is enlisted first, so it has already committed when the upload's commit begins. */
    @ParameterizedTest
    @CsvSource({"prepare, EXIT, 0, 0", "commit, ENTRY, 1, 1"})
    void itsOwnRecoveryLeavesBothOrNeither(String method, String moment, int rowsAtDeath, int outcome)
            throws Exception {
        Files.write(node.home.resolve(method), BYTES);
        PackagedProduct.Result killed =
                run(PackagedProduct.haltAt(node.home, "dev.cloakroom.client.XaSession", method, moment), method);

        assertThat(killed.status()).as(killed.err()).isEqualTo(99);
        assertThat(node.client.unsettledTransactions())
                .extracting(Transaction::state)
                .containsExactly(Transaction.Phase.PREPARED);
        assertThat(rows(method)).hasSize(rowsAtDeath);
        assertThat(node.messagesNamed(method)).isEmpty();

        run("").ok();
        assertThat(rows(method))
                .hasSize(outcome)
                .isEqualTo(node.messagesNamed(method).stream().map(Message::id).toList());
        assertThat(node.client.unsettledTransactions()).isEmpty();
        assertThat(Jdbi.create(database)
                        .<List<String>, RuntimeException>withHandle(
                                handle -> handle.select("SELECT gid FROM pg_prepared_xacts")
                                        .mapTo(String.class)
                                        .list()))
                .isEmpty();
        node.awaitEmptyStores();
    }

    @Test
    void withoutACrashItCommitsBoth() throws Exception {
        Files.write(node.home.resolve("both"), BYTES);
        run("", "both").ok();

        assertThat(node.client
                        .await(rows("both").get(0), Duration.ofSeconds(60))
                        .state())
                .isEqualTo(State.DELIVERED);
        assertThat(node.data("out/both")).hasBinaryContent(BYTES);
    }

    @Test
    void aBranchThatAnOperatorHasRolledBackReportsAHeuristicOutcome() throws Exception {
        XaSession session = node.client.xaSession();
        Xid xid = new XidImpl(new byte[] {1}, 7, new byte[] {2});
        session.start(xid, XAResource.TMNOFLAGS);
        session.send("default", Parcel.of(new ByteArrayInputStream(BYTES)));
        session.end(xid, XAResource.TMSUCCESS);
        session.prepare(xid);
        node.client.rollback(node.client.unsettledTransactions().get(0).id());

        assertThatThrownBy(() -> session.commit(xid, false))
                .hasFieldOrPropertyWithValue("errorCode", XAException.XA_HEURRB);
        assertThatThrownBy(() -> session.send("default", Parcel.of(InputStream.nullInputStream())))
                .isInstanceOf(IllegalStateException.class);
    }

    private static List<UUID> rows(String file) {
        return Jdbi.create(database)
                .withHandle(handle -> handle.select("SELECT message FROM shipment WHERE file = ?", file)
                        .mapTo(UUID.class)
                        .list());
    }

    private static PackagedProduct.Result run(String options, String... file) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                PackagedProduct.JAVA,
                "-cp",
                PackagedProduct.CHECKOUT.resolve("cli/target/lib") + "/*:classes",
                "RecordAndSend",
                database,
                node.url("").toString()));
        command.addAll(List.of(file));
        return PackagedProduct.exec(
                node.home, Map.of("JDK_JAVA_OPTIONS", PackagedProduct.QUICK_START + " " + options), command);
    }
}
