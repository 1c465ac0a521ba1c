package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.Query;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.NewReference;
import dev.cloakroom.protocol.Reference;
import dev.cloakroom.protocol.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Runs {@code cloakroom consume}, and builds and runs the examples for applications outside the checkout. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WhenApplicationsConsumeIT {
    private static final Path EXAMPLES = PackagedProduct.CHECKOUT.resolve("examples");
    private static final byte[] BYTES = PackagedProduct.bytes(2_000_000);

    private static NodeProcess node;
    private static ActiveMQServer broker;
    private static String brokerUrl;

    @BeforeAll
    static void start() throws Exception {
        node = NodeProcess.started(Files.readString(EXAMPLES.resolve("applications.yaml")));
        brokerUrl = "tcp://127.0.0.1:" + NodeProcess.freePort();
        broker = ExternalServers.broker(node.home.resolve("own-broker"), brokerUrl);
        broker.getConfiguration().setSecurityEnabled(false);
        broker.start();
        Files.write(node.home.resolve("sample"), BYTES);
        InstalledArtifacts.install();
    }

    @AfterAll
    static void stop() throws Exception {
        broker.stop();
        node.close();
    }

    @AfterEach
    void terminateWhatHasFailed() throws IOException {
        node.client.terminateAll(Selection.all());
    }

    @Test
    void theJmsExampleCopiesAFile() throws Exception {
        assertThat(runExample("jms", node.url("") + " " + brokerUrl + " ../sample ../copy"))
                .contains("Received 2000000 bytes");

        assertThat(node.home.resolve("copy")).hasBinaryContent(BYTES);
        assertConsumed(BYTES.length);
    }

    @Test
    @Tag("long")
    void theSpringBootExampleMovesAHundredMegabytes() throws Exception {
        assertThat(runExample(
                        "spring-boot", "--cloakroom.url=" + node.url("") + " --spring.artemis.broker-url=" + brokerUrl))
                .contains("Received 100000000 bytes");

        assertConsumed(100_000_000);
    }

    @Test
    @Tag("long")
    void theCamelExampleStreamsMoreThanItsHeap() throws Exception {
        node.shell("mkdir in; head -c 200000000 /dev/zero > in/large").ok();

        runExample("camel", node.url("") + " " + node.home.resolve("in") + " " + node.home.resolve("out"));

        assertThat(node.home.resolve("out/large")).hasSize(200_000_000);
        assertThat(node.awaitSettled(node.messagesNamed("large").get(0)).state())
                .isEqualTo(State.DELIVERED);
    }

    @Test
    @Tag("long")
    void theJunitExamplePasses() throws Exception {
        maven("junit", "", "test");

        assertThat(node.home.resolve("junit/target/surefire-reports/org.example.ExportTest.txt"))
                .content()
                .contains("Tests run: 1, Failures: 0, Errors: 0");
    }

    /** This runs last, because the poll that it leaves behind would delay another test's placeholder. */
    @Test
    @Order(Integer.MAX_VALUE)
    void thePythonExampleSavesAPayload() throws Exception {
        PackagedProduct.requirePython("json");
        Message message = node.send("orders", "python", BYTES);
        Process consumer = new ProcessBuilder(
                        PackagedProduct.PYTHON,
                        "-I",
                        EXAMPLES.resolve("poll_payloads.py").toString(),
                        node.url("").toString(),
                        "workers",
                        "python")
                .directory(node.home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(node.home.resolve("python.log").toFile())
                .start();
        try {
            assertThat(node.awaitDelivery(message).state())
                    .as(Files.readString(node.home.resolve("python.log")))
                    .isEqualTo(State.DELIVERED);
        } finally {
            consumer.destroyForcibly().waitFor();
        }

        assertThat(node.home
                        .resolve("python")
                        .resolve(message.deliveries().get(0).id().toString()))
                .hasBinaryContent(BYTES);
    }

    @Test
    void theCommandSavesEachPayloadAndReplacesNoFile() throws Exception {
        List<Message> sent = List.of(
                node.send("orders", "größe $(x).csv", BYTES), node.send("orders", "größe $(x).csv", new byte[0]));

        List<String> printed = node.run("consume", "workers", "--to", "saved/here", "--count", "2")
                .ok()
                .lines()
                .toList();

        assertThat(printed).hasSize(2).contains("saved/here/größe $(x).csv");
        assertThat(printed)
                .map(path -> Files.size(node.home.resolve(path)))
                .containsExactlyInAnyOrder((long) BYTES.length, 0L);
        assertThat(PackagedProduct.fileNames(node.home.resolve("saved/here"))).hasSize(2);
        for (Message message : sent) {
            assertThat(node.awaitSettled(message).state()).isEqualTo(State.DELIVERED);
        }
    }

    @Test
    void aCommandsExitStatusIsTheAnswerAndASendersTextStaysText() throws Exception {
        Message good = node.client.send(
                "orders",
                Parcel.of(node.home.resolve("sample"))
                        .name("`touch x`; $(touch x)")
                        .property("status", "0"));
        Message bad = node.client.send(
                "orders", Parcel.of(node.home.resolve("sample")).property("status", "65"));

        PackagedProduct.Result result = node.run(
                "consume",
                "workers",
                "--count",
                "2",
                "--",
                "sh",
                "-c",
                "test $CLOAKROOM_PROP_STATUS = 0 || exit $CLOAKROOM_PROP_STATUS; cat > piped; echo \"$CLOAKROOM_NAME $CLOAKROOM_SIZE\"");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEqualTo("`touch x`; $(touch x) 2000000\n");
        assertThat(node.home.resolve("piped")).hasBinaryContent(BYTES);
        assertThat(node.home.resolve("x")).doesNotExist();
        assertThat(node.awaitDelivery(good).state()).isEqualTo(State.DELIVERED);
        assertThat(node.awaitDelivery(bad).error())
                .extracting(DeliveryError::code, DeliveryError::category)
                .containsExactly("exit-65", DeliveryError.Category.PERMANENT);
    }

    @Test
    void aCommandNeverSeesTheEndOfADamagedPayload() throws Exception {
        Message message = node.send("orders", "damaged", BYTES);
        node.shell("printf x | dd conv=notrunc of=$(find cloakroom-data/staging -type f -name '" + message.id() + "*')")
                .ok();

        assertThat(node.run("consume", "workers", "--count", "1", "--", "sh", "-c", "cat > /dev/null; touch finished")
                        .status())
                .isEqualTo(1);

        assertThat(node.home.resolve("finished")).doesNotExist();
        assertThat(node.awaitDelivery(message).error().code()).isEqualTo("payload-corrupt");
    }

    @Test
    void aCommandNeverSeesTheEndOfItsInputIfConsumeIsKilled() throws Exception {
        Message message = node.send("orders", "interrupted", BYTES);
        Process consume = node.spawn(
                "killed",
                "consume",
                "workers",
                "--",
                "sh",
                "-c",
                "head -c 1 > started; until test -e go; do sleep 0.1; done; cat > /dev/null; touch ended");
        await().until(() -> node.home.resolve("started").toFile().length() == 1);
        List<ProcessHandle> children = consume.children().toList();

        consume.destroyForcibly().waitFor();
        Files.createFile(node.home.resolve("go"));

        await().until(() ->
                children.stream().allMatch(child -> child.info().command().isEmpty()));
        assertThat(node.home.resolve("ended")).doesNotExist();
        node.client.terminate(message.id(), Selection.all());
    }

    @Test
    void anOperatorListsKeepsAndTerminatesAReference() throws Exception {
        Reference reference = node.client
                .references()
                .add(
                        UUID.randomUUID(),
                        "jms",
                        Parcel.of(node.home.resolve("sample")),
                        new NewReference("lost", null, false, false, null));
        String id = reference.id().toString();

        assertThat(node.run("references").ok()).containsPattern(id + ".* sending .* lost");
        assertThat(node.run("references", "keep", id.substring(24)).ok()).contains("is sent");
        assertThat(node.run("references", "terminate", id, "--confirm", reference.confirmation())
                        .err())
                .contains("has changed");
        node.run("references", "terminate", id, "--yes").ok();

        assertThat(node.client.message(reference.messageId()).staged()).isFalse();
    }

    private static void assertConsumed(long size) throws IOException {
        assertThat(node.client.references().list(true)).isEmpty();
        assertThat(node.client.messages(Query.all().inbox("jms")).items())
                .anyMatch(message -> message.size() == size && message.state() != State.TERMINATED);
    }

    private static String runExample(String name, String arguments) throws Exception {
        return maven(name, name.equals("camel") ? "-Xmx128m" : "", "compile exec:java '-Dexec.args=" + arguments + "'");
    }

    private static String maven(String example, String options, String goals) throws Exception {
        return node.shell(
                        "mkdir %1$s; cp -r '%2$s'/%1$s/{pom.xml,src} %1$s; cd %1$s; MAVEN_OPTS='%3$s %4$s' mvn -B -q %5$s"
                                .formatted(example, EXAMPLES, PackagedProduct.QUICK_START, options, goals))
                .ok();
    }
}
