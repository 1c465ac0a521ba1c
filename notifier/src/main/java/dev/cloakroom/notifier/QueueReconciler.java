package dev.cloakroom.notifier;

import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.routes.BrokerMessage;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.QueueAdmin;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.delivery.DispatchMessage;
import dev.cloakroom.sql.delivery.LostPlaceholderDao;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compares the queues with the catalog, and restores lost placeholders and notifications from the catalog. */
public final class QueueReconciler {
    /** Work that is younger than this may be between two branches of its commit. */
    private static final Duration COMMIT_GRACE = Duration.ofSeconds(2);

    private static final int PAGE_SIZE = 200;

    private final Services services;
    private final LostPlaceholderDao lostPlaceholders;
    private final QueueAdmin queues;
    private final Publisher publisher;
    private final PayloadReleaser releaser;
    private final NackRuleEngine rules;
    private final Supplier<Map<String, List<String>>> consumerQueues;

    /** A queue of placeholders, and the outlets that use it. */
    private record PlaceholderQueue(String queue, List<String> outlets, boolean isForConsumers) {}

    /** {@code consumerQueues} maps each consumer queue to the outlets that publish to it. */
    public QueueReconciler(
            Services services,
            QueueAdmin queues,
            Publisher publisher,
            PayloadReleaser releaser,
            NackRuleEngine rules,
            Supplier<Map<String, List<String>>> consumerQueues) {
        this.services = services;
        this.lostPlaceholders = services.catalog().lostPlaceholders();
        this.queues = queues;
        this.publisher = publisher;
        this.releaser = releaser;
        this.rules = rules;
        this.consumerQueues = consumerQueues;
    }

    /** Creates the queues that are missing, and returns whether deliveries have lost their placeholders with them. */
    public boolean createQueues() throws JMSException {
        boolean hasLost = false;
        for (PlaceholderQueue source : sources()) {
            if (!queues.exists(source.queue())) {
                if (source.isForConsumers()) {
                    lostPlaceholders.markConsumerQueueLost(source.outlets());
                }
                hasLost |=
                        lostPlaceholders.countExpected(source.outlets(), source.isForConsumers(), services.now()) > 0;
            }
        }
        queues.create(services.outlets().names(), consumerQueues.get().keySet());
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
        Instant before = services.now().minus(COMMIT_GRACE);
        if (queues.depth(QueueAdmin.NOTIFIER_QUEUE) > 0) {
            before = before.minus(Duration.ofMinutes(5));
        }
        for (UUID id : services.catalog().audits().findUnclaimed(before, PAGE_SIZE)) {
            report.accept(
                    new Finding("unclaimed-payload", "Nothing claims the payload " + id + ", but it is still staged."));
        }
        for (LostPlaceholderDao.PendingNack nack : lostPlaceholders.pendingNacks(before, PAGE_SIZE)) {
            report.accept(new Finding(
                    "nack-missing",
                    "No rule has seen the suspension of message " + nack.messageId() + " at outlet " + nack.outlet()
                            + ", because its NACK was lost. Run check --repair."));
        }
        for (DispatchMessage dispatch : lostPlaceholders.findStalledInBatch(before, PAGE_SIZE)) {
            report.accept(new Finding(
                    "placeholder-missing",
                    "Message " + dispatch.attemptId().messageId() + " waits at outlet " + dispatch.outlet()
                            + ", although no earlier message of its batch is unsettled."));
        }
    }

    /**
     * Repairs the queues, and returns a sentence for each repair. It is safe at any time, because a new placeholder
     * makes the old one obsolete if that was not lost after all.
     */
    public List<String> repair() throws JMSException {
        createQueues();
        List<String> done = new ArrayList<>();
        Instant now = services.now();
        for (PlaceholderQueue source : sources()) {
            if (missing(source) > 0) {
                long count = inPages(() -> publish(
                        lostPlaceholders.reschedule(source.outlets(), source.isForConsumers(), now, PAGE_SIZE)));
                done.add("Published " + count + " placeholders again for the queue " + source.queue() + ".");
            }
        }
        long nacked = inPages(() -> applyRules(lostPlaceholders.pendingNacks(now, PAGE_SIZE)));
        long advanced =
                inPages(() -> publish(lostPlaceholders.findStalledInBatch(now, PAGE_SIZE).stream()
                        .flatMap(dispatch -> services
                                .catalog()
                                .ordering()
                                .unblockNext(dispatch.attemptId().messageId(), dispatch.outlet(), now)
                                .stream())
                        .toList()));
        long released = inPages(() -> {
            List<UUID> unclaimed = services.catalog().audits().findUnclaimed(now, PAGE_SIZE);
            services.catalog().claims().lock(unclaimed);
            releaser.releaseIfUnclaimed(unclaimed);
            return unclaimed.size();
        });
        if (nacked + advanced + released > 0) {
            done.add("Recovered " + (nacked + advanced + released) + " lost notifications.");
        }
        return done;
    }

    private List<PlaceholderQueue> sources() {
        return Stream.concat(
                        services.outlets().names().stream()
                                .map(outlet -> new PlaceholderQueue(QueueAdmin.nameOf(outlet), List.of(outlet), false)),
                        consumerQueues.get().entrySet().stream()
                                .map(queue -> new PlaceholderQueue(queue.getKey(), queue.getValue(), true)))
                .toList();
    }

    /**
     * Counts the missing placeholders. It counts twice, because the first count may see a placeholder as consumed
     * before its delivery is updated.
     */
    private long missing(PlaceholderQueue source) throws JMSException {
        if (source.isForConsumers()) {
            return lostPlaceholders.countExpected(source.outlets(), true, services.now());
        }
        return shortfall(source) > 0 ? shortfall(source) : 0;
    }

    /**
     * The queue is counted first. A delivery that is still pending afterwards, and has not changed recently, must have
     * had its placeholder on the queue at that time.
     */
    private long shortfall(PlaceholderQueue source) throws JMSException {
        Instant before = services.now().minus(COMMIT_GRACE);
        long queued = queues.depth(source.queue());
        return lostPlaceholders.countExpected(source.outlets(), false, before) - queued;
    }

    /** If a NACK was only late, it later finds its delivery changed, or again matches no rule. */
    private int applyRules(List<LostPlaceholderDao.PendingNack> nacks) {
        services.catalog()
                .claims()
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
            count = services.coordinator().call(page);
        }
        return total;
    }
}
