package dev.cloakroom.notifier.operator;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.routes.policy.OutletPolicies;
import dev.cloakroom.sql.Catalog;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Pages through the suspended messages for a bulk command. Each is visited once, even if it is suspended again. */
final class SuspendedMessages {
    private static final int PAGE_SIZE = 100;

    private final Catalog catalog;
    private final CommandScope scope;
    private final Instant cutoff;

    /**
     * Rejects an unknown outlet, so that a typo does not look like an outlet with nothing suspended. A removed outlet
     * that still has suspended deliveries is accepted.
     */
    SuspendedMessages(Catalog catalog, OutletPolicies outlets, CommandScope scope, Instant now) {
        this.catalog = catalog;
        this.scope = scope;
        this.cutoff = Collections.min(List.of(now, requireNonNullElse(scope.before(), Instant.MAX)));
        String outlet = scope.outlet();
        if (outlet != null && catalog.status().suspended().stream().noneMatch(group -> outlet.equals(group.outlet()))) {
            outlets.require(outlet);
        }
    }

    /** Messages that were suspended after this time are skipped. */
    Instant cutoff() {
        return cutoff;
    }

    /** Returns the ids, a page at a time. A page is read only after the previous one has been handled. */
    Iterable<List<UUID>> pages() {
        return () -> Stream.iterate(
                        pageAfter(new UUID(0, 0)),
                        page -> !page.isEmpty(),
                        page -> pageAfter(page.get(page.size() - 1)))
                .iterator();
    }

    /** Loads the current state of a page's messages, and skips those that were suspended again after the cutoff. */
    List<Message> load(List<UUID> page) {
        Set<UUID> later = catalog.messages().filterSuspendedSince(page, scope.outlet(), scope.code(), cutoff);
        return catalog.messages()
                .findAll(page.stream().filter(id -> !later.contains(id)).toList());
    }

    private List<UUID> pageAfter(UUID id) {
        return catalog.messages().findSuspendedAfter(id, scope.outlet(), scope.code(), cutoff, PAGE_SIZE);
    }
}
