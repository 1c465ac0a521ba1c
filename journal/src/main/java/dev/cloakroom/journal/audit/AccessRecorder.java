package dev.cloakroom.journal.audit;

import dev.cloakroom.sql.journal.JournalEntry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * Records logins and refusals in the audit log, at a limited rate, because anyone can cause them. A refusal never waits for the database.
 */
public final class AccessRecorder {
    static final int MAX_REFUSALS_PER_MINUTE = 20;

    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration REPEAT_INTERVAL = Duration.ofMinutes(10);
    private static final int MAX_REMEMBERED = 10_000;
    private static final int MAX_REPEATS = 10;

    private final AuditLog log;
    private final Clock clock;
    private final BlockingQueue<JournalEntry> unwritten = new ArrayBlockingQueue<>(1_000);
    private final Map<List<Object>, Integer> repeats = new HashMap<>();
    private final Set<List<Object>> recentRefusals = new HashSet<>();
    private Instant repeatsSince = Instant.EPOCH;
    private Instant refusalsSince = Instant.EPOCH;
    private long omittedRefusals;

    public AccessRecorder(AuditLog log, Clock clock) {
        this.log = log;
        this.clock = clock;
    }

    /** Records a program's login. Programs reconnect often, so a repeat from the same address is recorded only every ten minutes. */
    public void loggedIn(Actor actor, String service) {
        if (count(List.of(actor, service)) == 1) {
            unwritten.offer(log.entry(actor, "login", "Logged in to " + service + "."));
        }
    }

    /**
     * Commits an entry for something that any token can repeat without limit, unless it has done so ten times in the last ten minutes.
     *
     * @param subject what makes two entries of one token repeats of each other
     */
    public void addUnlessRepeated(Actor actor, Object subject, JournalEntry entry) {
        if (count(List.of(String.valueOf(actor.name()), subject)) <= MAX_REPEATS) {
            log.add(entry);
        }
    }

    /** Records a failed login. The actor must have a name only if that is known not to be a mistyped secret. */
    public void loginFailed(Actor actor, String service, String reason) {
        refused(actor, "login-failed", "A login to " + service + " has failed. " + reason);
    }

    /** Records that a caller lacked the permission for a route. */
    public void denied(Actor actor, String route) {
        refused(actor, "denied", "Was not allowed to call " + route + ".");
    }

    /** Records that an action has failed. The cause may be that the database is down, so this is written later too. */
    public void failed(JournalEntry entry) {
        unwritten.offer(entry);
    }

    /** Writes what has been recorded. A background task calls this every second. */
    public void flush() {
        endMinuteIfOver();
        for (JournalEntry entry = unwritten.peek(); entry != null; entry = unwritten.peek()) {
            log.add(entry);
            unwritten.remove(entry);
        }
    }

    private synchronized int count(List<Object> action) {
        if (clock.instant().isAfter(repeatsSince.plus(REPEAT_INTERVAL)) || repeats.size() >= MAX_REMEMBERED) {
            repeats.clear();
            repeatsSince = clock.instant();
        }
        return repeats.merge(action, 1, Integer::sum);
    }

    private synchronized void refused(Actor actor, String step, String text) {
        endMinuteIfOver();
        if (recentRefusals.isEmpty()) {
            refusalsSince = clock.instant();
        }
        boolean isRecorded = recentRefusals.size() < MAX_REFUSALS_PER_MINUTE
                && recentRefusals.add(List.of(actor, text))
                && unwritten.offer(log.warning(actor, step, text));
        omittedRefusals += isRecorded ? 0 : 1;
    }

    private synchronized void endMinuteIfOver() {
        if (clock.instant().isBefore(refusalsSince.plus(MINUTE))) {
            return;
        }
        recentRefusals.clear();
        if (omittedRefusals > 0
                && unwritten.offer(log.warning(
                                log.thisNode(),
                                "login-failed",
                                "Further logins or requests were refused in the last minute. They are only counted.")
                        .counts(Map.of("refusals", omittedRefusals)))) {
            omittedRefusals = 0;
        }
    }
}
