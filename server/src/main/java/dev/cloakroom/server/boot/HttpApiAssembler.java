package dev.cloakroom.server.boot;

/** Constructs the endpoints of the HTTP API and the console, and starts the web server. */
record HttpApiAssembler(String node, URI publicUrl, Supplier<Config> config, EngineApi engine, Clock clock) {
    void start(ServerSocketChannel port, RegisteredTokens tokens, ConfigReloader reloader, PrometheusMeterRegistry meters, ShutdownStack shutdown)
            throws IOException {
        Config.Http http = config.get().http();
        Catalog catalog = engine.catalog();
        EngineApi.Receiving receiving = engine.receiving();
        EngineApi.Delivering delivering = engine.delivering();
        EngineApi.Monitoring monitoring = engine.monitoring();
        JournalSetup journal = engine.journal();
        Supplier<Routing> routing = engine.routing();

        UploadLimiter uploadLimiter = new UploadLimiter(http.maxUploads(), monitoring.health());
        PayloadApi payloads = new PayloadApi(catalog, engine.staging());
        EventApi events = new EventApi(journal.reader(), catalog);
        ConsoleSessions sessions = new ConsoleSessions(tokens, catalog.sessions(), publicUrl.getScheme().equals("https"), clock);
        MetricsExporter metrics = new MetricsExporter(
                meters, monitoring.status(), monitoring.health(), engine.quotas(), catalog.audits(), monitoring.warnings());
        ConsoleOverview.OverviewBuilder overview = new ConsoleOverview.OverviewBuilder(
                config, catalog, engine.quotas(), monitoring.health(), monitoring.warningReporter()::ofAllNodes, clock);
        shutdown.add(WebServer.start(
                port,
                http,
                config.get().tls(),
                List.of(
                        new CorsFilter(publicUrl, config, receiving.resumableUploads()),
                        new AuthFilter(tokens, sessions),
                        new UploadApi(
                                () -> routing.get().inboxes(),
                                receiving.uploads(),
                                receiving.resumableUploads(),
                                catalog,
                                uploadLimiter,
                                http.publicUrl()),
                        new TransactionApi(receiving.transactions(), catalog),
                        new MessageApi(catalog),
                        events,
                        new LogApi(node, journal.events(), journal.tracer()),
                        payloads,
                        new AttemptApi(catalog, payloads, delivering.acks(), delivering.consumerTimeouts()),
                        new OperatorApi(catalog, delivering.operator(), delivering.terminations(), delivering.sendRoutes()),
                        new NamesApi(config, catalog.pauses()),
                        new NodeApi(monitoring.status(), monitoring.health()),
                        new ConfigApi(reloader),
                        new MetricsApi(metrics),
                        new ConsolePages(sessions),
                        new ConsoleApi(node, config, overview, catalog, journal.tracer(), clock))));
        shutdown.add(events);
        shutdown.add(uploadLimiter);
    }
}
