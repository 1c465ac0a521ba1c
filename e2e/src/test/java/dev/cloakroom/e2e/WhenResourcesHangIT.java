package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A store and an outlet's folder hang, and each internal queue has an invalid message. A folder hangs because its files are
 * replaced with named pipes: opening one blocks and cannot be interrupted, as on a hung network mount.
 */
@Tag("long")
class WhenResourcesHangIT {
    private static final int MESSAGES = 100;
    private static final String YAML = """
            stores: { good: { type: folder, path: good, inline: false }, sick: { type: folder, path: sick, inline: false }, db: { type: postgres } }
            inboxes: { good: { store: good }, sick: { store: sick }, stuck: { store: db }, late: { store: good } }
            outlets:
              one: { type: folder, path: one, filter: "inbox IN ('good', 'sick')", retry: { delay: 1s, maxDelay: 5s } }
              two: { type: folder, path: two, filter: "inbox = 'good'" }
              stuck: { type: folder, path: stuck, filter: "inbox = 'stuck'", retry: { delay: 1s, maxDelay: 5s } }
            """;
    private static final List<String> ADDRESSES = List.of(
            "cloakroom.outlet.one",
            "cloakroom.outlet.two",
            "cloakroom.outlet.stuck",
            "cloakroom.notifications",
            "cloakroom.replies");

    @Test
    void theOtherOutletsDeliverAndTheirPayloadsAreDeleted() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess node = NodeProcess.started(servers.yaml() + YAML)) {
            rate(node, "warm-up");
            double healthy = rate(node, "healthy");

            // There are more of these than the outlet has workers. The deletion of one more payload will hang.
            node.client.pause("one");
            List<Message> waiting = new ArrayList<>();
            for (int i = 0; i < 12; i++) {
                waiting.add(node.send("sick", "sick-" + i, PackagedProduct.bytes(300_000)));
            }
            Message unwanted = node.send("sick", "unwanted", PackagedProduct.bytes(10));
            List<String> storeFiles = new ArrayList<>(List.of("sick/.cloakroom/id"));
            waiting.forEach(message -> storeFiles.add("sick/" + message.id()));

            try (AutoCloseable unusedFolder = hang(node, List.of("stuck/.cloakroom/id"))) {
                try (AutoCloseable unusedStore = hang(node, storeFiles)) {
                    assertThat(node.post("/v1/messages/" + unwanted.id() + "/terminate", "")
                                    .statusCode())
                            .isEqualTo(200);
                    node.client.resume("one");
                    waiting.add(node.send("stuck", "stuck", PackagedProduct.bytes(10)));
                    sendInvalidMessages(servers);

                    double whileDetecting = rate(node, "early");
                    await().untilAsserted(() -> assertThat(text(node, "/v1/status"))
                            .contains("The folder of outlet stuck cannot be used", "Store sick"));
                    double afterwards = rate(node, "late");
                    System.out.printf(
                            "Messages a second, delivered twice and deleted: %.1f without faults,"
                                    + " %.1f as they begin, %.1f once they are known%n",
                            healthy, whileDetecting, afterwards);

                    assertThat(text(node, "/metrics")).contains("cloakroom_ready 0");
                    assertThat(node.request("PUT", "/v1/inboxes/sick/refused", new byte[1])
                                    .statusCode())
                            .isEqualTo(503);
                    node.configure(servers.yaml() + YAML
                            + "  added: { type: folder, path: added, filter: \"inbox = 'late'\" }\n");
                    node.signal("HUP");
                    await().until(() -> node.client.status().outlets().containsKey("added"));
                    assertDelivered(node, node.send("late", "late", PackagedProduct.bytes(10)));
                }

                node.kill();
                node.start();
                rate(node, "restarted");
                assertThat(node.get("/readyz").statusCode()).isEqualTo(200);
            }

            for (Message message : waiting) {
                assertDelivered(node, message);
            }
            node.awaitEmptyStores();
            await().untilAsserted(() -> assertThat(text(node, "/v1/status")).doesNotContain("outlet stuck"));
        }
    }

    /** Sends messages through the healthy store, and waits until both outlets have them and their payloads are deleted. */
    private static double rate(NodeProcess node, String round) throws Exception {
        long start = System.nanoTime();
        PackagedProduct.inParallel(
                4,
                IntStream.range(0, MESSAGES)
                        .<Callable<Message>>mapToObj(
                                i -> () -> node.send("good", round + "-" + i, PackagedProduct.bytes(1_000)))
                        .toList());
        await().until(() -> node.client.status().stores().get("good").payloads() == 0
                && node.home.resolve("good").toFile().list().length == 1);
        double rate = MESSAGES * 1e9 / (System.nanoTime() - start);
        for (int i = 0; i < MESSAGES; i++) {
            for (String outlet : List.of("one", "two")) {
                assertThat(node.home.resolve(Path.of(outlet, round + "-" + i)))
                        .hasBinaryContent(PackagedProduct.bytes(1_000));
            }
        }
        return rate;
    }

    /** Replaces the files with pipes. Closing the result restores them, and then unblocks the waiting readers. */
    private static AutoCloseable hang(NodeProcess node, List<String> files) throws Exception {
        String each = "for file in " + String.join(" ", files) + "; do kept=kept/${file//\\//-}; %s; done";
        node.shell("mkdir -p kept; "
                        + each.formatted("ln $file $kept; mkfifo $kept.pipe; ln $kept.pipe new; mv new $file"))
                .ok();
        return () -> node.shell(each.formatted("mv $kept $file") + "; " + each.formatted(": <>$kept.pipe"))
                .ok();
    }

    private static void sendInvalidMessages(ExternalServers servers) throws Exception {
        try (ServerLocator locator = ActiveMQClient.createServerLocator("tcp://127.0.0.1:"
                        + servers.broker.getRemotingService().getAcceptor("tcp").getActualPort());
                ClientSession session = locator.createSessionFactory()
                        .createSession("app", ExternalServers.BROKER_PASSWORD, false, true, true, false, 0)) {
            for (String address : ADDRESSES) {
                session.createProducer(address)
                        .send(session.createMessage(ClientMessage.BYTES_TYPE, true)
                                .writeBodyBufferBytes(new byte[] {1, 2, 3}));
            }
        }
    }

    private static void assertDelivered(NodeProcess node, Message message) throws Exception {
        assertThat(node.awaitDelivery(message)).extracting(Delivery::state).isEqualTo(State.DELIVERED);
    }

    private static String text(NodeProcess node, String path) throws Exception {
        return new String(node.get(path).body(), UTF_8);
    }
}
