package dev.cloakroom.server.monitor;

import dev.cloakroom.engine.settings.OutletSettings;
import dev.cloakroom.engine.status.HealthChecker;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.report.ConsoleDao;
import dev.cloakroom.sql.report.TrafficDao;
import dev.cloakroom.sql.report.TrafficDao.Amount;
import dev.cloakroom.sql.report.TrafficDao.Endpoint;
import dev.cloakroom.staging.QuotaManager;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
        List<InboxView> inboxes,
        List<StoreView> stores,
        List<OutletView> outlets,
        List<StuckGroup> stuck,
        List<TrafficDao.TrafficPoint> traffic,
        Map<String, Long> oldestPreparedSeconds) {
    private static final int MAX_GROUPS = 50;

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

    /** The deliveries that are suspended for one cause, with their newest messages. */
    public record StuckGroup(ConsoleDao.SuspendedGroup stuck, List<Message> newest) {}

    /** Collects the data for an overview. */
    public record OverviewBuilder(
            Supplier<Config> settings,
            Catalog catalog,
            QuotaManager quotaManager,
            HealthChecker health,
            Supplier<List<String>> warnings,
            Clock clock) {
        /** Builds an overview with the traffic of the last day, or else of the last hour. */
        public ConsoleOverview build(boolean lastDay) {
            List<String> obstacles = health.problems();
            if (!health.isDatabaseReachable()) {
                throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
            }
            Instant now = clock.instant();
            Map<Endpoint, Amount> lastHour = catalog.traffic().totalsSince(now.minus(Duration.ofHours(1)));
            return new ConsoleOverview(
                    obstacles,
                    warnings.get(),
                    settings.get().routing().inboxes().values().stream()
                            .map(inbox -> new InboxView(
                                    inbox.name(),
                                    inbox.store(),
                                    lastHour.getOrDefault(new Endpoint(true, inbox.name()), Amount.NONE)))
                            .toList(),
                    stores(),
                    outlets(lastHour, now),
                    stuck(),
                    lastDay
                            ? catalog.traffic().series(Duration.ofMinutes(30), 48, now)
                            : catalog.traffic().series(Duration.ofMinutes(1), 60, now),
                    catalog.audits().oldestPreparedSeconds());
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

        private List<OutletView> outlets(Map<Endpoint, Amount> lastHour, Instant now) {
            Map<String, ConsoleDao.FailingDeliveries> failing = catalog.console().failingDeliveries().stream()
                    .collect(Collectors.toMap(ConsoleDao.FailingDeliveries::outlet, Function.identity()));
            Config config = settings.get();
            List<OutletView> outlets = new ArrayList<>();
            catalog.status()
                    .outlets(
                            config.routing().outlets().keySet(),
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
