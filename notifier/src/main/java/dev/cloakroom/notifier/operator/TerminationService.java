package dev.cloakroom.notifier.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.cloakroom.notifier.operator.CommandPlanner.PlannedTermination;
import dev.cloakroom.protocol.ErrorCode;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.ProblemException;
import dev.cloakroom.protocol.Tally;
import dev.cloakroom.protocol.TerminationPreview;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.xa.XaCoordinator;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs operators' terminate commands. A preview returns a confirmation code, which is a digest of the deliveries that
 * would end and the payloads that would be deleted. A termination with that code is rejected if its effect would now be
 * different.
 */
public final class TerminationService {
    private static final Logger LOG = LoggerFactory.getLogger(TerminationService.class);

    /** The code for a bulk termination starts with the time of its preview, in milliseconds. */
    private static final Pattern BULK_CONFIRMATION = Pattern.compile("([0-9a-z]{1,9})-[0-9a-f]{16}");

    private final XaCoordinator coordinator;
    private final Catalog catalog;
    private final CommandPlanner planner;

    public TerminationService(XaCoordinator coordinator, Catalog catalog, CommandPlanner planner) {
        this.coordinator = coordinator;
        this.catalog = catalog;
        this.planner = planner;
    }

    public TerminationPreview preview(UUID id, CommandScope scope) {
        Summary summary = new Summary();
        summary.add(List.of(planOne(id, scope)));
        return summary.preview("");
    }

    /** Unless the scope is narrowed, this also ends {@code keep}, so that the payload is deleted. */
    public void terminate(UUID id, CommandScope scope, @Nullable String confirmation) {
        coordinator.run(() -> {
            catalog.claims().lock(List.of(id));
            PlannedTermination plan = planOne(id, scope);
            Summary summary = new Summary();
            summary.add(List.of(plan));
            requireUnchanged(summary.preview(""), confirmation);
            if (CommandPlanner.apply(plan.changes(), scope) == 0) {
                throw planner.nothingTo("terminate", id);
            }
        });
    }

    public TerminationPreview previewAll(CommandScope scope) {
        SuspendedMessages suspended = planner.suspended(scope);
        return summarize(suspended, scope).preview(prefix(suspended));
    }

    /**
     * Each page is one transaction. So a confirmation is checked first for all pages, and then for each under its
     * locks.
     */
    public Tally terminateAll(CommandScope scope, @Nullable String confirmation) {
        SuspendedMessages suspended =
                planner.suspended(confirmation == null ? scope : scope.withBefore(timeOf(confirmation)));
        Iterator<String> confirmedPages = confirmation == null ? null : confirmedPages(suspended, scope, confirmation);
        Tally total = new Tally(0, 0);
        try {
            for (List<UUID> page : suspended.pages()) {
                long endedSoFar = total.count();
                Tally part = coordinator.call(() -> {
                    catalog.claims().lock(page);
                    List<PlannedTermination> planned = planPage(suspended, page, scope);
                    if (confirmedPages != null
                            && !(confirmedPages.hasNext()
                                    && confirmedPages.next().equals(digest(planned)))) {
                        throw new ProblemException(
                                ErrorCode.STALE_CONFIRMATION,
                                "The suspended deliveries changed during the termination, so it stopped after "
                                        + endedSoFar + " of them. Preview the rest, and confirm again.");
                    }
                    return apply(planned, scope);
                });
                total = new Tally(total.count() + part.count(), total.bytes() + part.bytes());
            }
            return total;
        } finally {
            log(total, scope);
        }
    }

    private Iterator<String> confirmedPages(SuspendedMessages suspended, CommandScope scope, String confirmation) {
        Summary summary = summarize(suspended, scope);
        requireUnchanged(summary.preview(prefix(suspended)), confirmation);
        return summary.pageDigests.iterator();
    }

    private Summary summarize(SuspendedMessages suspended, CommandScope scope) {
        Summary summary = new Summary();
        suspended.pages().forEach(page -> summary.add(planPage(suspended, page, scope)));
        return summary;
    }

    private PlannedTermination planOne(UUID id, CommandScope scope) {
        PlannedTermination plan =
                planner.terminateOne(catalog.messages().find(id).orElseThrow(), scope);
        if (plan.changes().isEmpty()) {
            throw planner.nothingTo("terminate", id);
        }
        return plan;
    }

    private List<PlannedTermination> planPage(SuspendedMessages suspended, List<UUID> page, CommandScope scope) {
        Set<UUID> kept = catalog.messages().filterKept(page);
        return suspended.load(page).stream()
                .map(message -> planner.terminateSuspended(message, scope, kept.contains(message.id())))
                .filter(plan -> !plan.changes().isEmpty())
                .toList();
    }

    private static Tally apply(List<PlannedTermination> planned, CommandScope scope) {
        long count = 0;
        long bytes = 0;
        for (PlannedTermination plan : planned) {
            long made = CommandPlanner.apply(plan.changes(), scope);
            count += made;
            bytes += made > 0 ? plan.message().size() : 0;
        }
        return new Tally(count, bytes);
    }

    private static void requireUnchanged(TerminationPreview now, @Nullable String confirmation) {
        if (confirmation != null && !confirmation.equals(now.confirmation())) {
            throw new ProblemException(
                    ErrorCode.STALE_CONFIRMATION,
                    "Nothing was terminated, because the effect is not the one that was confirmed. Deliveries to end: "
                            + now.count() + ". Payloads to delete: " + now.deletedPayloads()
                            + ". Preview it, and confirm again.");
        }
    }

    private static String prefix(SuspendedMessages suspended) {
        return Long.toString(suspended.cutoff().toEpochMilli(), Character.MAX_RADIX) + "-";
    }

    private static Instant timeOf(String confirmation) {
        Matcher code = BULK_CONFIRMATION.matcher(confirmation);
        if (!code.matches()) {
            throw new ProblemException(
                    ErrorCode.BAD_REQUEST, "The confirmation must be the code from a preview of this termination.");
        }
        return Instant.ofEpochMilli(Long.parseLong(code.group(1), Character.MAX_RADIX));
    }

    private static String digest(List<PlannedTermination> planned) {
        return digest(planned.stream()
                .map(plan -> plan.message().id() + " " + plan.targets() + " " + plan.deletesPayload())
                .collect(joining("\n")));
    }

    private static String digest(String text) {
        return HexFormat.of()
                .toHexDigits(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits());
    }

    private static void log(Tally ended, CommandScope scope) {
        if (!scope.dryRun() && ended.count() > 0) {
            LOG.info(
                    "{} terminated {} suspended deliveries ({} bytes) at {} with {}",
                    scope.actor(),
                    ended.count(),
                    ended.bytes(),
                    requireNonNullElse(scope.outlet(), "any outlet"),
                    requireNonNullElse(scope.code(), "any code"));
        }
    }

    /** Adds up plans, a page at a time. */
    private static final class Summary {
        private final List<String> pageDigests = new ArrayList<>();
        private long count;
        private long bytes;
        private long deletedPayloads;
        private long deletedBytes;

        void add(List<PlannedTermination> page) {
            pageDigests.add(digest(page));
            for (PlannedTermination plan : page) {
                Message message = plan.message();
                count += plan.targets().size();
                bytes += message.size();
                deletedPayloads += plan.deletesPayload() ? 1 : 0;
                deletedBytes += plan.deletesPayload() ? message.size() : 0;
            }
        }

        TerminationPreview preview(String codePrefix) {
            return new TerminationPreview(
                    count, bytes, deletedPayloads, deletedBytes, codePrefix + digest(String.join(" ", pageDigests)));
        }
    }
}
