package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.OpenTransaction;
import dev.cloakroom.client.PlaceholderConsumer;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.protocol.Transaction;
import dev.cloakroom.testkit.FaultyProxy;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Three kinds of sender, a folder's reader and a queue's consumer record their results in a {@link Ledger}, while the
 * node, its servers and the connections between them fail.
 */
@Tag("long")
class WhenFaultsStrikeAtRandomIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int FAULTS =
            Integer.getInteger("faults", PackagedProduct.FULL_CRASH_RUN ? 300 : Fault.values().length);

    private final Random random = new Random(SEED);
    private volatile boolean running = true;
    private NodeProcess node;
    private EmbeddedPostgres postgres;
    private BrokerProcess broker;
    private FaultyProxy toDatabase;
    private FaultyProxy toBroker;
    private Ledger ledger;
    private PlaceholderConsumer consumer;

    enum Fault {
        KILL_NODE,
        STOP_NODE,
        KILL_DATABASE,
        RESTART_DATABASE,
        CUT_DATABASE,
        FREEZE_DATABASE,
        KILL_BROKER,
        RESTART_BROKER,
        CUT_BROKER,
        FREEZE_BROKER
    }

    /** The timeouts are short, so that only some of the freezes exceed them. */
    @BeforeEach
    void start() throws Exception {
        node = new NodeProcess("");
        postgres = EmbeddedPostgres.start(node.home.resolve("postgres"), System.getenv());
        broker = new BrokerProcess(node.home.resolve("broker"));
        toDatabase = new FaultyProxy(
                URI.create(postgres.url().substring("jdbc:".length())).getPort());
        toBroker = new FaultyProxy(broker.port);
        node.configure(Ledger.YAML
                + """
                database: { url: "jdbc:postgresql://%s/postgres?socketTimeout=4", user: cloakroom, password: "%s" }
                broker: { url: "tcp://%s?callTimeout=4000", user: app, password: %s }
                """.formatted(
                                toDatabase.url().getAuthority(),
                                postgres.password(),
                                toBroker.url().getAuthority(),
                                ExternalServers.BROKER_PASSWORD));
        ledger = new Ledger(
                node.start(),
                () -> Jdbi.create(postgres.url(), EmbeddedPostgres.USER, postgres.password()),
                broker::connections);
        consumer = PlaceholderConsumer.start(
                broker.connections(),
                "workers",
                arrival -> ledger.recordConsumed(
                        arrival.placeholder().subject(), arrival.payload().readAllBytes()));
    }

    @AfterEach
    void stop() throws Exception {
        consumer.close();
        node.kill();
        toDatabase.close();
        toBroker.close();
        broker.close();
        postgres.close();
        node.close();
    }

    @Test
    void nothingIsLostDuplicatedOrOrphaned() throws Exception {
        Cloakroom retryingClient = Cloakroom.at(node.url(""));
        retryingClient.status();
        PackagedProduct.inParallel(
                5,
                List.of(
                        this::injectFaults,
                        repeating(
                                1,
                                (inbox, choices) -> assertThat(
                                                ledger.put(inbox, ledger.newEntry(inbox, choices.nextInt(64_000))))
                                        .isIn(201, 503, 0)),
                        repeating(2, (inbox, choices) -> {
                            Ledger.Entry entry = ledger.newEntry(inbox, choices.nextInt(2_500_000));
                            retryingClient.send(inbox, entry.parcel());
                            entry.result = Ledger.UploadResult.ACCEPTED;
                        }),
                        repeating(3, (inbox, choices) -> sendTogether(retryingClient, choices.nextInt(3) > 0)),
                        repeating(4, (inbox, choices) -> ledger.collectDeliveredFiles())));

        ledger.awaitNoFaults(Duration.ofMinutes(2));
        assertThat(node.client.check(true).problems()).isEmpty();
        System.out.printf(
                "Seed %d, %d faults: %d accepted, %d refused or rolled back, %d unanswered%n",
                SEED,
                FAULTS,
                ledger.count(Ledger.UploadResult.ACCEPTED),
                ledger.count(Ledger.UploadResult.REFUSED),
                ledger.count(Ledger.UploadResult.UNKNOWN));
    }

    private void sendTogether(Cloakroom cloakroom, boolean commits) throws IOException {
        List<Ledger.Entry> entries = List.of(ledger.newEntry(1_000), ledger.newEntry(50_000));
        OpenTransaction transaction = cloakroom.begin();
        transaction.send("disk", entries.get(0).parcel());
        transaction.send("db", entries.get(1).parcel());
        Transaction settled = commits ? transaction.commit() : transaction.rollback();
        entries.forEach(entry -> entry.result = settled.state() == Transaction.Phase.COMMITTED
                ? Ledger.UploadResult.ACCEPTED
                : Ledger.UploadResult.REFUSED);
    }

    /** Injects each kind of fault once in every round, in random order. The node must accept uploads after each. */
    private Void injectFaults() throws Exception {
        try {
            List<Fault> round = new ArrayList<>(List.of(Fault.values()));
            for (int count = 0; count < FAULTS && running; count++) {
                if (count % round.size() == 0) {
                    Collections.shuffle(round, random);
                }
                Thread.sleep(random.nextInt(700));
                System.out.println(Instant.now() + " fault " + count + ": " + round.get(count % round.size()));
                inject(round.get(count % round.size()));
                await().atMost(Duration.ofMinutes(2))
                        .until(() ->
                                node.get("/readyz").statusCode() == 200 && ledger.put("db", ledger.newEntry(1)) == 201);
            }
            return null;
        } finally {
            running = false;
        }
    }

    private void inject(Fault fault) throws Exception {
        switch (fault) {
            case KILL_NODE -> {
                node.kill();
                node.start();
            }
            case STOP_NODE -> {
                assertThat(node.stop()).isZero();
                node.start();
            }
            case KILL_DATABASE, RESTART_DATABASE -> {
                PackagedProduct.killPostgres(
                        node.home.resolve("postgres"), fault == Fault.KILL_DATABASE ? "-KILL" : "-INT");
                assertUnavailableBecauseOf("The database");
                postgres.restartIfStopped();
            }
            case KILL_BROKER, RESTART_BROKER -> {
                Runnable end = fault == Fault.KILL_BROKER ? broker::kill : broker::close;
                end.run();
                assertUnavailableBecauseOf("The broker");
                broker.start();
            }
            case CUT_DATABASE -> toDatabase.disconnectAll();
            case CUT_BROKER -> toBroker.disconnectAll();
            case FREEZE_DATABASE -> freeze(toDatabase, "The database");
            case FREEZE_BROKER -> freeze(toBroker, "The broker");
        }
    }

    private void freeze(FaultyProxy link, String part) throws Exception {
        link.frozen = true;
        if (random.nextBoolean()) {
            assertUnavailableBecauseOf(part);
        }
        Thread.sleep(random.nextInt(3_000));
        if (random.nextInt(3) == 0) {
            link.disconnectAll();
        }
        link.frozen = false;
    }

    private void assertUnavailableBecauseOf(String part) throws Exception {
        await().untilAsserted(() ->
                assertThat(new String(node.get("/readyz").body(), UTF_8)).contains(part + " cannot be reached"));
        assertThat(ledger.put("disk", ledger.newEntry(1))).isEqualTo(503);
    }

    private interface Step {
        void take(String inbox, Random choices) throws Exception;
    }

    private Callable<Void> repeating(int stream, Step step) {
        return () -> {
            Random choices = new Random(SEED * 10 + stream);
            try {
                while (running) {
                    step.take(List.of("disk", "db", "queued", "rows").get(choices.nextInt(4)), choices);
                    Thread.sleep(choices.nextInt(60));
                }
                return null;
            } finally {
                running = false;
            }
        };
    }
}
