package dev.cloakroom.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.cloakroom.client.Cloakroom;
import dev.cloakroom.client.Parcel;
import dev.cloakroom.protocol.Delivery;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.State;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.testkit.FaultyProxy;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSRuntimeException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WhenTheConfigurationChangesIT {
    private static final String SECRET = "admin-0123456789abcdef";
    private static final String ROUTING = """
            # Kept as it is written.
            inboxes: { orders: {} }
            outlets: { archive: { type: folder, path: "${ARCHIVE}" } }
            tokens: { admin: { secrets: ["${ADMIN}"], allow: [admin] } }
            """;

    @Test
    void sighupReloadsTheFileAndInterruptsNoTransfer() throws Exception {
        try (NodeProcess node = new NodeProcess("");
                LocalHttpReceiver partner = new LocalHttpReceiver(node.home.resolve("partner"));
                FaultyProxy link = new FaultyProxy(URI.create(partner.url()).getPort())) {
            String tokens = "tokens: { admin: { secrets: [" + SECRET + "], allow: [admin] }%s }\n";
            node.configure(NodeProcess.BROKER + tokens.formatted("") + "outlets: { out: { type: http, url: '"
                    + link.url() + "/{name}' } }");
            Cloakroom admin = node.start().client.withToken(SECRET);
            link.frozen = true;
            Message slow = admin.send(
                    "default",
                    Parcel.of(new ByteArrayInputStream(PackagedProduct.bytes(1_000)))
                            .name("slow"));
            admin.await(slow.id(), Duration.ofSeconds(1));

            reload(
                    node,
                    "outlets: { out: { type: pigeon } }",
                    "is refused, and this node keeps its current one. cloakroom.yaml, line 1");
            String next = NodeProcess.BROKER + """
                    history: 1d
                    inboxes: { default: {}, drop: { watch: { path: in, settle: 100ms } } }
                    outlets:
                      out: { type: folder, path: out, filter: inbox = 'default' }
                      workers: { type: queue, filter: inbox = 'drop' }
                    """;
            reload(
                    node,
                    next
                            + tokens.formatted(
                                    ", worker: { secrets: [worker-0123456789abcdef], allow: ['consume:workers'] }"),
                    "Inbox drop is added. Outlet out changes its type, url, path, filter. Outlet workers is added. Token worker is added.");
            reload(node, next, "The file has no tokens");
            assertThat(node.log()).contains("The change of history takes effect only at the next start");
            await().until(() -> Files.isDirectory(node.home.resolve("in")));
            admin.send(
                    "default", Parcel.of(new ByteArrayInputStream(new byte[1])).name("fresh"));
            await().until(() -> Files.exists(node.home.resolve("out/fresh")));

            Files.writeString(node.home.resolve("in/dropped"), "text");
            try (JMSContext worker = node.broker().createContext("worker", "worker-0123456789abcdef")) {
                var consumer = worker.createConsumer(worker.createQueue("workers"));
                assertThat(consumer.receiveBody(String.class, 60_000)).contains("dropped");
                reload(node, next + tokens.formatted(""), "Token worker is removed.");
                await().untilAsserted(() ->
                        assertThatThrownBy(consumer::receiveNoWait).isInstanceOf(JMSRuntimeException.class));
            }
            link.frozen = false;
            assertThat(admin.await(slow.id(), Duration.ofMinutes(1)).deliveries())
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(tuple(State.DELIVERED, 1));
            assertThat(node.home.resolve("partner/slow")).hasBinaryContent(PackagedProduct.bytes(1_000));
            assertThat(node.run("config", "export", "--token", SECRET).err()).contains("central: true");
        }
    }

    @Tag("long")
    @Test
    void aReloadedSftpOutletDoesNotDeleteTheUnfinishedFileOfTheOldOne() throws Exception {
        try (NodeProcess node = new NodeProcess("");
                LocalSftpServer bank = new LocalSftpServer(node.home)) {
            String yaml = "outlets: { bank: { type: sftp, url: '" + bank.url()
                    + "', key: id, knownHosts: known_hosts, ifExists: %s } }";
            node.configure(yaml.formatted("fail"));
            bank.frozen = true;
            Message first = node.start().send("default", "first", PackagedProduct.bytes(1_000));
            await().until(() -> bank.namesWrittenTo.size() == 1);

            reload(node, yaml.formatted("rename") + "\ninboxes: { later: {} }", "Outlet bank changes");
            await().ignoreExceptions().until(() -> node.send("later", "second", PackagedProduct.bytes(1)) != null);
            await().until(() -> bank.namesWrittenTo.size() == 2);
            bank.frozen = false;

            assertThat(node.awaitDelivery(first))
                    .extracting(Delivery::state, Delivery::attempts)
                    .containsExactly(State.DELIVERED, 1);
        }
    }

    @Test
    @Tag("long")
    void aCentralConfigurationIsAppliedByEveryNodeAndCanBeExported() throws Exception {
        try (ExternalServers servers = new ExternalServers();
                NodeProcess one = central(servers, "one");
                NodeProcess two = central(servers, "two")) {
            two.environment.put("ARCHIVE", one.home.resolve("archive").toString());
            PackagedProduct.inParallel(2, List.<Callable<NodeProcess>>of(one::start, two::start));
            Files.writeString(one.home.resolve("routing.yaml"), ROUTING);
            Files.writeString(one.home.resolve("bad.yaml"), ROUTING.replace("{}", "{ store: none }"));

            PackagedProduct.Result rejected = one.run("config", "apply", "bad.yaml");
            assertThat(rejected.status()).isEqualTo(2);
            assertThat(rejected.err()).startsWith("bad.yaml, line 2: inboxes.orders.store must be one of");
            assertThatThrownBy(() -> one.client.apply(
                            ROUTING.replace("[admin]", "[read]").getBytes(UTF_8), false))
                    .hasMessageContaining("No token has admin");
            assertThat(one.client.apply(ROUTING.getBytes(UTF_8), true).version())
                    .isOne();
            assertThat(one.run("config", "apply", "routing.yaml").ok())
                    .contains("Inbox orders is added.", "Outlet archive is added.", "It is version 1.");

            Cloakroom admin = two.client.withToken(SECRET);
            await().untilAsserted(() -> assertThat(admin.status().nodes())
                    .extracting(Status.NodeInfo::configuration)
                    .containsExactly(1L, 1L));
            assertThat(admin.await(
                                    admin.send("orders", Parcel.of(InputStream.nullInputStream()))
                                            .id(),
                                    Duration.ofMinutes(1))
                            .deliveries())
                    .extracting(Delivery::outlet, Delivery::state)
                    .containsExactly(tuple("archive", State.DELIVERED));
            assertThat(two.get("/v1/status").statusCode()).isEqualTo(401);
            assertThatThrownBy(() ->
                            admin.apply(ROUTING.replaceFirst("tokens:.*", "").getBytes(UTF_8), false))
                    .hasMessageContaining("has no tokens");
            assertThat(admin.configuration().yaml()).isEqualTo(ROUTING);
            AddressSettings kept = servers.broker.getAddressSettingsRepository().getMatch("cloakroom.outlet.archive");
            assertThat(kept.getMaxDeliveryAttempts()).isEqualTo(-1);

            one.stop();
            assertThat(two.shell("""
                    export CLOAKROOM_TOKEN=%s CLOAKROOM_PASSPHRASE='a long enough passphrase'
                    $CLOAKROOM config export --encrypt | sed 's/$/\\r/' >sealed
                    ! grep -q archive sealed
                    ! CLOAKROOM_PASSPHRASE=another $CLOAKROOM config apply sealed 2>&1
                    $CLOAKROOM config apply sealed""".formatted(SECRET)).ok())
                    .contains("The passphrase is wrong", "No setting differs. It is version 1.");
            assertThat(one.start().get("/v1/status").statusCode()).isEqualTo(401);
        }
    }

    private static NodeProcess central(ExternalServers servers, String name) throws IOException {
        NodeProcess node = new NodeProcess(
                servers.yaml() + "central: true\nnode: " + name + "\nstores: { db: { type: postgres } }");
        node.environment.putAll(Map.of("ARCHIVE", "archive", "ADMIN", SECRET));
        return node;
    }

    private static void reload(NodeProcess node, String yaml, String expectedLog) throws Exception {
        node.configure(yaml);
        node.signal("HUP");
        await().untilAsserted(() -> assertThat(node.log()).contains(expectedLog));
    }
}
