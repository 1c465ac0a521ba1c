package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** While the file {@code armed} exists, Byteman halts the JVM whenever one particular message is sent. */
@Tag("long")
class WhenADeliveryCrashesTheNodeIT {
    private static final int MAX_CRASHES = 5;
    private static final String HALT = """
            RULE halt
            CLASS dev.cloakroom.connectors.folder.FolderOutlet
            METHOD send
            BIND armed:java.io.File = new java.io.File("armed")
            IF $1.message().name().equals("m-fatal") && armed.exists()
            DO killJVM(99)
            ENDRULE
            """;

    @Test
    void itIsSuspendedAndTheOthersOfItsBatchAreDelivered() throws Exception {
        try (NodeProcess node = new NodeProcess("inboxes: { in: {} }\noutlets: { out: { type: folder, path: out } }")) {
            node.environment.put("JAVA_OPTS", "-Xmx128m " + PackagedProduct.byteman(node.home, HALT));
            Files.createFile(node.home.resolve("armed"));
            node.start();
            node.client.pause("out");
            List<Message> others = new ArrayList<>(List.of(node.send("in", "a", new byte[1])));
            Message fatal = node.send("in", "m-fatal", new byte[1]);
            others.add(node.send("in", "z", new byte[1]));

            int crashes = 0;
            for (resume(node); crashes(node, fatal); restartPaused(node)) {
                assertThat(++crashes).isLessThanOrEqualTo(MAX_CRASHES);
            }

            Delivery delivery = node.awaitDelivery(fatal);
            assertThat(crashes).isGreaterThan(3);
            assertThat(delivery.state()).isEqualTo(State.SUSPENDED);
            assertThat(delivery.error().code()).isEqualTo("node-crashed");
            for (Message other : others) {
                assertThat(node.awaitDelivery(other).state()).isEqualTo(State.DELIVERED);
            }

            Files.delete(node.home.resolve("armed"));
            node.client.retry(fatal.id(), Selection.all());
            node.awaitEmptyStores();
            assertThat(PackagedProduct.fileNames(node.home.resolve("out"))).containsExactly("a", "m-fatal", "z");
        }
    }

    /** Waits until the delivery is suspended or the node has halted. Returns whether it has halted. */
    private static boolean crashes(NodeProcess node, Message fatal) throws Exception {
        try {
            node.awaitSettled(fatal);
            return false;
        } catch (IOException e) {
            assertThat(node.awaitExit()).isEqualTo(99);
            return true;
        }
    }

    /** Pauses the outlet during the restart, so that the start finishes before the next crash. */
    private static void restartPaused(NodeProcess node) throws Exception {
        node.database().useHandle(handle -> handle.execute("INSERT INTO cloakroom.pause VALUES ('out')"));
        node.start();
        resume(node);
    }

    private static void resume(NodeProcess node) throws Exception {
        node.database().useHandle(handle -> handle.execute("DELETE FROM cloakroom.pause"));
    }
}
