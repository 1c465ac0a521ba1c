package dev.cloakroom.server.monitor;

import dev.cloakroom.engine.alert.ExpectedFileTracker;
import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.ExpectedFile;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.report.ConsoleDao;
import dev.cloakroom.sql.report.StatusDao;
import dev.cloakroom.sql.report.TrafficDao;
import dev.cloakroom.sql.report.TrafficDao.Amount;
import dev.cloakroom.sql.report.TrafficDao.Endpoint;
import dev.cloakroom.staging.QuotaManager;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data for the console's overview page. Only the console may depend on its JSON.
 *
 * @param obstacles one sentence for each problem that keeps the node from accepting uploads
 * @param warnings the warnings of all nodes, as {@code status} shows them
 * @param oldestPreparedSeconds the age of the oldest prepared transaction, for nodes and for clients
 */
public record ConsoleOverview(
        List<String> obstacles,
        List<String> warnings,
        List<Alert> alerts,
        List<ExpectedFile> expected,
        List<ConsoleDao.BlockingMessage> blocking,
        List<RouteView> routes,
        List<InboxView> inboxes,
        List<StoreView> stores,
        List<OutletView> outlets,
        List<StuckGroup> stuck,
        List<TrafficDao.TrafficPoint> traffic,
        Map<String, Long> oldestPreparedSeconds) {
    private static final int MAX_GROUPS = 50;
    private static final int MAX_BLOCKING = 20;
    private static final Duration RATE_PERIOD = Duration.ofMinutes(5);

    /** An inbox. */
    public record InboxView(String name, String store, Amount lastHour) {}

    /** A store. */
    public record StoreView(String name, QuotaManager.Space space, List<ConsoleDao.StoreUsage> holders) {}

    /** An outlet. Its type is null if it has been removed from the configuration. */
    public record OutletView(
            String name,
            @Nullable String type,
            Status.Backlog backlog,
            ConsoleDao.@Nullable FailingDeliveries failing,
            Amount lastHour) {}

    /** The deliveries of one inbox's messages to one outlet, with their recent rate. */
    public record RouteView(
            String inbox, String outlet, double messagesPerMinute, double bytesPerMinute, Status.Backlog backlog) {}

    /** The deliveries that are suspended for one cause, with their newest messages. */
    public record StuckGroup(ConsoleDao.SuspendedGroup stuck, List<Message> newest) {}

    /** Collects the data for an overview. */
    public record OverviewBuilder(
            Supplier<Config> settings,
            Catalog catalog,
            QuotaManager quotaManager,
            HealthChecker health,
            Supplier<List<String>> warnings,
            ExpectedFileTracker expectedFiles,
            Clock clock) {
        /** Builds an overview with the traffic of the last day, or else of the last hour. */
        public ConsoleOverview build(boolean lastDay) {
            List<String> obstacles = health.problems();
            if (!health.isDatabaseReachable()) {
                throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
            }
            Instant now = clock.instant();
            Map<Endpoint, Amount> lastHour = catalog.traffic().totalsSince(now.minus(Duration.ofHours(1)));
            List<StatusDao.BacklogPart> backlog = catalog.status().backlog();
            return new ConsoleOverview(
                    obstacles,
                    warnings.get(),
                    catalog.alerts().firing(),
                    expectedFiles.list(),
                    catalog.console().blockingMessages(MAX_BLOCKING),
                    routes(backlog, now),
                    settings.get().routing().inboxes().values().stream()
                            .map(inbox -> new InboxView(
                                    inbox.name(),
                                    inbox.store(),
                                    lastHour.getOrDefault(new Endpoint(true, inbox.name()), Amount.NONE)))
                            .toList(),
                    stores(),
                    outlets(backlog, lastHour, now),
                    stuck(),
                    lastDay
                            ? catalog.traffic().series(Duration.ofMinutes(30), 48, now)
                            : catalog.traffic().series(Duration.ofMinutes(1), 60, now),
                    catalog.audits().oldestPreparedSeconds());
        }

        /** Returns the routes that have a backlog, or have had traffic in the last day. */
        private List<RouteView> routes(List<StatusDao.BacklogPart> backlog, Instant now) {
            Instant start = now.minus(RATE_PERIOD).truncatedTo(ChronoUnit.MINUTES);
            double minutes = Duration.between(start, now).toMillis() / 60_000.0;
            Map<List<String>, List<StatusDao.BacklogPart>> parts =
                    backlog.stream().collect(Collectors.groupingBy(part -> List.of(part.inbox(), part.outlet())));
            Map<List<String>, Amount> traffic = catalog.traffic().routesSince(start).stream()
                    .collect(Collectors.toMap(
                            route -> List.of(route.inbox(), route.outlet()), TrafficDao.RouteTraffic::amount));
            return Stream.concat(parts.keySet().stream(), traffic.keySet().stream())
                    .distinct()
                    .map(route -> {
                        Amount amount = traffic.getOrDefault(route, Amount.NONE);
                        return new RouteView(
                                route.get(0),
                                route.get(1),
                                amount.messages() / minutes,
                                amount.bytes() / minutes,
                                StatusDao.total(parts.getOrDefault(route, List.of()), null, now));
                    })
                    .toList();
        }

        private List<StoreView> stores() {
            List<ConsoleDao.StoreUsage> holders = catalog.console().storeUsage();
            return settings.get().stores().keySet().stream()
                    .map(name -> new StoreView(
                            name,
                            quotaManager.space(name, health.isStoreReachable(name)),
                            holders.stream()
                                    .filter(holder -> holder.store().equals(name))
                                    .toList()))
                    .toList();
        }

        private List<OutletView> outlets(
                List<StatusDao.BacklogPart> parts, Map<Endpoint, Amount> lastHour, Instant now) {
            Map<String, ConsoleDao.FailingDeliveries> failing = catalog.console().failingDeliveries().stream()
                    .collect(Collectors.toMap(ConsoleDao.FailingDeliveries::outlet, Function.identity()));
            Config config = settings.get();
            List<OutletView> outlets = new ArrayList<>();
            catalog.status()
                    .outlets(
                            config.routing().outlets().keySet(),
                            parts,
                            catalog.pauses().outlets(),
                            now)
                    .forEach((name, backlog) -> outlets.add(new OutletView(
                            name,
                            Optional.ofNullable(config.routing().outlets().get(name))
                                    .map(OutletSettings::type)
                                    .orElse(null),
                            backlog,
                            failing.get(name),
                            lastHour.getOrDefault(new Endpoint(false, name), Amount.NONE))));
            return outlets;
        }

        private List<StuckGroup> stuck() {
            return catalog.console().suspendedGroups(MAX_GROUPS).stream()
                    .map(stuck -> new StuckGroup(stuck, catalog.messages().findAll(stuck.newest())))
                    .toList();
        }
    }
}
