package dev.cloakroom.notifier;

import dev.cloakroom.routes.Refusal;
import dev.cloakroom.routes.Services;
import dev.cloakroom.routes.policy.Policy;
import dev.cloakroom.routes.policy.Timeouts;
import dev.cloakroom.sql.Deadlines;
import dev.cloakroom.sql.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Ends the attempts whose consumer has fallen silent, and none whose payload is being fetched. */
public final class Timers {
    private static final int PAGE = 100;

    private final Services services;
    private final Deadlines deadlines;
    private final Answers answers;
    private final Set<Fetch> running = ConcurrentHashMap.newKeySet();

    public Timers(Services services, Answers answers) {
        this.services = services;
        this.deadlines = services.catalog().deadlines();
        this.answers = answers;
    }

    /** Holds an attempt's timer back while a request for its payload lasts. Empty if the delivery is settled. */
    public Optional<Fetch> fetch(Turn turn) {
        return answers.open(turn).map(attempt -> {
            Fetch fetch = new Fetch(
                    turn,
                    services.outlets()
                            .of(attempt.outlet())
                            .map(Policy::timeouts)
                            .orElse(Timeouts.DEFAULT)
                            .ack());
            fetch.renew();
            running.add(fetch);
            return fetch;
        });
    }

    /** Holds back the timers of this node's fetches. */
    public void renew() {
        Instant now = services.now();
        running.stream().filter(fetch -> fetch.halfTime.isBefore(now)).forEach(Fetch::renew);
    }

    /** Ends the attempts whose time is up, on any node. */
    public void expire() {
        Instant now = services.now();
        boolean more = deadlines.anyMissed(now);
        while (more) {
            more = services.coordinator().call(() -> {
                List<Deadlines.Missed> page = deadlines.lockMissed(now, PAGE);
                page.forEach(missed -> answers.timeOut(missed.turn(), silence(missed)));
                return page.size() == PAGE;
            });
        }
    }

    private static Refusal silence(Deadlines.Missed missed) {
        return missed.fetched()
                ? Refusal.forNow(
                        "ack-timeout",
                        "A consumer fetched the payload, and then gave no answer within the outlet's ackTimeout. See its log, or raise that.")
                : Refusal.forNow(
                        "fetch-timeout",
                        "No consumer fetched the payload within the outlet's fetchTimeout. Check that one is running, and can reach the node's publicUrl.");
    }

    /** A request for a payload. Closing it starts the wait for the answer. */
    public final class Fetch implements AutoCloseable {
        private final Turn turn;
        private final Duration ackTimeout;
        private volatile Instant halfTime = Instant.MIN;

        private Fetch(Turn turn, Duration ackTimeout) {
            this.turn = turn;
            this.ackTimeout = ackTimeout;
        }

        @Override
        public void close() {
            try {
                renew();
            } finally {
                running.remove(this);
            }
        }

        private void renew() {
            Instant now = services.now();
            deadlines.fetched(turn, now.plus(ackTimeout));
            halfTime = now.plus(ackTimeout.dividedBy(2));
        }
    }
}
