package dev.cloakroom.server.boot;

import dev.cloakroom.common.tls.TlsCertificate;
import dev.cloakroom.engine.Broker;
import dev.cloakroom.engine.Engine;
import dev.cloakroom.engine.EngineApi;
import dev.cloakroom.engine.EngineBuilder;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.engine.store.DataFolderDisk;
import dev.cloakroom.postgres.EmbeddedPostgres;
import dev.cloakroom.routes.task.Scheduler;
import dev.cloakroom.routes.task.TaskGroup;
import dev.cloakroom.routes.task.TaskMonitor;
import dev.cloakroom.routes.task.ThreadScheduler;
import dev.cloakroom.server.access.RegisteredTokens;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.config.ListenAddress;
import dev.cloakroom.server.config.SftpSettings;
import dev.cloakroom.server.http.UploadLimiter;
import dev.cloakroom.server.monitor.FailureLogger;
import dev.cloakroom.server.monitor.MessageMeters;
import dev.cloakroom.server.monitor.TraceExport;
import dev.cloakroom.server.monitor.TrafficRecorder;
import dev.cloakroom.server.reload.ConfigAudit;
import dev.cloakroom.server.reload.ConfigHolder;
import dev.cloakroom.server.reload.ConfigReloader;
import dev.cloakroom.server.sftp.SftpServer;
import dev.cloakroom.server.sftp.SftpServices;
import dev.cloakroom.spi.config.DatabaseLogin;
import dev.cloakroom.sql.journal.JournalEntry;
import dev.cloakroom.xa.ConnectionPools;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a node from its configuration: the data folder, the database, the engine, and then the HTTP API. */
final class NodeAssembler {
    private static final Logger LOG = LoggerFactory.getLogger(NodeAssembler.class);
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final ShutdownStack shutdown;
    private final ConfigHolder config;
    private final Clock clock = Clock.tickMillis(ZoneOffset.UTC);
    private final TaskMonitor taskMonitor = new TaskMonitor(System::nanoTime);
    private final Scheduler scheduler = new ThreadScheduler(taskMonitor);

    NodeAssembler(Config file, ShutdownStack shutdown) {
        this.config = new ConfigHolder(file);
        this.shutdown = shutdown;
    }

    Node start(Consumer<JournalEntry> stepListener) throws Exception {
        Config file = config.get();
        DataFolder data = shutdown.add(DataFolder.lock(file.data()));
        // Bind the port before anything slow. Early callers wait in the socket's backlog until the node is ready.
        ServerSocketChannel port = shutdown.add(Ports.bind(file.http().listen(), "--listen"));
        if (file.database() == null || file.broker() == null) {
            ReservedDiskSpaceFile reserve =
                    new ReservedDiskSpaceFile(file.data().resolve("ballast"));
            reserve.maintain();
            shutdown.add(scheduler.newGroup()).every(SECOND.dividedBy(2), "the disk reserve", reserve::maintain);
        }
        String name = file.node() == null ? data.nodeName() : file.node();
        URI publicUrl = publicUrl(port);
        NodeBroker broker = new NodeBroker(config, data, scheduler);
        ConnectionPools database = database(data);
        // These stop after the engine, so that the statistics include the deliveries that end during the stop.
        ShutdownStack monitors = shutdown.add(new ShutdownStack());
        Engine engine = buildEngine(name, data, database, broker, publicUrl);
        shutdown.addWithoutTimeout(engine);
        config.get().warnings().forEach(LOG::warn);

        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        engine.addStepListener(stepListener);
        addMonitors(engine, meters, monitors);
        ConfigReloader reloader = new ConfigReloader(
                config,
                engine,
                next -> broker.configureAccess(next, engine.api().journal().access()),
                new ConfigAudit(
                        file.data().resolve("settings-digests"),
                        engine.api().journal().audit()),
                clock);
        reloader.applyLatest();
        engine.start();
        shutdown.add(scheduler.newGroup())
                .everyCritical(SECOND.dividedBy(2), "configuration reloads", reloader::applyLatest);

        RegisteredTokens tokens = registerTokens(engine.api(), broker);
        UploadLimiter uploadLimiter = new UploadLimiter(
                file.http().maxUploads(), engine.api().monitoring().health());
        if (file.sftp() != null) {
            startSftp(
                    file.sftp(),
                    engine.api(),
                    tokens,
                    uploadLimiter,
                    data.folder("sftp").resolve("host_key"));
        }
        new HttpApiAssembler(name, publicUrl, config, engine.api(), clock)
                .start(port, tokens, uploadLimiter, reloader, meters, shutdown);
        return new Node(shutdown, url(file.http().listen().host(), port), reloader);
    }

    private RegisteredTokens registerTokens(EngineApi engine, NodeBroker broker) {
        RegisteredTokens tokens = new RegisteredTokens(
                () -> config.get().tokens(), engine.catalog().tokens(), clock);
        TaskGroup tasks = shutdown.add(scheduler.newGroup());
        // Records a token's removal even if no request arrives.
        tasks.every(SECOND, "token names", tokens::refresh);
        tasks.every(SECOND, "token expiry", () -> {
            tokens.warnOfExpiry(engine.monitoring().warnings());
            broker.applyExpiry();
        });
        return tokens;
    }

    private void startSftp(
            SftpSettings settings,
            EngineApi engine,
            RegisteredTokens tokens,
            UploadLimiter uploadLimiter,
            Path ownKeyFile) {
        SftpServices services = new SftpServices(
                settings,
                () -> engine.routing().get().inboxes(),
                engine.receiving().fileUploads(),
                engine.catalog().senderFiles(),
                uploadLimiter::admit);
        SftpServer server = shutdown.start(
                "SFTP cannot start on " + settings.listen(),
                () -> new SftpServer(services, tokens, engine.journal().access(), clock).start(ownKeyFile));
        TaskGroup tasks = shutdown.add(scheduler.newGroup());
        tasks.every(SECOND, "SFTP connections", server::maintain);
        tasks.every(
                SECOND.multipliedBy(30),
                "SFTP files with temporary names",
                () -> server.warnOfUnrenamedFiles(engine.monitoring().warnings(), clock.instant()));
    }

    private Engine buildEngine(String name, DataFolder data, ConnectionPools database, Broker broker, URI publicUrl)
            throws IOException {
        Config file = config.get();
        EngineBuilder builder = Engine.builder()
                .node(name)
                .database(database)
                .broker(broker)
                .dataDisk(new DataFolderDisk(file.data(), file.database() == null, file.broker() == null))
                .routing(file.routing())
                .journal(file.journal())
                .history(file.history())
                .publicUrl(publicUrl)
                .clock(clock, System::nanoTime)
                .scheduler(scheduler, taskMonitor);
        file.stores().forEach(builder::store);
        data.restoredCatalog().ifPresent(builder::restoredCatalog);
        Optional.ofNullable(file.tls()).map(TlsCertificate::expiry).ifPresent(builder::certificateExpiry);
        TraceExport.fromEnvironment(name).map(shutdown::add).ifPresent(builder::openTelemetry);
        if (file.isCentral()) {
            builder.centralRouting(
                    catalog -> config.loadCentral(catalog.configurations()).routing(),
                    file.snapshot()::withCentralRouting);
        }
        return builder.build();
    }

    private ConnectionPools database(DataFolder data) throws IOException {
        DatabaseLogin external = config.get().database();
        if (external != null) {
            return shutdown.add(new ConnectionPools(external.url(), external.user(), external.password()));
        }
        EmbeddedPostgres postgres = shutdown.start(
                "The embedded PostgreSQL cannot start",
                () -> EmbeddedPostgres.start(data.folder("postgres"), System.getenv()));
        LOG.info("PostgreSQL runs from {}", postgres.binaries());
        shutdown.add(scheduler.newGroup()).every(SECOND, "the embedded database", () -> {
            if (postgres.restartIfStopped()) {
                LOG.warn("The embedded PostgreSQL had stopped, and was restarted. See its postgres.log for the cause");
            }
        });
        return shutdown.add(new ConnectionPools(postgres.url(), EmbeddedPostgres.USER, postgres.password()));
    }

    private void addMonitors(Engine engine, MeterRegistry meters, ShutdownStack monitors) {
        Routing routing = config.get().routing();
        TrafficRecorder traffic = new TrafficRecorder(engine.api().catalog().traffic(), clock);
        monitors.add(traffic::flush);
        monitors.add(scheduler.newGroup()).every(SECOND, "traffic statistics", traffic::flush);
        engine.addStepListener(new MessageMeters(
                meters, routing.inboxes().keySet(), routing.outlets().keySet()));
        engine.addStepListener(traffic);
        engine.addStepListener(new FailureLogger(clock));
    }

    /** Returns the URL at which consumers reach this node. */
    private URI publicUrl(ServerSocketChannel port) throws IOException {
        Config.Http http = config.get().http();
        if (http.publicUrl() != null) {
            return http.publicUrl();
        }
        return url(
                http.listen().isWildcard()
                        ? InetAddress.getLocalHost().getHostName()
                        : http.listen().host(),
                port);
    }

    private URI url(String host, ServerSocketChannel port) {
        return URI.create((config.get().tls() == null ? "http://" : "https://")
                + new ListenAddress(host, port.socket().getLocalPort()));
    }
}
