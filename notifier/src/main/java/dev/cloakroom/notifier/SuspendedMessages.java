package dev.cloakroom.notifier;

import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Message;
import dev.cloakroom.routes.Services;
import dev.cloakroom.sql.Catalog;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** The messages that an operation on all suspended deliveries visits. Each is visited once, even if it fails again. */
final class SuspendedMessages {
    private static final int PAGE = 100;

    private final Catalog catalog;
    private final Scope scope;
    private final Instant cutoff;

    /** Refuses a misspelt outlet, which must not pass for one with nothing suspended. A removed one is accepted. */
    SuspendedMessages(Services services, Scope scope) {
        this.catalog = services.catalog();
        this.scope = scope;
        this.cutoff = Collections.min(List.of(services.now(), requireNonNullElse(scope.before(), Instant.MAX)));
        String outlet = scope.outlet();
        if (outlet != null && catalog.totals().suspended().stream().noneMatch(group -> outlet.equals(group.outlet()))) {
            services.outlets().require(outlet);
        }
    }

    /** What is suspended after this time is left out. */
    Instant cutoff() {
        return cutoff;
    }

    /** The ids, a page at a time. A page is read only after the one before it has been handled. */
    Iterable<List<UUID>> pages() {
        return () -> Stream.iterate(
                        pageAfter(new UUID(0, 0)),
                        page -> !page.isEmpty(),
                        page -> pageAfter(page.get(page.size() - 1)))
                .iterator();
    }

    /** The messages of a page as they are now, without those that were suspended again after the cutoff. */
    List<Message> load(List<UUID> page) {
        Set<UUID> later = catalog.interventions().suspendedSince(page, scope.outlet(), scope.code(), cutoff);
        return catalog.messages()
                .findAll(page.stream().filter(id -> !later.contains(id)).toList());
    }

    private List<UUID> pageAfter(UUID id) {
        return catalog.interventions().suspendedAfter(id, scope.outlet(), scope.code(), cutoff, PAGE);
    }
}
