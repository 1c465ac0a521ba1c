package dev.cloakroom.server.http;

import dev.cloakroom.engine.status.StatusService;
import dev.cloakroom.journal.Tracer;
import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.server.monitor.ConsoleOverview;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.report.ConsoleDao;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Endpoints that only the console uses. They are not part of the stable API, and may change with the console. */
public final class ConsoleApi implements Api {
    private static final int MAX_LISTED = 200;

    private final String node;
    private final Supplier<Config> settings;
    private final ConsoleOverview.OverviewBuilder overviewBuilder;
    private final Catalog catalog;
    private final Tracer tracer;
    private final Clock clock;
    private final ConcurrencyLimit overviewLimit = new ConcurrencyLimit(8, "overviews");

    public ConsoleApi(
            String node,
            Supplier<Config> settings,
            ConsoleOverview.OverviewBuilder overviewBuilder,
            Catalog catalog,
            Tracer tracer,
            Clock clock) {
        this.node = node;
        this.settings = settings;
        this.overviewBuilder = overviewBuilder;
        this.catalog = catalog;
        this.tracer = tracer;
        this.clock = clock;
    }

    /** The logged-in caller, and what the console should offer it. */
    record CurrentUser(
            String node,
            @Nullable String token,
            List<String> may,
            List<InboxOption> inboxes,
            Set<String> outlets,
            Set<String> paused,
            boolean tracing) {}

    /** An inbox to which the caller may send. */
    record InboxOption(String name, long maxSize, boolean requiresTransaction) {}

    /** Unfinished uploads and in-doubt transactions. Client transactions have their own endpoint. */
    record UnfinishedWork(List<ConsoleDao.UnfinishedUpload> uploads, List<String> inDoubt) {}

    @Override
    public void addTo(RoutesConfig routes) {
        routes.get("/console/self", this::self, RequiredPermission.TOKEN);
        routes.get("/console/overview", this::overview, RequiredPermission.READ);
        routes.get("/console/underway", this::unfinished, RequiredPermission.SEND_OR_READ);
    }

    private void self(Context context) {
        Config config = settings.get();
        Caller caller = AuthFilter.caller(context);
        Requests.respond(
                context,
                new CurrentUser(
                        node,
                        caller.token(),
                        Stream.of(Caller.READ, Caller.OPERATE, Caller.ADMIN)
                                .filter(caller::may)
                                .toList(),
                        config.routing().inboxes().values().stream()
                                .filter(inbox -> caller.may(Caller.SEND + inbox.name()))
                                .map(inbox ->
                                        new InboxOption(inbox.name(), inbox.maxSize(), inbox.requiresTransaction()))
                                .toList(),
                        caller.may(Caller.READ) ? config.routing().outlets().keySet() : Set.of(),
                        caller.may(Caller.READ) ? catalog.pauses().outlets() : Set.of(),
                        tracer.isEnabled()));
    }

    private void overview(Context context) {
        Requests.allowOnly(context, List.of("day"));
        try (ConcurrencyLimit.Slot unused = overviewLimit.acquire()) {
            Requests.respond(context, overviewBuilder.build(Requests.flag(context, "day")));
        }
    }

    private void unfinished(Context context) {
        Caller caller = AuthFilter.caller(context);
        boolean seesAll = caller.may(Caller.READ);
        Requests.respond(
                context,
                new UnfinishedWork(
                        catalog.console()
                                .unfinishedUploads(seesAll ? null : caller.token(), clock.instant(), MAX_LISTED),
                        seesAll
                                ? catalog.audits().describeInDoubt(StatusService.IN_DOUBT_AFTER, MAX_LISTED)
                                : List.of()));
    }
}
