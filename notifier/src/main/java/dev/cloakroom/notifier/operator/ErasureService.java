package dev.cloakroom.notifier.operator;

import dev.cloakroom.protocol.Erasure;
import dev.cloakroom.protocol.ErasureRequest;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.routes.receive.SourceReceiver;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.delivery.MessageQuery;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Erases messages: it ends their claims, so that their payloads are deleted, and removes their details. Each page of messages is one transaction,
 * so an erasure that was interrupted can be run again.
 */
public final class ErasureService {
    private static final int PAGE_SIZE = 100;
    private static final Duration DELETION_WAIT = Duration.ofSeconds(10);

    private static final List<String> NOT_REACHED = List.of(
            "What has been delivered: files, rows, requests, and the placeholders and notifications that consumers have got.",
            "Exported logs: the journal's log files, Redis, the node's own log, spans, and alerts that were sent.",
            "Backups. The next backup into the same folder removes the messages from that folder.",
            "The originals that a source keeps, and its record of the files that it has fetched.",
            "An upload whose only request is still running.",
            "Old row versions in the files of PostgreSQL and the broker, until those servers reuse the space.");

    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final CommandPlanner planner;

    public ErasureService(XaCoordinator coordinator, Catalog catalog, CommandPlanner planner) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.planner = planner;
    }

    /** The recorder gets the counts, even those of an erasure that fails after some pages. */
    public Erasure erase(ErasureRequest request, String actor, Consumer<Erasure> recorder) throws InterruptedException {
        Run run = new Run(request, new CommandScope(null, null, null, request.dryRun(), actor));
        try {
            eraseAll(request, run);
        } finally {
            recorder.accept(run.result(0));
        }
        return run.result(request.dryRun() ? 0 : run.awaitDeletion());
    }

    private void eraseAll(ErasureRequest request, Run run) {
        // Uploads come first, so that one which is committed in the meantime is found as a message.
        run.cancelUploads();
        Map<MessageQuery.Criterion, String> criteria =
                request.sender() == null ? Map.of() : Map.of(MessageQuery.Criterion.SENDER, request.sender());
        MessageQuery.Cursor after = null;
        do {
            MessagePage page =
                    catalog.messages().search(new MessageQuery(criteria, request.properties(), null, after, PAGE_SIZE));
            run.eraseMessages(page.items().stream().map(Message::id).toList());
            after = page.next() == null
                    ? null
                    : MessageQuery.Cursor.parse(page.next()).orElseThrow();
        } while (after != null);
        if (request.sender() != null && request.properties().isEmpty()) {
            catalog.erasures().forEachPageOnlyInJournal(request.sender(), PAGE_SIZE, run::eraseEvents);
        }
    }

    /** One erasure, with its counts so far. */
    private final class Run {
        private final ErasureRequest request;
        private final CommandScope scope;

        /** The few payloads that a delivery in doubt still keeps. */
        private final List<UUID> stillStaged = new ArrayList<>();

        private List<UUID> uploads = List.of();
        private long messages;
        private long payloads;
        private long bytes;
        private long deliveries;
        private long events;
        private long skipped;

        Run(ErasureRequest request, CommandScope scope) {
            this.request = request;
            this.scope = scope;
        }

        void cancelUploads() {
            skipped += catalog.erasures().findUploadsInTransactions(request).size();
            uploads = catalog.erasures().findUnfinishedUploads(request);
            if (!request.dryRun()) {
                uploads.forEach(catalog.uploads()::abandon);
            }
        }

        void eraseMessages(List<UUID> page) {
            if (page.isEmpty()) {
                return;
            }
            List<UUID> erased = coordinator.call(() -> {
                catalog.claims().lock(page);
                List<UUID> ended = new ArrayList<>();
                for (Message message : catalog.messages().findAll(page)) {
                    if (catalog.references().transactionOf(message.id()).isPresent()) {
                        skipped++;
                    } else {
                        endClaims(message);
                        ended.add(message.id());
                    }
                }
                if (!request.dryRun()) {
                    // The terminations' own events are inserted at the commit. They hold no detail of a message.
                    catalog.erasures().eraseMessages(ended, SourceReceiver.KEY_PREFIX);
                }
                events += request.dryRun()
                        ? catalog.erasures().countEvents(ended)
                        : catalog.erasures().eraseEvents(ended);
                return ended;
            });
            messages += erased.size();
            if (!request.dryRun()) {
                stillStaged.addAll(catalog.erasures().filterStaged(erased));
            }
        }

        void eraseEvents(List<UUID> ids) {
            events += request.dryRun()
                    ? catalog.erasures().countEvents(ids)
                    : coordinator.call(() -> catalog.erasures().eraseEvents(ids));
        }

        Erasure result(long undeletedPayloads) {
            return new Erasure(
                    request.dryRun(),
                    messages,
                    payloads,
                    bytes,
                    deliveries,
                    events,
                    uploads.size(),
                    undeletedPayloads,
                    skipped,
                    NOT_REACHED);
        }

        private void endClaims(Message message) {
            CommandPlanner.PlannedTermination plan = planner.terminateOne(message, scope);
            CommandPlanner.apply(plan.changes(), scope);
            deliveries += message.deliveries().isEmpty() ? 0 : plan.targets().size();
            if (message.staged()) {
                payloads++;
                bytes += message.size();
            }
        }

        long awaitDeletion() throws InterruptedException {
            List<UUID> all =
                    Stream.concat(stillStaged.stream(), uploads.stream()).toList();
            long deadline = System.nanoTime() + DELETION_WAIT.toNanos();
            long left = catalog.erasures().countUndeleted(all);
            while (left > 0 && System.nanoTime() - deadline < 0) {
                Thread.sleep(100);
                left = catalog.erasures().countUndeleted(all);
            }
            return left;
        }
    }
}
