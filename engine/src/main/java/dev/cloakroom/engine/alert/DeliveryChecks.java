package dev.cloakroom.engine.alert;

import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.protocol.Alert;
import dev.cloakroom.protocol.Json;
import dev.cloakroom.routes.policy.Expectation;
import dev.cloakroom.routes.policy.FlowPolicy;
import dev.cloakroom.routes.policy.Window;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.alert.AlertFactsDao;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds what is wrong with messages and deliveries. */
public final class DeliveryChecks {
    /** Consumers choose their own error codes, so the number of causes has no other limit. */
    private static final int MAX_CAUSES = 50;

    /** A suspension is reported after this long, even if its NACK has not reached the rules. */
    private static final Duration RULE_GRACE = Duration.ofMinutes(1);

    /** A destination that only restarts raises no alert. */
    private static final Duration MIN_OUTAGE = Duration.ofSeconds(10);

    private static final Duration REFUSAL_PERIOD = Duration.ofHours(1);

    private final Supplier<Routing> routing;
    private final Catalog catalog;
    private final ExpectedFileTracker expectedFiles;
    private final Clock clock;

    public DeliveryChecks(Supplier<Routing> routing, Catalog catalog, ExpectedFileTracker expectedFiles, Clock clock) {
        this.routing = routing;
        this.catalog = catalog;
        this.expectedFiles = expectedFiles;
        this.clock = clock;
    }

    List<AlertCondition> suspended(Map<String, Alert> firing) {
        List<AlertCondition> causes = catalog
                .alertFacts()
                .suspensions(clock.instant().minus(RULE_GRACE))
                .stream()
                .map(DeliveryChecks::describe)
                .sorted(Comparator.comparing((AlertCondition cause) -> !firing.containsKey(cause.subject()))
                        .thenComparing(cause -> -cause.count()))
                .toList();
        if (causes.size() <= MAX_CAUSES) {
            return causes;
        }
        long others = causes.stream()
                .skip(MAX_CAUSES)
                .mapToLong(AlertCondition::count)
                .sum();
        return Stream.concat(
                        causes.stream().limit(MAX_CAUSES),
                        Stream.of(new AlertCondition(
                                "other causes",
                                deliveriesAre(others) + " suspended for other causes.",
                                others,
                                "messages?state=suspended")))
                .toList();
    }

    List<AlertCondition> missing() {
        expectedFiles.update();
        return expectedFiles.list().stream()
                .filter(file -> file.state().equals(Expectation.LATE))
                .map(file -> new AlertCondition(
                        file.inbox() + "/" + file.name(),
                        "The expected file " + file.name() + " has not arrived in inbox " + file.inbox()
                                + ". It was due by " + toSeconds(file.dueAt()) + ".",
                        1,
                        AlertCondition.OVERVIEW))
                .toList();
    }

    List<AlertCondition> outletsDown(Map<String, Alert> firing) {
        List<AlertCondition> found = new ArrayList<>();
        catalog.outletFlows().outages().forEach((outlet, outage) -> {
            if (routing.get().outlets().containsKey(outlet)
                    && !outage.since().plus(MIN_OUTAGE).isAfter(clock.instant())) {
                found.add(new AlertCondition(
                        outlet,
                        "Outlet " + outlet + " has been down since " + toSeconds(outage.since()) + ". "
                                + outage.error().description(),
                        pending(outlet, firing),
                        AlertCondition.OVERVIEW));
            }
        });
        return found;
    }

    /** An alert resolves at half the age at which it fires, so that a backlog near the limit does not fire again and again. */
    List<AlertCondition> backlogs(Map<String, Alert> firing) {
        List<AlertCondition> found = new ArrayList<>();
        routing.get()
                .outlets()
                .forEach((outlet, settings) -> catalog.alertFacts()
                        .oldestPending(outlet)
                        .ifPresent(oldest -> {
                            FlowPolicy flow = settings.policy().flow();
                            Window window = flow.window();
                            Duration age = window == null
                                    ? Duration.between(oldest, clock.instant())
                                    : window.openTime(oldest, clock.instant());
                            if (age.compareTo(flow.backlogAlertAfter().dividedBy(firing.containsKey(outlet) ? 2 : 1))
                                    >= 0) {
                                found.add(new AlertCondition(
                                        outlet,
                                        "A delivery to outlet " + outlet + " has been pending since "
                                                + toSeconds(oldest) + ".",
                                        pending(outlet, firing),
                                        "messages?state=pending&outlet=" + outlet));
                            }
                        }));
        return found;
    }

    List<AlertCondition> refused() {
        return catalog.alertFacts().refusalsSince(clock.instant().minus(REFUSAL_PERIOD)).stream()
                .map(refusals -> new AlertCondition(
                        refusals.inbox(),
                        "Inbox " + refusals.inbox() + " has refused the file " + Json.write(refusals.name())
                                + (refusals.count() > 1
                                        ? ", and " + (refusals.count() - 1) + " more in the last hour. "
                                        : ". ")
                                + refusals.reason(),
                        refusals.count(),
                        AlertCondition.OVERVIEW))
                .toList();
    }

    /** Counts only when the alert fires, because a backlog can have millions of rows. */
    private long pending(String outlet, Map<String, Alert> firing) {
        Alert alert = firing.get(outlet);
        return alert == null ? catalog.alertFacts().countPending(outlet) : alert.count();
    }

    private static AlertCondition describe(AlertFactsDao.Suspensions cause) {
        String outlet = cause.outlet();
        return new AlertCondition(
                (outlet == null ? "" : outlet + "/") + cause.code(),
                deliveriesAre(cause.count()) + " suspended" + (outlet == null ? "" : " at outlet " + outlet) + " with "
                        + cause.code() + ". " + cause.description(),
                cause.count(),
                "messages?state=suspended&code=" + cause.code() + (outlet == null ? "" : "&outlet=" + outlet));
    }

    private static String deliveriesAre(long count) {
        return count + (count == 1 ? " delivery is" : " deliveries are");
    }

    private static Instant toSeconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }
}
