package dev.cloakroom.notifier;

import dev.cloakroom.protocol.CheckReport.Finding;
import dev.cloakroom.routes.Notification;
import dev.cloakroom.routes.Publication;
import dev.cloakroom.routes.Publisher;
import dev.cloakroom.routes.Queues;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Due;
import dev.cloakroom.sql.Losses;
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

/** Compares the queues with the catalog, and rebuilds from the catalog what they have lost. */
public final class Repairs {
    /** Work that is younger than this may be between two branches of its commit. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    private static final int PAGE = 200;

    private final Services services;
    private final Losses losses;
    private final Queues queues;
    private final Publisher publisher;
    private final Releases releases;
    private final Rules rules;
    private final Supplier<Map<String, List<String>>> consumerQueues;

    /** One queue of placeholders, and the outlets whose they are. */
    private record Source(String queue, List<String> outlets, boolean isForConsumers) {}

    /** The consumers' queues come with the outlets that publish to each. */
    public Repairs(
            Services services,
            Queues queues,
            Publisher publisher,
            Releases releases,
            Rules rules,
            Supplier<Map<String, List<String>>> consumerQueues) {
        this.services = services;
        this.losses = services.catalog().losses();
        this.queues = queues;
        this.publisher = publisher;
        this.releases = releases;
        this.rules = rules;
        this.consumerQueues = consumerQueues;
    }

    /** Creates the queues that are missing, and returns whether deliveries have lost their placeholders with them. */
    public boolean createQueues() throws JMSException {
        boolean hasLost = false;
        for (Source source : sources()) {
            if (!queues.exists(source.queue())) {
                if (source.isForConsumers()) {
                    losses.noteLost(source.outlets());
                }
                hasLost |= losses.owed(source.outlets(), source.isForConsumers(), services.now()) > 0;
            }
        }
        queues.create(services.outlets().names(), consumerQueues.get().keySet());
        return hasLost;
    }

    public void audit(Consumer<Finding> report) throws JMSException {
        for (Source source : sources()) {
            long missing = missing(source);
            if (missing > 0 || !queues.exists(source.queue())) {
                report.accept(new Finding(
                        "placeholder-missing",
                        "The queue " + source.queue()
                                + (missing > 0
                                        ? " lacks " + missing + " placeholders of pending deliveries."
                                        : " is gone.")
                                + " Run check --repair."));
            }
        }
        Instant before = services.now().minus(SETTLING);
        if (queues.depth(Queues.NOTIFIER_QUEUE) > 0) {
            before = before.minus(Duration.ofMinutes(5));
        }
        for (UUID id : services.catalog().audits().unclaimed(before, PAGE)) {
            report.accept(
                    new Finding("unclaimed-payload", "Nothing claims the payload " + id + ", but it is still staged."));
        }
        for (Losses.PendingNack nack : losses.pendingNacks(before, PAGE)) {
            report.accept(new Finding(
                    "nack-missing",
                    "No rule has seen the suspension of message " + nack.messageId() + " at outlet " + nack.outlet()
                            + ", because its NACK was lost. Run check --repair."));
        }
        for (Due due : losses.stalledInLine(before, PAGE)) {
            report.accept(new Finding(
                    "placeholder-missing",
                    "Message " + due.turn().messageId() + " waits at outlet " + due.outlet() + " for no other."));
        }
    }

    /** Safe at any time: a placeholder that was not lost is outdated. Returns a sentence for each thing that it did. */
    public List<String> repair() throws JMSException {
        createQueues();
        List<String> done = new ArrayList<>();
        Instant now = services.now();
        for (Source source : sources()) {
            if (missing(source) > 0) {
                long count = inPages(() -> publish(losses.renew(source.outlets(), source.isForConsumers(), now, PAGE)));
                done.add("Published " + count + " placeholders anew for the queue " + source.queue() + ".");
            }
        }
        long nacked = inPages(() -> applyRules(losses.pendingNacks(now, PAGE)));
        long advanced = inPages(() -> publish(losses.stalledInLine(now, PAGE).stream()
                .flatMap(due -> services.catalog().lines().advance(due.turn().messageId(), due.outlet(), now).stream())
                .toList()));
        long released = inPages(() -> {
            List<UUID> unclaimed = services.catalog().audits().unclaimed(now, PAGE);
            services.catalog().claims().lock(unclaimed);
            releases.claimsEnded(unclaimed);
            return unclaimed.size();
        });
        if (nacked + advanced + released > 0) {
            done.add("Made up for " + (nacked + advanced + released) + " lost notifications.");
        }
        return done;
    }

    private List<Source> sources() {
        return Stream.concat(
                        services.outlets().names().stream()
                                .map(outlet -> new Source(Queues.nameOf(outlet), List.of(outlet), false)),
                        consumerQueues.get().entrySet().stream()
                                .map(queue -> new Source(queue.getKey(), queue.getValue(), true)))
                .toList();
    }

    /** It counts twice, since a placeholder may have been taken just between the count and its delivery's change. */
    private long missing(Source source) throws JMSException {
        if (source.isForConsumers()) {
            return losses.owed(source.outlets(), true, services.now());
        }
        return shortfall(source) > 0 ? shortfall(source) : 0;
    }

    /** In this order, what is owed now and has not changed for a while was also on the queue when that was counted. */
    private long shortfall(Source source) throws JMSException {
        Instant before = services.now().minus(SETTLING);
        long queued = queues.depth(source.queue());
        return losses.owed(source.outlets(), false, before) - queued;
    }

    /** A NACK that was only late finds its delivery changed, or matches no rule again. */
    private int applyRules(List<Losses.PendingNack> nacks) {
        services.catalog()
                .claims()
                .lock(nacks.stream().map(Losses.PendingNack::messageId).toList());
        nacks.forEach(nack -> rules.apply(new Notification.Data(
                nack.messageId(), nack.deliveryId(), nack.outlet(), nack.attempts(), nack.error())));
        return nacks.size();
    }

    private int publish(List<Due> placeholders) {
        publisher.publish(placeholders.stream().map(Publication::of).toList());
        return placeholders.size();
    }

    private long inPages(Supplier<Integer> page) {
        long total = 0;
        for (int count = PAGE; count == PAGE; total += count) {
            count = services.coordinator().call(page);
        }
        return total;
    }
}
