package dev.cloakroom.server.monitor;

import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Status;
import dev.cloakroom.server.Health;
import dev.cloakroom.server.config.Config;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.Flows;
import dev.cloakroom.sql.Flows.Amount;
import dev.cloakroom.sql.Flows.Way;
import dev.cloakroom.sql.Insights;
import dev.cloakroom.staging.Room;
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
public record Picture(
        List<String> obstacles,
        List<String> warnings,
        List<In> inboxes,
        List<Shelf> stores,
        List<Out> outlets,
        List<Group> stuck,
        List<Flows.Point> traffic,
        Map<String, Long> oldestPreparedSeconds) {
    private static final int MAX_GROUPS = 50;

    /** An inbox. */
    public record In(String name, String store, Amount lastHour) {}

    /** A store. */
    public record Shelf(String name, Room.Space space, List<Insights.Holder> holders) {}

    /** An outlet. Its type is null if it has been removed from the configuration. */
    public record Out(
            String name,
            @Nullable String type,
            Status.Backlog backlog,
            Insights.@Nullable Failing failing,
            Amount lastHour) {}

    /** The deliveries that are suspended for one cause, with their newest messages. */
    public record Group(Insights.Stuck stuck, List<Message> newest) {}

    /** Collects the data for an overview. */
    public record Camera(
            Supplier<Config> settings,
            Catalog catalog,
            Room room,
            Health health,
            Supplier<List<String>> warnings,
            Clock clock) {
        /** Builds an overview with the traffic of the last day, or else of the last hour. */
        public Picture take(boolean lastDay) {
            List<String> obstacles = health.obstacles();
            if (!health.reachesDatabase()) {
                throw new ProblemException(ErrorCode.UNAVAILABLE, String.join(" ", obstacles));
            }
            Instant now = clock.instant();
            Map<Way, Amount> lastHour = catalog.flows().since(now.minus(Duration.ofHours(1)));
            return new Picture(
                    obstacles,
                    warnings.get(),
                    settings.get().inboxes().byName().values().stream()
                            .map(inbox -> new In(
                                    inbox.name(),
                                    inbox.store(),
                                    lastHour.getOrDefault(new Way(true, inbox.name()), Amount.NONE)))
                            .toList(),
                    stores(),
                    outlets(lastHour, now),
                    stuck(),
                    lastDay
                            ? catalog.flows().series(Duration.ofMinutes(30), 48, now)
                            : catalog.flows().series(Duration.ofMinutes(1), 60, now),
                    catalog.audits().oldestPrepared());
        }

        private List<Shelf> stores() {
            List<Insights.Holder> holders = catalog.insights().holders();
            return settings.get().stores().keySet().stream()
                    .map(name -> new Shelf(
                            name,
                            room.space(name, health.reachesStore(name)),
                            holders.stream()
                                    .filter(holder -> holder.store().equals(name))
                                    .toList()))
                    .toList();
        }

        private List<Out> outlets(Map<Way, Amount> lastHour, Instant now) {
            Map<String, Insights.Failing> failing = catalog.insights().failing().stream()
                    .collect(Collectors.toMap(Insights.Failing::outlet, Function.identity()));
            Config config = settings.get();
            List<Out> outlets = new ArrayList<>();
            catalog.totals()
                    .outlets(config.outlets().keySet(), catalog.pauses().outlets(), now)
                    .forEach((name, backlog) -> outlets.add(new Out(
                            name,
                            Optional.ofNullable(config.outlets().get(name))
                                    .map(outlet -> outlet.destination().type())
                                    .orElse(null),
                            backlog,
                            failing.get(name),
                            lastHour.getOrDefault(new Way(false, name), Amount.NONE))));
            return outlets;
        }

        private List<Group> stuck() {
            return catalog.insights().stuck(MAX_GROUPS).stream()
                    .map(stuck -> new Group(stuck, catalog.messages().findAll(stuck.newest())))
                    .toList();
        }
    }
}
