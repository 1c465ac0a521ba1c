package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Query;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Objects;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionXAPrepareMessage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhenThePlaceholderCannotBePublishedIT {
    private static ExternalServers servers;
    private static NodeProcess node;

    @BeforeAll
    static void start() throws Exception {
        servers = new ExternalServers();
        node = NodeProcess.started(servers.yaml() + "inboxes: { disk: { store: disk }, db: { store: db } }");
    }

    @AfterAll
    static void stop() throws Exception {
        node.close();
        servers.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void becauseTheBrokerIsDownNothingStaysStaged(String store) throws Exception {
        servers.broker.stop();
        try {
            assertRefused(store);
            assertThat(NodeProcess.problem(node.get("/readyz")).detail()).contains("The broker cannot be reached");
            assertThat(node.get("/healthz").statusCode()).isEqualTo(200);
        } finally {
            servers.broker.start();
        }
        assertRecovers(store);
    }

    @ParameterizedTest
    @ValueSource(strings = {"disk", "db"})
    void becauseTheBrokerIsLostAtPrepareNothingStaysStaged(String store) throws Exception {
        Interceptor cut = (packet, connection) -> {
            if (packet instanceof SessionXAPrepareMessage) {
                connection.fail(new ActiveMQException("cut by the test"));
                return false;
            }
            return true;
        };
        servers.broker.getRemotingService().addIncomingInterceptor(cut);
        try {
            assertRefused(store);
        } finally {
            servers.broker.getRemotingService().removeIncomingInterceptor(cut);
        }
        assertRecovers(store);
    }

    @Test
    void becauseALostConnectionCannotBeReplacedTheNodeIsNotReady() throws Exception {
        servers.broker.getRemotingService().getAcceptor("tcp").pause();
        try {
            await().untilAsserted(() -> {
                servers.broker.getSessions().stream()
                        .filter(session -> !session.getServerConsumers().isEmpty())
                        .forEach(session ->
                                session.getRemotingConnection().fail(new ActiveMQException("cut by the test")));
                assertThat(node.get("/readyz").statusCode()).isEqualTo(503);
            });
        } finally {
            servers.broker.stop();
            servers.broker.start();
        }
        assertRecovers("disk");
    }

    @Test
    void aWrongPasswordFailsTheStartAndIsNotPrinted() throws Exception {
        for (String password : List.of(ExternalServers.BROKER_PASSWORD, servers.postgres.password())) {
            try (NodeProcess other = new NodeProcess(servers.yaml().replace(password, "hunter2") + sameStores())) {
                PackagedProduct.Result failedStart = other.startAndAwaitExit();
                assertThat(failedStart.status()).isOne();
                assertThat(failedStart.err())
                        .contains("cannot be used")
                        .doesNotContain("hunter2")
                        .hasLineCount(1);
            }
        }
    }

    @Test
    void aBrokerThatCouldDropMessagesFailsTheStartWithTheSettingToChange() throws Exception {
        try (NodeProcess other =
                new NodeProcess(servers.yaml().replace("user: app", "user: " + ExternalServers.GUEST) + sameStores())) {
            PackagedProduct.Result failedStart = other.startAndAwaitExit();
            assertThat(failedStart.err()).contains("Give it manage", "max-delivery-attempts");
            assertThat(failedStart.status()).isEqualTo(2);

            other.configure(servers.yaml() + sameStores());
            servers.broker.getConfiguration().setJournalSyncTransactional(false);
            assertThat(other.startAndAwaitExit().err()).contains("set journal-sync-transactional to true");
        } finally {
            servers.broker.getConfiguration().setJournalSyncTransactional(true);
        }
    }

    private static String sameStores() {
        return "stores: { disk: { type: folder, path: '" + node.data("staging") + "' }, db: { type: postgres } }";
    }

    private static void assertRefused(String store) throws Exception {
        HttpResponse<byte[]> response =
                node.request("PUT", "/v1/inboxes/" + store + "/refused", PackagedProduct.bytes(600_000));

        assertThat(NodeProcess.problem(response).code()).isEqualTo("unavailable");
        assertThat(NodeProcess.problem(response).detail()).doesNotContain("ARJUNA");
        assertThat(response.headers().firstValue("Retry-After")).isPresent();
        assertThat(node.client.messages(Query.all().name("refused")).items()).isEmpty();
        assertThat(node.client.status().stores().values()).containsOnly(new Status.Holdings(0, 0, 0));
        assertThat(PackagedProduct.fileNames(node.data("staging"))).isEmpty();
        assertThat(node.data("staging/.cloakroom").toFile().list()).containsExactly("id");
        assertThat(servers.database()
                        .<Long, RuntimeException>withHandle(
                                handle -> handle.select("SELECT count(*) FROM cloakroom.chunk")
                                        .mapTo(Long.class)
                                        .one()))
                .isZero();
    }

    private static void assertRecovers(String store) throws Exception {
        Message later = await().ignoreException(ProblemException.class)
                .until(() -> node.send(store, "later", new byte[1]), Objects::nonNull);

        assertThat(node.awaitSettled(later).state()).isEqualTo(State.DELIVERED);
        node.awaitEmptyStores();
        assertThat(PackagedProduct.fileNames(node.data("out"))).doesNotContain("refused");
    }
}
