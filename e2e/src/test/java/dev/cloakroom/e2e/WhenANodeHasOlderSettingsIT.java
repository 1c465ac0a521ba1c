package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class WhenANodeHasOlderSettingsIT {
    private static final String OLD = """
            stores: { db: { type: postgres } }
            inboxes: { in: { store: db } }
            outlets:
              first: { type: queue, filter: "TRUE" }
            """;
    private static final String NEW = OLD + "  second: { type: queue, filter: \"TRUE\", retry: { delay: 1h } }\n";

    @Test
    void itRefusesNewMessagesAndRetriesTheFailuresOfAnOutletThatItLacks() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess old = NodeProcess.started("node: a\n" + servers.yaml() + OLD);
                NodeProcess updated = NodeProcess.started("node: b\n" + servers.yaml() + NEW)) {
            Message message = updated.send("in", "file", new byte[1]);
            await().until(() -> updated.log().contains("Passed to the consumers of outlet second"));
            UUID delivery = second(updated, message).id();

            old.post("/v1/attempts/" + message.id() + "." + delivery + ".1/nack", "{\"category\": \"transient\"}");

            assertThat(second(updated, message).attempts()).isOne();
            assertThat(second(updated, message).state()).isEqualTo(State.PENDING);
            updated.client.terminate(message.id(), Selection.all());

            assertRefuses(old, "newer settings with the outlet second");
            old.stop();
            assertThat(old.start().get("/readyz").statusCode()).isEqualTo(503);
            assertThat(updated.get("/readyz").statusCode()).isEqualTo(200);
            old.configure("node: a\n" + servers.yaml() + NEW);
            old.signal("HUP");
            await().until(() -> old.get("/readyz").statusCode() == 200);
            assertThat(old.send("in", "file", new byte[1]).deliveries()).hasSize(2);
        }
    }

    @Test
    void itRefusesNewMessagesUntilItLoadsTheCentralConfiguration() throws Exception {
        try (NodeProcess node = NodeProcess.started("central: true\n" + NodeProcess.BROKER + OLD)) {
            String routing = NEW.substring(NEW.indexOf("inboxes"));
            // This simulates a version that was applied through another node, where the variable is set.
            node.database()
                    .useHandle(handle -> handle.execute(
                            "INSERT INTO cloakroom.configuration VALUES (1, now(), 'ops', ?)",
                            routing.replace("1h", "'${ONLY_ON_OTHER_NODES}'")));

            assertRefuses(node, "version 1 of the central configuration");
            node.client.apply(routing.getBytes(UTF_8), false);
            await().until(() -> node.get("/readyz").statusCode() == 200);
            assertThat(node.send("in", "file", new byte[1]).deliveries()).hasSize(2);
        }
    }

    private static void assertRefuses(NodeProcess node, String warning) throws Exception {
        await().until(() -> node.get("/readyz").statusCode() == 503);
        assertThat(NodeProcess.problem(node.request("PUT", "/v1/inboxes/in/refused", new byte[1]))
                        .code())
                .isEqualTo("unavailable");
        assertThat(node.messagesNamed("refused")).isEmpty();
        await().until(() -> node.client.status().warnings().toString().contains(warning));
    }

    private static Delivery second(NodeProcess node, Message message) throws Exception {
        return node.client.message(message.id()).deliveries().stream()
                .filter(delivery -> delivery.outlet().equals("second"))
                .findFirst()
                .orElseThrow();
    }
}
