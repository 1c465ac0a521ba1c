package dev.cloakroom.server.boot;

import dev.cloakroom.engine.EngineApi;
import dev.cloakroom.engine.EventJournalServices;
import dev.cloakroom.engine.lifecycle.ShutdownStack;
import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.server.access.RegisteredTokens;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.http.AlertApi;
import dev.cloakroom.server.http.AttemptApi;
import dev.cloakroom.server.http.AuditApi;
import dev.cloakroom.server.http.AuditFilter;
import dev.cloakroom.server.http.AuthFilter;
import dev.cloakroom.server.http.BackupApi;
import dev.cloakroom.server.http.ConfigApi;
import dev.cloakroom.server.http.ConfiguredNamesApi;
import dev.cloakroom.server.http.ConsoleApi;
import dev.cloakroom.server.http.ConsolePages;
import dev.cloakroom.server.http.ConsoleSessions;
import dev.cloakroom.server.http.CorsFilter;
import dev.cloakroom.server.http.EventApi;
import dev.cloakroom.server.http.EventPostingApi;
import dev.cloakroom.server.http.LoginPage;
import dev.cloakroom.server.http.MessageApi;
import dev.cloakroom.server.http.MetricsApi;
import dev.cloakroom.server.http.NodeApi;
import dev.cloakroom.server.http.OperatorApi;
import dev.cloakroom.server.http.OutletTestApi;
import dev.cloakroom.server.http.PayloadApi;
import dev.cloakroom.server.http.PollApi;
import dev.cloakroom.server.http.ReferenceApi;
import dev.cloakroom.server.http.SingleSignOnApi;
import dev.cloakroom.server.http.TransactionApi;
import dev.cloakroom.server.http.UploadApi;
import dev.cloakroom.server.http.UploadLimiter;
import dev.cloakroom.server.http.WebServer;
import dev.cloakroom.server.monitor.ConsoleOverview;
import dev.cloakroom.server.monitor.MetricsExporter;
import dev.cloakroom.server.oidc.OidcClients;
import dev.cloakroom.server.reload.ConfigReloader;
import dev.cloakroom.sql.Catalog;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.time.Clock;
import java.util.List;
import java.util.function.Supplier;

/** Constructs the endpoints of the HTTP API and the console, and starts the web server. */
record HttpApiAssembler(String node, URI publicUrl, Supplier<Config> config, EngineApi engine, Clock clock) {
    void start(
            ServerSocketChannel port,
            RegisteredTokens tokens,
            UploadLimiter uploadLimiter,
            ConfigReloader reloader,
            PrometheusMeterRegistry meters,
            ShutdownStack shutdown)
            throws IOException {
        Config.Http http = config.get().http();
        Catalog catalog = engine.catalog();
        EngineApi.Receiving receiving = engine.receiving();
        EngineApi.Delivering delivering = engine.delivering();
        EngineApi.Monitoring monitoring = engine.monitoring();
        EventJournalServices journal = engine.journal();
        Supplier<Routing> routing = engine.routing();

        PayloadApi payloads = new PayloadApi(catalog, engine.staging());
        TransactionApi transactions = new TransactionApi(receiving.transactions(), catalog);
        PollApi polls = new PollApi(delivering.poller());
        EventApi events = new EventApi(journal.reader(), catalog);
        ConsoleSessions sessions = new ConsoleSessions(
                tokens, catalog.sessions(), publicUrl.getScheme().equals("https"), clock);
        OidcClients providers = new OidcClients(clock);
        LoginPage loginPage = new LoginPage(tokens, publicUrl);
        MetricsExporter metrics = new MetricsExporter(
                meters,
                monitoring.status(),
                monitoring.health(),
                engine.quotas(),
                catalog.audits(),
                monitoring.warnings());
        ConsoleOverview.OverviewBuilder overview = new ConsoleOverview.OverviewBuilder(
                config,
                catalog,
                engine.quotas(),
                monitoring.health(),
                monitoring.warningReporter()::ofAllNodes,
                engine.alerting().expectedFiles(),
                clock);
        shutdown.add(WebServer.start(
                port,
                http,
                config.get().tls(),
                List.of(
                        new CorsFilter(publicUrl, config, receiving.resumableUploads()),
                        new AuthFilter(tokens, sessions, providers, journal.access(), clock),
                        new AuditFilter(journal.audit(), journal.access()),
                        new UploadApi(
                                () -> routing.get().inboxes(),
                                receiving.uploads(),
                                receiving.resumableUploads(),
                                catalog,
                                uploadLimiter,
                                http.publicUrl()),
                        transactions,
                        new ReferenceApi(receiving.references(), transactions, payloads, catalog),
                        polls,
                        new MessageApi(catalog),
                        events,
                        new EventPostingApi(node, journal.events(), journal.tracer()),
                        payloads,
                        new AttemptApi(catalog, payloads, delivering.acks(), delivering.consumerTimeouts()),
                        new OperatorApi(
                                catalog, delivering.operator(), delivering.terminations(), delivering.sendRoutes()),
                        new OutletTestApi(delivering.outlets(), routing),
                        new ConfiguredNamesApi(config, catalog.pauses()),
                        new NodeApi(monitoring.status(), monitoring.health()),
                        new AlertApi(catalog.alerts(), engine.alerting()),
                        new ConfigApi(reloader),
                        new MetricsApi(metrics),
                        new AuditApi(journal.auditStore(), journal.audit(), delivering.erasures()),
                        new BackupApi(engine.backups()),
                        new ConsolePages(sessions, loginPage, journal.audit(), journal.access()),
                        new SingleSignOnApi(sessions, providers, loginPage, journal.audit(), journal.access()),
                        new ConsoleApi(node, config, overview, catalog, journal.tracer(), clock))));
        shutdown.add(events);
        shutdown.add(polls);
        shutdown.add(uploadLimiter);
    }
}
