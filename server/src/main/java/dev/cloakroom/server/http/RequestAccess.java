package dev.cloakroom.server.http;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A request's caller, and the permission checks that must hold while it runs. Only the request's thread uses it. */
final class RequestAccess {
    /** A logout can be detected only by querying the catalog, so the checks are repeated at this interval. */
    private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(1);

    private final Supplier<Tokens> tokens;
    private final Supplier<Caller> authentication;
    private final List<Consumer<Caller>> checks = new ArrayList<>();
    private Tokens checkedAgainst;
    private long checkedAt = System.nanoTime();
    private Caller caller;

    /** {@code authentication} must throw if the request's credentials are not valid. */
    RequestAccess(Supplier<Tokens> tokens, Supplier<Caller> authentication) {
        this.tokens = tokens;
        this.authentication = authentication;
        this.checkedAgainst = tokens.get();
        this.caller = authentication.get();
    }

    Caller caller() {
        return caller;
    }

    /** Runs the check now and at each {@link #recheck}. The check throws to reject the caller. */
    void require(Consumer<Caller> check) {
        check.accept(caller);
        checks.add(check);
    }

    /** Throws if the caller has lost its access. It is cheap enough to call before each block of a stream. */
    void recheck() {
        Tokens current = tokens.get();
        if (current.equals(checkedAgainst) && System.nanoTime() - checkedAt < RECHECK_INTERVAL.toNanos()) {
            return;
        }
        caller = authentication.get();
        checks.forEach(check -> check.accept(caller));
        checkedAgainst = current;
        checkedAt = System.nanoTime();
    }
}
