package dev.cloakroom.engine.alert;

import dev.cloakroom.engine.settings.Routing;
import dev.cloakroom.protocol.ExpectedFile;
import dev.cloakroom.protocol.Message;
import dev.cloakroom.protocol.MessagePage;
import dev.cloakroom.routes.policy.Expectation;
import dev.cloakroom.spi.model.MessageMetadata;
import dev.cloakroom.sql.Catalog;
import dev.cloakroom.sql.alert.ExpectationDao;
import dev.cloakroom.sql.delivery.MessageQuery;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Knows whether each expected file has arrived, is due or is late. */
public final class ExpectedFileTracker {
    private static final int PAGE_SIZE = 1_000;

    /** How many pages of earlier messages are searched when an expectation is added. */
    private static final int MAX_PAGES = 20;

    private final Supplier<Routing> routing;
    private final Catalog catalog;
    private final Clock clock;

    public ExpectedFileTracker(Supplier<Routing> routing, Catalog catalog, Clock clock) {
        this.routing = routing;
        this.catalog = catalog;
        this.clock = clock;
    }

    /** Returns the state of each expectation, in the order of the configuration. */
    public List<ExpectedFile> list() {
        List<Expectation> expectations = routing.get().alerts().expectations();
        Instant now = clock.instant();
        Map<ExpectationDao.Key, ExpectationDao.History> histories =
                expectations.isEmpty() ? Map.of() : catalog.expectations().histories();
        return expectations.stream()
                .map(expectation -> expectation.stateAt(
                        now, histories.getOrDefault(expectation.key(), new ExpectationDao.History(now, null, null))))
                .toList();
    }

    /** Starts the history of each new expectation, and deletes that of each removed one. Only the leader calls it. */
    void update() {
        ExpectationDao dao = catalog.expectations();
        Set<ExpectationDao.Key> removed = new HashSet<>(dao.histories().keySet());
        for (Expectation expectation : routing.get().alerts().expectations()) {
            if (!removed.remove(expectation.key())) {
                dao.add(expectation.key(), startHistory(expectation, clock.instant()));
            }
        }
        removed.forEach(dao::remove);
        dao.mergeArrivals();
    }

    /** Today's file may have arrived before it was expected. */
    private ExpectationDao.History startHistory(Expectation expectation, Instant now) {
        Map<MessageQuery.Criterion, String> criteria = Map.of(
                MessageQuery.Criterion.INBOX,
                expectation.key().inbox(),
                MessageQuery.Criterion.SINCE,
                Collections.max(List.of(Instant.EPOCH, expectation.schedule().periodStart(now)))
                        .toString());
        MessageQuery.Cursor after = null;
        for (int pages = 0; pages == 0 || (after != null && pages < MAX_PAGES); pages++) {
            MessagePage page = catalog.messages().search(new MessageQuery(criteria, Map.of(), null, after, PAGE_SIZE));
            for (Message message : page.items()) {
                if (expectation.matches(MessageMetadata.of(message))) {
                    return new ExpectationDao.History(now, message.receivedAt(), message.id());
                }
            }
            after = Optional.ofNullable(page.next())
                    .flatMap(MessageQuery.Cursor::parse)
                    .orElse(null);
        }
        return new ExpectationDao.History(now, null, null);
    }
}
