package dev.cloakroom.server;

import dev.cloakroom.notifier.NotifierRoute;
import dev.cloakroom.notifier.Releases;
import dev.cloakroom.notifier.Sweepers;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.routes.BrokerRoutes;
import dev.cloakroom.routes.Camel;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.ReceiveRoute;
import dev.cloakroom.routes.SendRoute;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.Step;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.Listen;
import dev.cloakroom.server.config.OutletSettings;
import dev.cloakroom.server.http.MessageApi;
import dev.cloakroom.server.http.NodeApi;
import dev.cloakroom.server.http.PayloadApi;
import dev.cloakroom.server.http.UploadApi;
import dev.cloakroom.server.http.WebServer;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.staging.Staging;
import dev.cloakroom.staging.Store;
import dev.cloakroom.staging.postgres.PostgresStore;
import dev.cloakroom.xa.BrokerConnections;
import dev.cloakroom.xa.Coordinator;
import dev.cloakroom.xa.Database;
import jakarta.jms.JMSException;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;

/** A running Cloakroom. This is the one place where its parts are wired together. A JVM can start only one. */
public final class Node implements AutoCloseable {
    private static final Duration SWEEP = Duration.ofSeconds(2);

    private final Parts parts;
    private final URI url;

    private Node(Parts parts, URI url) {
        this.parts = parts;
        this.url = url;
    }

    /**
     * Starts a node, and returns when it has settled what its predecessor left and takes uploads.
     *
     * @param steps hears of all that happens to messages
     * @throws ConfigException or {@link StartException}, with all that had started stopped again
     */
    public static Node start(Config config, Consumer<Step> steps) {
        Parts parts = new Parts();
        try {
            return new Node(parts, Parts.step("The node cannot start", () -> wire(config, steps, parts)));
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    public URI url() {
        return url;
    }

    @Override
    public void close() {
        parts.close();
    }

    private static URI wire(Config config, Consumer<Step> steps, Parts parts) throws Exception {
        Clock clock = Clock.systemUTC();
        DataFolder data = parts.add(DataFolder.lock(config.data()));
        ServerSocketChannel port = parts.add(WebServer.bind(config.http().listen()));
        String name = data.nodeName(config.node());

        Database database = Servers.database(config.database(), data, parts);
        DataSource plain = Servers.prepared(database, 12);
        Coordinator coordinator = new Coordinator(name, database.plain(6));
        DataSource enlisted = database.enlisted(coordinator);
        Catalog catalog = Catalog.on(plain, enlisted);

        Places places = new Places(name, coordinator);
        Map<String, Store> stores =
                places.stores(config.stores(), new PostgresStore(database.unsynced(8), enlisted), catalog.payloads());
        Staging staging = new Staging(stores, catalog.payloads(), name, clock);
        Services services = new Services(coordinator, catalog, staging, clock, steps);

        ActiveMQConnectionFactory artemis = Servers.broker(config.broker(), data, parts);
        Queues queues = new Queues(artemis);
        try {
            queues.create(config.outlets().keySet());
        } catch (JMSException e) {
            throw new StartException("The broker cannot be used", e);
        }
        CamelContext camel =
                Camel.context(coordinator, parts.addUnlessInUse(new BrokerConnections(artemis, coordinator)));
        ReceiveRoute receive =
                new ReceiveRoute(camel, services, config.outlets().keySet());
        Releases releases = new Releases(services);
        camel.addRoutes(new BrokerRoutes(coordinator));
        camel.addRoutes(receive);
        for (Map.Entry<String, OutletSettings> outlet : config.outlets().entrySet()) {
            camel.addRoutes(new SendRoute(outlet.getKey(), places.outlet(outlet.getValue()), services));
        }
        camel.addRoutes(new NotifierRoute(services, releases));

        parts.add(coordinator.recovery()).scan();
        Sweepers sweepers = parts.add(new Sweepers());
        sweepers.every(SWEEP, "transactions in doubt", coordinator.recovery()::scan);
        sweepers.every(SWEEP, "abandoned drafts", staging::releaseAbandonedDrafts);
        sweepers.every(Duration.ofSeconds(1), "kept payloads", releases::expireKept);
        places.folders().forEach(folder -> sweepers.every(SWEEP, "abandoned files in " + folder.root(), folder::sweep));
        sweepers.deleteFor(releases);
        parts.add(camel).start();

        Overview overview = new Overview(
                new Status.NodeInfo(name, services.now()),
                services,
                queues,
                config.outlets().keySet());
        parts.add(WebServer.start(
                port,
                config.http(),
                List.of(
                        new UploadApi(config.inboxes(), receive, config.http().maxUploads()),
                        new MessageApi(catalog),
                        new PayloadApi(catalog, staging),
                        new NodeApi(overview))));
        return URI.create("http://"
                + new Listen(config.http().listen().host(), port.socket().getLocalPort()));
    }
}
