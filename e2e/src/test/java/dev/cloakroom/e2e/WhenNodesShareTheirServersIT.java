package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.PolledDelivery;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.testkit.LocalS3;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three nodes share one PostgreSQL and one Artemis with its default settings. Their stores are a folder, the database
 * and a bucket.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WhenNodesShareTheirServersIT {
    private static final int ROUNDS = Integer.getInteger("rounds", PackagedProduct.FULL_CRASH_RUN ? 6 : 1);
    private static final List<String> INBOXES = List.of("disk", "db", "s3", "rows");
    private static final List<NodeProcess> NODES = new ArrayList<>();

    private static Path home;
    private static SharedServers servers;
    private static LocalS3 s3;
    private static Ledger ledger;
    private volatile boolean running = true;

    @BeforeAll
    static void start() throws Exception {
        PackagedProduct.requireProgram("minio");
        home = PackagedProduct.newHome();
        servers = SharedServers.start(home);
        s3 = new LocalS3(home.resolve("s3"));
        for (String name : List.of("a", "b", "c")) {
            NodeProcess node = new NodeProcess("");
            NODES.add(node);
            node.configure(yaml(name, node));
            CrashPoint.install(node);
        }
        PackagedProduct.inParallel(
                3,
                NODES.stream().<Callable<NodeProcess>>map(node -> node::start).toList());
        ledger = new Ledger(NODES.get(0), servers::database, servers::broker).withBucket(s3);
    }

    @AfterAll
    static void stop() throws Exception {
        if (home != null) {
            for (NodeProcess node : NODES) {
                node.kill();
            }
            for (NodeProcess node : NODES) {
                node.close();
            }
            s3.close();
            servers.close();
            PathUtils.deleteDirectory(home);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db", "s3"})
    @Order(1)
    void anUploadAndItsTransactionCanContinueOnAnotherNode(String inbox) throws Exception {
        Ledger.Entry entry = ledger.newEntry(inbox, 9_000_000);
        byte[] bytes = entry.bytes();
        String transaction = NODES.get(2).client.begin().id().toString();
        String upload = URI.create(NODES.get(0)
                        .request(
                                "POST",
                                "/v1/inboxes/" + inbox + "/" + entry.name,
                                new byte[0],
                                "Tus-Resumable",
                                "1.0.0",
                                "Upload-Length",
                                "9000000",
                                "Cloakroom-Transaction",
                                transaction)
                        .headers()
                        .firstValue("Location")
                        .orElseThrow())
                .getPath();
        for (int piece = 0; piece < 3; piece++) {
            assertThat(NODES.get(piece)
                            .request(
                                    "PATCH",
                                    upload,
                                    Arrays.copyOfRange(bytes, piece * 3_000_000, (piece + 1) * 3_000_000),
                                    "Tus-Resumable",
                                    "1.0.0",
                                    "Upload-Offset",
                                    Integer.toString(piece * 3_000_000),
                                    "Content-Type",
                                    "application/offset+octet-stream")
                            .statusCode())
                    .isEqualTo(204);
        }
        assertThat(NODES.get(0)
                        .post("/v1/transactions/" + transaction + "/prepare", "")
                        .statusCode())
                .isEqualTo(200);
        NODES.get(1).client.commit(UUID.fromString(transaction));
        entry.result = Ledger.UploadResult.ACCEPTED;

        ledger.awaitNoFaults(Duration.ofMinutes(1));
    }

    @Test
    @Order(2)
    void aQuotaAppliesAcrossAllNodes() throws Exception {
        List<HttpResponse<byte[]>> answers = PackagedProduct.inParallel(
                3,
                NODES.stream()
                        .<Callable<HttpResponse<byte[]>>>map(node -> () -> node.request(
                                "POST",
                                "/v1/inboxes/db/large",
                                new byte[0],
                                "Tus-Resumable",
                                "1.0.0",
                                "Upload-Length",
                                "600000000"))
                        .toList());

        assertThat(answers).extracting(HttpResponse::statusCode).containsExactlyInAnyOrder(201, 507, 507);
        for (HttpResponse<byte[]> answer : answers) {
            for (String url : answer.headers().allValues("Location")) {
                NODES.get(0).request("DELETE", URI.create(url).getPath(), new byte[0], "Tus-Resumable", "1.0.0");
            }
        }
        assertThat(NODES.get(1).run("status").ok()).containsPattern("(?s)NODE.*(\n[abc] +\\d.*){3}");
    }

    @Test
    @Order(3)
    @Tag("long")
    void aNodeWithADuplicateNameOrAnotherStoreOrBrokerDoesNotStart() throws Exception {
        try (NodeProcess newNode = new NodeProcess("")) {
            String yaml = yaml("d", newNode);
            Map<String, String> mistakes = Map.of(
                    "A node named a is running", yaml("a", newNode),
                    "does not see the same store disk as node a",
                            yaml.replace(NODES.get(0).data("staging").toString(), "elsewhere"),
                    "does not see the same broker as node a", yaml.replaceFirst("broker: .*\n", ""));
            ledger.awaitNoFaults(Duration.ofMinutes(1));
            for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
                newNode.configure(mistake.getValue());
                PackagedProduct.Result failedStart = newNode.startAndAwaitExit();
                assertThat(failedStart.err()).contains(mistake.getKey());
                assertThat(failedStart.status()).isEqualTo(2);
            }
        }
        assertThat(names(NODES.get(0))).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    @Order(3)
    @Tag("long")
    @SuppressWarnings("try")
    void anUnresponsiveFirstHostDoesNotBlockANode() throws Exception {
        InetAddress here = InetAddress.getLoopbackAddress();
        // A socket with a full backlog does not respond, like a machine that is switched off.
        try (ServerSocket silent = new ServerSocket(0, 1, here);
                Socket first = new Socket(here, silent.getLocalPort());
                Socket second = new Socket(here, silent.getLocalPort());
                NodeProcess node = new NodeProcess("")) {
            node.configure(yaml("d", node, servers.yaml(silent.getLocalPort())));
            node.start();

            for (String inbox : INBOXES) {
                assertThat(node.get("/readyz").statusCode()).isEqualTo(200);
                assertThat(ledger.put(node, inbox, ledger.newEntry(inbox, 1_000)))
                        .isEqualTo(201);
            }
            ledger.awaitNoFaults(Duration.ofMinutes(1));
            assertThat(node.log()).doesNotContain("cannot be reached");
            // A killed node would stay in the list of nodes until it timed out.
            node.stop();
        }
    }

    @Test
    @Order(1)
    void eachPlaceholderIsPolledOnOneNodeOnly() throws Exception {
        List<UUID> ids = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            ids.add(NODES.get(0).send("queued", "polled", new byte[i]).id());
        }
        List<UUID> polled = new CopyOnWriteArrayList<>();

        PackagedProduct.inParallel(
                3,
                NODES.stream()
                        .<Callable<Void>>map(node -> () -> {
                            while (polled.size() < ids.size()) {
                                Optional<PolledDelivery> next = node.client.next("workers", Duration.ofMillis(200));
                                if (next.isPresent()) {
                                    try (PolledDelivery delivery = next.get()) {
                                        polled.add(delivery.placeholder().messageid());
                                        delivery.ack();
                                    }
                                }
                            }
                            return null;
                        })
                        .toList());

        assertThat(polled).containsExactlyInAnyOrderElementsOf(ids);
    }

    /**
     * In each round, the leader is frozen during a commit and another node halts during one. The node that halts in the
     * last round is not restarted.
     */
    @Test
    @Order(4)
    @Tag("long")
    void underLoadOneNodeFreezesAndAnotherIsLostPermanently() throws Exception {
        List<Callable<Void>> all = new ArrayList<>(List.of(this::injectFaults, this::dropFiles));
        NODES.forEach(node -> all.add(() -> upload(node)));
        PackagedProduct.inParallel(all.size(), all);

        ledger.awaitNoFaults(Duration.ofMinutes(1));
        System.out.printf(
                "%d rounds: %d accepted, %d unanswered%n",
                ROUNDS, ledger.count(Ledger.UploadResult.ACCEPTED), ledger.count(Ledger.UploadResult.UNKNOWN));
    }

    private Void injectFaults() throws Exception {
        List<String> steps = List.of(
                "send after log",
                "receive after prepare broker",
                "receive after commit database",
                "send after prepare database",
                "send after commit folder",
                "notifier after log");
        try {
            for (int round = 0; round < ROUNDS; round++) {
                List<NodeProcess> byAge = names(NODES.get(0)).stream()
                        .map(name -> NODES.get(name.charAt(0) - 'a'))
                        .toList();
                NodeProcess frozen = byAge.get(0);
                NodeProcess dead = byAge.get(1);
                CrashPoint.arm(frozen, CrashTrigger.FREEZE + steps.get((round + 1) % steps.size()));
                CrashPoint.arm(dead, steps.get(round % steps.size()));
                assertThat(dead.awaitExit()).isEqualTo(CrashTrigger.STATUS);
                Instant death = Instant.now();
                await().until(() -> names(byAge.get(2)).size() == 1);
                await().until(() -> preparedBefore(death) == 0);
                System.out.println("Fenced and settled in " + Duration.between(death, Instant.now()));

                frozen.signal("CONT");
                assertThat(frozen.awaitExit()).isOne();
                assertThat(frozen.log()).contains("another node has taken over its work");
                frozen.start();
                if (round < ROUNDS - 1) {
                    dead.start();
                }
            }
            return null;
        } finally {
            running = false;
        }
    }

    private Void upload(NodeProcess node) throws Exception {
        Random random = new Random(NODES.indexOf(node));
        while (running) {
            String inbox = INBOXES.get(random.nextInt(INBOXES.size()));
            int status = ledger.put(node, inbox, ledger.newEntry(inbox, random.nextInt(400_000)));
            assertThat(status).isIn(201, 0);
            Thread.sleep(status == 0 ? 1_000 : random.nextInt(300));
        }
        return null;
    }

    private Void dropFiles() throws Exception {
        while (running) {
            Ledger.Entry entry = ledger.newEntry(1_000);
            Files.move(
                    Files.write(home.resolve("fresh"), entry.bytes()),
                    Files.createDirectories(home.resolve("in")).resolve(entry.name));
            entry.result = Ledger.UploadResult.ACCEPTED;
            ledger.collectDeliveredFiles();
            Thread.sleep(500);
        }
        return null;
    }

    private static long preparedBefore(Instant time) {
        return servers.database()
                .withHandle(handle -> handle.select("""
                SELECT (SELECT count(*) FROM pg_prepared_xacts WHERE prepared < ?) + (SELECT count(*) FROM cloakroom.transaction_log WHERE written_at < ?)""", time.plusSeconds(10), time.plusSeconds(10))
                        .mapTo(Long.class)
                        .one());
    }

    private static List<String> names(NodeProcess node) throws IOException {
        return node.client.status().nodes().stream().map(Status.NodeInfo::name).toList();
    }

    private static String yaml(String name, NodeProcess node) throws IOException {
        return yaml(name, node, servers.yaml());
    }

    private static String yaml(String name, NodeProcess node, String urls) throws IOException {
        return "node: " + name + "\n" + urls
                + Ledger.stores(s3, node, NODES.get(0)).replace("type: postgres", "type: postgres, quota: 1GB")
                + Ledger.YAML.replace(
                        "disk: { store: disk }",
                        "disk: { store: disk, watch: { path: '%s', settle: 200ms } }".formatted(home.resolve("in")));
    }
}
