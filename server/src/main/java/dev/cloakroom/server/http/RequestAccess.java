package dev.cloakroom.server.http;

import dev.cloakroom.server.access.Caller;
import dev.cloakroom.server.access.Tokens;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Who makes a request, and what they must be allowed for as long as it runs. Only the request's thread uses it. */
final class RequestAccess {
    /** A logout is seen only by asking the catalog. */
    private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(1);

    private final Supplier<Tokens> tokens;
    private final Supplier<Caller> authentication;
    private final List<Consumer<Caller>> checks = new ArrayList<>();
    private Tokens checkedAgainst;
    private long checkedAt = System.nanoTime();
    private Caller caller;

    /** The authentication throws if the request's credentials are not valid. */
    RequestAccess(Supplier<Tokens> tokens, Supplier<Caller> authentication) {
        this.tokens = tokens;
        this.authentication = authentication;
        this.checkedAgainst = tokens.get();
        this.caller = authentication.get();
    }

    Caller caller() {
        return caller;
    }

    /** Runs a check that throws to refuse the caller, now and at each {@link #recheck}. */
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
