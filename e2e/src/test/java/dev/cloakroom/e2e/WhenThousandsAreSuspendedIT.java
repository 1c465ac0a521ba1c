package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.protocol.Message;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class WhenThousandsAreSuspendedIT {
    /** Their NACKs and ACKs, plus one more, also exceed the backlog limit of an idle subscriber. */
    @Test
    void oneRetryDeliversEachOnceWhileASubscriberSleeps() throws Exception {
        int count = 5_000;
        String size = "19.5 KiB";
        try (NodeProcess node = NodeProcess.started(NodeProcess.BROKER
                        + "outlets: { out: { type: folder, path: out, ifExists: rename, retry: { attempts: 1 } } }");
                JMSContext sleeper = node.broker().createContext()) {
            Path out = node.home.resolve("out");
            PathUtils.deleteDirectory(out);
            sleeper.createSharedDurableConsumer(sleeper.createTopic("cloakroom.notifications"), "sleeper");
            List<String> names =
                    IntStream.range(0, count).mapToObj("%04d"::formatted).toList();
            PackagedProduct.inParallel(
                    8,
                    names.stream()
                            .<Callable<Message>>map(name -> () -> node.send("default", name, name.getBytes(UTF_8)))
                            .toList());
            await().atMost(Duration.ofMinutes(5))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> node.client.status().outlets().get("out").suspended() == count);

            Files.createDirectory(out);
            assertThat(node.run("retry", "--all").ok())
                    .isEqualTo("Retried " + count + " suspended deliveries of " + size + ".\n");

            await().atMost(Duration.ofMinutes(5))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> node.client.status().stores().get("disk").payloads() == 0);
            assertThat(PackagedProduct.fileNames(out))
                    .isEqualTo(names)
                    .allSatisfy(name -> assertThat(out.resolve(name)).hasContent(name));
            assertThat(node.log()).doesNotContain("sleeper", "ARJUNA");
            node.awaitSettled(node.send("default", "last", new byte[1]));
            await().until(() -> node.log().contains("The subscription sleeper was deleted") == (2 * count >= 10_000));
            node.awaitEmptyStores();
        }
    }
}
