package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Parcel;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.DeliveryError;
import dev.cloakroom.protocol.Headers;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.Placeholder;
import dev.cloakroom.protocol.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.camel.component.exec.ExecComponent;
import org.apache.commons.exec.CommandLine;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type of outlet, on one node with a heap of 128 MiB. */
class WhenAnOutletDeliversIT {
    private static NodeProcess process;
    private static LocalHttpReceiver partner;
    private static LocalSftpServer bank;
    private static PlaceholderConsumer worker;
    private static volatile boolean workerFails;

    @BeforeAll
    static void start() throws Exception {
        process = new NodeProcess("");
        partner = new LocalHttpReceiver(process.home.resolve("partner"));
        bank = new LocalSftpServer(process.home);
        Files.createDirectories(process.home.resolve("camel"));
        Files.copy(process.home.resolve("known_hosts"), process.home.resolve("other_hosts"));
        Map<String, String> outlets = Map.of(
                "folder", "type: folder, path: folder",
                "http",
                        "type: http, url: '" + partner.url()
                                + "/in/{name}?from={sender}', headers: { Authorization: Bearer partner-secret }, idleTimeout: 2s",
                "nobody", "type: http, url: 'http://127.0.0.1:" + NodeProcess.freePort() + "/url-secret'",
                "sftp", "type: sftp, url: '" + bank.url() + "', key: id, knownHosts: known_hosts, idleTimeout: 2s",
                "password",
                        "type: sftp, url: '" + bank.url() + "', password: " + LocalSftpServer.PASSWORD
                                + ", knownHosts: other_hosts, fileName: '{inbox}/{name}', ifExists: rename",
                "queue", "type: queue",
                "camel", "type: camel, uri: 'file:camel?autoCreate=false'",
                "exec", "type: camel, uri: 'exec:dd?args=RAW(of=piped status=none)'",
                "stuck", "type: camel, uri: 'exec:sleep?args=9', idleTimeout: 2s",
                "tickets", "type: camel, uri: 'file:tickets', body: placeholder");
        StringBuilder yaml = new StringBuilder(
                NodeProcess.BROKER + "inboxes: { " + String.join(", ", outlets.keySet()) + " }\noutlets:\n");
        outlets.forEach((name, keys) ->
                yaml.append("  %s: { %s, filter: inbox = '%s', concurrency: 1, retry: { attempts: 2, delay: 10ms } }\n"
                        .formatted(name, keys, name)));
        process.configure(yaml.toString());
        process.environment.put(
                "CLOAKROOM_CLASSPATH",
                PackagedProduct.jarOf(ExecComponent.class) + ":" + PackagedProduct.jarOf(CommandLine.class));
        process.start();

        Path worked = Files.createDirectories(process.home.resolve("queue"));
        worker = PlaceholderConsumer.start(process.broker(), "queue", arrival -> {
            if (workerFails) {
                throw new IllegalStateException("out of order");
            }
            Path part = process.home.resolve("work");
            Files.copy(arrival.payload(), part, StandardCopyOption.REPLACE_EXISTING);
            Files.move(part, worked.resolve(arrival.placeholder().subject()));
        });
    }

    @AfterAll
    static void stop() throws Exception {
        try (NodeProcess unusedNode = process;
                LocalHttpReceiver unusedPartner = partner;
                LocalSftpServer unusedBank = bank;
                PlaceholderConsumer unused = worker) {
            worker.close();
            assertThat(process.stop())
                    .as("the exit status after every type of outlet was used")
                    .isZero();
            assertThat(process.log()).doesNotContain("partner-secret", "url-secret", LocalSftpServer.PASSWORD);
        }
    }

    /** An outlet whose destination can be made to fail by moving its folder. */
    abstract static class FolderDestination extends OutletCases {
        private final String code;

        FolderDestination(String outlet, Path arrivals, String code) {
            super(process, outlet, arrivals);
            this.code = code;
        }

        @Override
        String breakDestination() throws IOException {
            Files.move(destinationFolder, node.home.resolve("away"));
            return code;
        }

        @Override
        void restoreDestination() throws IOException {
            Files.move(node.home.resolve("away"), destinationFolder);
        }
    }

    @Nested
    class Folder extends FolderDestination {
        Folder() {
            super("folder", process.home.resolve("folder"), "folder-missing");
        }
    }

    @Nested
    class Http extends OutletCases {
        Http() {
            super(process, "http", partner.folder);
        }

        @Override
        String breakDestination() {
            partner.status = 503;
            return "http-503";
        }

        @Override
        @BeforeEach
        void restoreDestination() {
            partner.status = 201;
            partner.pausePerMib = Duration.ZERO;
            partner.requests.clear();
        }

        @Test
        void everyAttemptHasTheSameHeadersAndNoneWithTheSenderOrProperties() throws Exception {
            breakDestination();
            Message message = node.client.send(
                    outlet,
                    Parcel.of(new ByteArrayInputStream(BYTES))
                            .name("é ?.csv")
                            .sender("a&b=/c")
                            .contentType("text/csv")
                            .property("region", "eu"));
            Delivery delivery = node.awaitDelivery(message);

            assertThat(partner.requests).hasSize(2).allSatisfy(request -> {
                assertThat(request.method() + " " + request.url())
                        .isEqualTo("PUT /in/%C3%A9%20%3F.csv?from=a%26b%3D%2Fc");
                assertThat(request.headers())
                        .containsAllEntriesOf(Map.of(
                                "Content-length", List.of("3000000"),
                                "Content-type", List.of("text/csv"),
                                "Idempotency-key", List.of(delivery.id().toString()),
                                "Repr-digest", List.of(Headers.digest(message.sha256(), message.crc32c())),
                                "Content-disposition", List.of(Headers.attachment("é ?.csv")),
                                "Authorization", List.of("Bearer partner-secret")));
                assertThat(request.headers().keySet())
                        .noneMatch(name -> name.contains("region") || name.contains("sender"));
            });
        }

        @ParameterizedTest
        @CsvSource({
            "307, permanent, 1",
            "401, permanent, 1",
            "410, permanent, 1",
            "408, transient, 2",
            "429, transient, 2",
            "500, transient, 2"
        })
        void theStatusDecidesWhetherToRetryAndNoRedirectIsFollowed(int status, String category, int requests)
                throws Exception {
            partner.status = status;
            DeliveryError error = node.awaitDelivery(node.send(outlet, "refused", new byte[9]))
                    .error();

            assertThat(error.code() + " " + error.category()).isEqualTo("http-" + status + " " + category);
            assertThat(partner.requests)
                    .hasSize(requests)
                    .allMatch(request -> request.url().getPath().equals("/in/refused"));
        }

        @Test
        void aClosedPortIsUnreachable() throws Exception {
            assertThat(node.awaitDelivery(node.send("nobody", "a", BYTES)).error())
                    .asString()
                    .contains("unreachable", "Connection refused")
                    .doesNotContain("url-secret");
        }

        @ParameterizedTest
        @ValueSource(ints = {9, 30_000_000})
        void aStalledRequestOrResponseEndsAtTheIdleTimeout(int size) throws Exception {
            partner.pausePerMib = Duration.ofMinutes(10);
            assertStalls(node.send(outlet, "stalled", new byte[size]));
        }

        @Test
        void aTransferThatMakesProgressDoesNotTimeOut() throws Exception {
            partner.pausePerMib = Duration.ofMillis(50);
            assertThat(node.awaitDelivery(node.send(outlet, "slow", new byte[80 << 20])))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 1);
        }

        @Test
        void terminatingEndsARunningTransfer() throws Exception {
            partner.pausePerMib = Duration.ofMillis(100);
            Message message = node.send(outlet, "unwanted", new byte[80 << 20]);
            await().until(() -> !partner.requests.isEmpty());

            assertThat(node.client.terminate(message.id(), Selection.all()).state())
                    .isEqualTo(State.TERMINATED);
            assertThat(node.awaitDelivery(node.send(outlet, "next", new byte[1]))
                            .state())
                    .isEqualTo(State.DELIVERED);
            assertThat(destinationFolder.resolve("unwanted")).doesNotExist();
        }
    }

    @Nested
    class Sftp extends FolderDestination {
        Sftp() {
            super("sftp", bank.folder, "folder-missing");
        }

        @Test
        void aFileIsWrittenUnderAnotherNameAndReplacesNone() throws Exception {
            node.awaitSettled(node.send(outlet, "twice", BYTES));

            assertThat(node.awaitDelivery(node.send(outlet, "twice", new byte[1]))
                            .error()
                            .code())
                    .isEqualTo("file-exists");
            assertThat(destinationFolder.resolve("twice")).hasBinaryContent(BYTES);
            assertThat(bank.namesWrittenTo).isNotEmpty().allMatch(name -> name.startsWith(".cloakroom."));
        }

        @Test
        void aServerWithAnotherHostKeyGetsNoPassword() throws Exception {
            Path hosts = node.home.resolve("other_hosts");
            String right = Files.readString(hosts);
            Files.writeString(hosts, bank.knownHostsLine(LocalSftpServer.newKey()));
            Message message = node.send("password", "a.txt", BYTES);

            assertThat(node.awaitDelivery(message).error())
                    .asString()
                    .contains("unreachable", "host key", "ssh-keyscan");
            assertThat(bank.passwordsReceived).isEmpty();

            Files.writeString(hosts, right);
            Files.writeString(
                    Files.createDirectories(destinationFolder.resolve("password"))
                            .resolve("a.txt"),
                    "theirs");
            node.awaitSettled(node.client.retry(message.id(), Selection.all()));
            assertThat(destinationFolder.resolve("password/a-" + message.id() + ".txt"))
                    .hasBinaryContent(BYTES);
        }

        @Test
        void aStallEndsAtTheIdleTimeoutAndItsTemporaryFileIsDeletedLater() throws Exception {
            bank.frozen = true;
            try {
                assertStalls(node.send(outlet, "stalled", new byte[30_000_000]));
            } finally {
                bank.frozen = false;
            }
            node.awaitSettled(node.send(outlet, "later", new byte[1]));
            assertThat(PackagedProduct.fileNames(destinationFolder))
                    .contains("later")
                    .doesNotContain("stalled")
                    .noneMatch(name -> name.endsWith(".part"));
        }
    }

    @Nested
    class Queue extends OutletCases {
        Queue() {
            super(process, "queue", process.home.resolve("queue"));
        }

        @Override
        String breakDestination() {
            workerFails = true;
            return "consumer-error";
        }

        @Override
        void restoreDestination() {
            workerFails = false;
        }
    }

    @Nested
    class Camel extends FolderDestination {
        Camel() {
            super("camel", process.home.resolve("camel"), "io-error");
        }

        @Test
        void aComponentCanBeAddedByItsJars() throws Exception {
            assertThat(node.awaitDelivery(node.send("exec", "a", BYTES)).error())
                    .isNull();
            assertThat(node.home.resolve("piped")).hasBinaryContent(BYTES);
        }

        @Test
        void aProducerThatStallsIsEndedAtTheIdleTimeout() throws Exception {
            assertStalls(node.send("stuck", "a", BYTES));
        }

        @Test
        void aPlaceholderCanBeSentInsteadOfThePayload() throws Exception {
            Message message = node.send("tickets", "a", BYTES);
            Path tickets = node.home.resolve("tickets");
            await().ignoreExceptions()
                    .until(() -> PackagedProduct.fileNames(tickets)
                            .get(0)
                            .startsWith(message.id().toString()));
            Placeholder placeholder = Json.read(
                    Files.readString(
                            tickets.resolve(PackagedProduct.fileNames(tickets).get(0))),
                    Placeholder.class);

            assertThat(node.get(placeholder.dataref().getPath()).body()).isEqualTo(BYTES);
            assertThat(node.client.message(message.id()).state()).isEqualTo(State.PENDING);
            node.post(placeholder.ackurl().getPath(), "");
            assertThat(node.awaitSettled(message).state()).isEqualTo(State.DELIVERED);
        }
    }
}
