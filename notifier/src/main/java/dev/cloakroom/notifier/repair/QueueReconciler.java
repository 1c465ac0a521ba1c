package dev.cloakroom.notifier.repair;

import dev.cloakroom.notifier.release.PayloadReleaser;
import dev.cloakroom.notifier.rule.NackRuleEngine;
import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.routes.jms.BrokerMessage;
import dev.cloakroom.routes.jms.Notification;
import dev.cloakroom.routes.jms.Publisher;
import dev.cloakroom.routes.jms.QueueAdmin;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.LostPlaceholderDao;
import dev.cloakroom.xa.XaCoordinator;
import jakarta.jms.JMSException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares the queues with the catalog, and restores lost placeholders and notifications from the catalog. */
public final class QueueReconciler {
    /** Work that is younger than this may be between two branches of its commit. */
    private static final Duration COMMIT_GRACE = Duration.ofSeconds(2);

    private static final int PAGE_SIZE = 200;

    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final Supplier<OutletPolicies> policies;
    private final QueueAdmin queues;
    private final Publisher publisher;
    private final PayloadReleaser releaser;
    private final NackRuleEngine rules;
    private final Clock clock;
    private final LostPlaceholderDao lostPlaceholders;

    /** A queue of placeholders, and the outlets that use it. */
    private record PlaceholderQueue(String queue, List<String> outlets, boolean isForConsumers) {}

    public QueueReconciler(
            XaCoordinator coordinator,
            Catalog catalog,
            Supplier<OutletPolicies> policies,
            QueueAdmin queues,
            Publisher publisher,
            PayloadReleaser releaser,
            NackRuleEngine rules,
            Clock clock) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.policies = policies;
        this.queues = queues;
        this.publisher = publisher;
        this.releaser = releaser;
        this.rules = rules;
        this.clock = clock;
        this.lostPlaceholders = catalog.lostPlaceholders();
    }

    /** Creates the queues that are missing, and returns whether deliveries have lost their placeholders with them. */
    public boolean createQueues() throws JMSException {
        boolean hasLost = false;
        for (PlaceholderQueue source : sources()) {
            if (!queues.exists(source.queue())) {
                if (source.isForConsumers()) {
                    catalog.deliveryStates().markConsumerQueueLost(source.outlets());
                }
                hasLost |=
                        lostPlaceholders.countExpected(source.outlets(), source.isForConsumers(), clock.instant()) > 0;
            }
        }
        queues.create(policies.get().names(), policies.get().consumerQueues().keySet());
        return hasLost;
    }

    public void audit(Consumer<Finding> report) throws JMSException {
        for (PlaceholderQueue source : sources()) {
            long missing = missing(source);
            if (missing > 0 || !queues.exists(source.queue())) {
                report.accept(new Finding(
                        "placeholder-missing",
                        "The queue " + source.queue()
                                + (missing > 0
                                        ? " lacks " + missing + " placeholders of pending deliveries."
                                        : " does not exist.")
                                + " Run check --repair."));
            }
        }
        Instant before = clock.instant().minus(COMMIT_GRACE);
        if (queues.depth(QueueAdmin.NOTIFIER_QUEUE) > 0) {
            before = before.minus(Duration.ofMinutes(5));
        }
        for (UUID id : catalog.audits().findUnclaimed(before, PAGE_SIZE)) {
            report.accept(
                    new Finding("unclaimed-payload", "Nothing claims the payload " + id + ", but it is still staged."));
        }
        for (LostPlaceholderDao.PendingNack nack : lostPlaceholders.pendingNacks(before, PAGE_SIZE)) {
            report.accept(new Finding(
                    "nack-missing",
                    "No rule has seen the suspension of message " + nack.messageId() + " at outlet " + nack.outlet()
                            + ", because its NACK was lost. Run check --repair."));
        }
        for (DispatchMessage dispatch : Stream.concat(
                        lostPlaceholders.findStalledInBatch(before, PAGE_SIZE).stream(),
                        lostPlaceholders.findStalledKeys(before, PAGE_SIZE).stream())
                .toList()) {
            report.accept(new Finding(
                    "placeholder-missing",
                    "Message " + dispatch.attemptId().messageId() + " waits at outlet " + dispatch.outlet()
                            + ", although no earlier message of its batch or key is unsettled."));
        }
    }

    /** Publishes a new placeholder for every pending delivery that should have one, and then repairs the rest. */
    public void republishAll() throws JMSException {
        Instant now = clock.instant();
        inPages(() ->
                publish(catalog.deliveryStates().rescheduleLost(policies.get().names(), false, now, PAGE_SIZE)));
        repair();
    }

    /**
     * Repairs the queues, and returns a sentence for each repair. It is safe at any time, because a new placeholder
     * makes the old one obsolete if that was not lost after all.
     */
    public List<String> repair() throws JMSException {
        createQueues();
        List<String> done = new ArrayList<>();
        Instant now = clock.instant();
        for (PlaceholderQueue source : sources()) {
            if (missing(source) > 0) {
                long count = inPages(() -> publish(catalog.deliveryStates()
                        .rescheduleLost(source.outlets(), source.isForConsumers(), now, PAGE_SIZE)));
                done.add("Published " + count + " placeholders again for the queue " + source.queue() + ".");
            }
        }
        long nacked = inPages(() -> applyRules(lostPlaceholders.pendingNacks(now, PAGE_SIZE)));
        long advanced =
                inPages(() -> publish(lostPlaceholders.findStalledInBatch(now, PAGE_SIZE).stream()
                        .flatMap(dispatch -> catalog
                                .deliveryStates()
                                .unblockNext(dispatch.attemptId().messageId(), dispatch.outlet(), now)
                                .stream())
                        .toList()));
        long unblocked = inPages(() -> {
            List<UUID> heads = lostPlaceholders.findStalledKeys(now, PAGE_SIZE).stream()
                    .map(dispatch -> dispatch.attemptId().messageId())
                    .toList();
            catalog.waitingStates().checkKeysOf(heads);
            return heads.size();
        });
        long released = inPages(() -> {
            List<UUID> unclaimed = catalog.audits().findUnclaimed(now, PAGE_SIZE);
            catalog.claims().lock(unclaimed);
            releaser.releaseIfUnclaimed(unclaimed);
            return unclaimed.size();
        });
        long recovered = nacked + advanced + unblocked + released;
        if (recovered > 0) {
            done.add("Recovered " + recovered + " lost notifications.");
        }
        return done;
    }

    private List<PlaceholderQueue> sources() {
        return Stream.concat(
                        policies.get().names().stream()
                                .map(outlet -> new PlaceholderQueue(QueueAdmin.nameOf(outlet), List.of(outlet), false)),
                        policies.get().consumerQueues().entrySet().stream()
                                .map(queue -> new PlaceholderQueue(queue.getKey(), queue.getValue(), true)))
                .toList();
    }

    /**
     * Counts the missing placeholders. It counts twice, because the first count may see a placeholder as consumed
     * before its delivery is updated.
     */
    private long missing(PlaceholderQueue source) throws JMSException {
        if (source.isForConsumers()) {
            return lostPlaceholders.countExpected(source.outlets(), true, clock.instant());
        }
        return shortfall(source) > 0 ? shortfall(source) : 0;
    }

    /**
     * The queue is counted first. A delivery that is still pending afterwards, and has not changed recently, must have
     * had its placeholder on the queue at that time.
     */
    private long shortfall(PlaceholderQueue source) throws JMSException {
        Instant before = clock.instant().minus(COMMIT_GRACE);
        long queued = queues.depth(source.queue());
        return lostPlaceholders.countExpected(source.outlets(), false, before) - queued;
    }

    /** If a NACK was only late, it later finds its delivery changed, or again matches no rule. */
    private int applyRules(List<LostPlaceholderDao.PendingNack> nacks) {
        catalog.claims()
                .lock(nacks.stream()
                        .map(LostPlaceholderDao.PendingNack::messageId)
                        .toList());
        nacks.forEach(nack -> rules.apply(new Notification.Data(
                nack.messageId(), nack.deliveryId(), nack.outlet(), nack.attempts(), nack.error())));
        return nacks.size();
    }

    private int publish(List<DispatchMessage> placeholders) {
        publisher.publish(placeholders.stream().map(BrokerMessage::of).toList());
        return placeholders.size();
    }

    private long inPages(Supplier<Integer> page) {
        long total = 0;
        for (int count = PAGE_SIZE; count == PAGE_SIZE; total += count) {
            count = coordinator.call(page);
        }
        return total;
    }
}
