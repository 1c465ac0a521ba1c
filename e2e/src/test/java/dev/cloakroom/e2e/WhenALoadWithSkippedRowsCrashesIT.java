package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The good rows and the held message are in different branches of one transaction. */
@Tag("long")
class WhenALoadWithSkippedRowsCrashesIT {
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess("""
                stores: { disk: { type: folder, path: disk }, db: { type: postgres } }
                inboxes: { disk: { store: disk }, db: { store: db } }
                outlets: { rows: { type: table, table: t, createWith: t.sql, format: csv, header: true, maxBadRows: 1 } }
                """);
        Files.writeString(node.home.resolve("t.sql"), "CREATE TABLE t (n int)");
        CrashPoint.install(node);
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({"disk, after prepare folder", "disk, after commit table", "disk, before commit folder", "db, after log"
    })
    void eachRowEndsUpOnceInTheTableOrInTheHeldMessage(String store, String step) throws Exception {
        node.client.pause("rows");
        Message message = node.send(store, "f", "n\n1\nx\n".getBytes(UTF_8));
        CrashPoint.arm(node, "send " + step);
        node.spawn("resume", "resume", "rows").waitFor();
        assertThat(node.awaitExit()).isEqualTo(CrashTrigger.STATUS);
        node.start();

        assertThat(node.awaitDelivery(message).state()).isEqualTo(State.DELIVERED);
        assertThat(node.database()
                        .<Integer, RuntimeException>withHandle(handle -> handle.execute("DELETE FROM public.t")))
                .isOne();
        List<Message> held = node.client.messages(Query.all().state(State.HELD)).items();
        assertThat(held).hasSize(1);
        try (InputStream rows = node.client.payload(held.get(0))) {
            assertThat(rows).hasBinaryContent("n\nx\n".getBytes(UTF_8));
        }
        node.client.terminate(held.get(0).id(), Selection.all());
        node.awaitEmptyStores();
    }
}
