package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the files in {@code examples} unchanged, except for their ports. */
@Tag("long")
class WhenTheExamplesAreRunIT {
    private static final Path EXAMPLES = PackagedProduct.CHECKOUT.resolve("examples");
    private static final byte[] BYTES = PackagedProduct.bytes(2_000_000);

    private static NodeProcess node;
    private static LocalHttpReceiver partner;

    @BeforeAll
    static void start() throws Exception {
        node = new NodeProcess(Files.readString(EXAMPLES.resolve("fan-out.yaml")) + NodeProcess.BROKER
                + "inboxes: { default, unhashed: { sha256: false } }");
        partner = new LocalHttpReceiver(node.home.resolve("partner"));
        node.environment.put("PARTNER_URL", partner.url());
        node.start();
    }

    @AfterAll
    static void stop() throws Exception {
        partner.close();
        node.close();
    }

    @Test
    void theJavaConsumerSavesAPayload() throws Exception {
        consumes(
                "java",
                List.of(
                        PackagedProduct.JAVA,
                        "-cp",
                        PackagedProduct.CHECKOUT.resolve("cli/target/lib") + "/*",
                        EXAMPLES.resolve("SavePayloads.java").toString()));
    }

    @Test
    void thePythonConsumerSavesAPayload() throws Exception {
        PackagedProduct.requirePython("stomp");
        consumes(
                "python",
                List.of(
                        PackagedProduct.PYTHON,
                        EXAMPLES.resolve("save_payloads.py").toString()));
    }

    @Test
    void theFanOutRoutesMessagesAndItsRuleTerminatesOnHttp410() throws Exception {
        assertThat(node.awaitSettled(toPartner("taken")).deliveries())
                .extracting(Delivery::outlet, Delivery::state)
                .containsExactly(tuple("archive", State.DELIVERED), tuple("partner", State.DELIVERED));
        assertThat(partner.folder.resolve("taken")).hasBinaryContent(BYTES);

        partner.status = 410;
        Message gone = toPartner("gone");
        node.awaitEmptyStores();
        assertThat(node.client.message(gone.id()).deliveries())
                .extracting(Delivery::state)
                .containsExactly(State.DELIVERED, State.TERMINATED);
    }

    private static Message toPartner(String name) throws IOException {
        return node.client.send(
                "default", Parcel.of(new ByteArrayInputStream(BYTES)).name(name).property("region", "eu"));
    }

    private static void consumes(String folder, List<String> program) throws Exception {
        Process consumer = new ProcessBuilder(
                        Stream.concat(program.stream(), Stream.of(folder, Integer.toString(node.brokerPort)))
                                .toList())
                .directory(node.home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(node.home.resolve(folder + ".log").toFile())
                .start();
        try {
            Message message = node.awaitSettled(node.send("default", "größe.csv", BYTES));
            assertThat(message.state())
                    .as(Files.readString(node.home.resolve(folder + ".log")))
                    .isEqualTo(State.DELIVERED);
            assertThat(PackagedProduct.fileNames(node.home.resolve(folder)))
                    .hasSize(1)
                    .allSatisfy(name ->
                            assertThat(node.home.resolve(folder).resolve(name)).hasBinaryContent(BYTES));
            assertThat(node.awaitSettled(node.send("unhashed", "plain.csv", BYTES))
                            .state())
                    .isEqualTo(State.DELIVERED);
        } finally {
            consumer.destroyForcibly().waitFor();
        }
    }
}
